// What a request's cache costs one device, by the request's length.
#pragma once

#include "size/footprint.hpp"
#include "speed/growth.hpp"

namespace kvcalc::speed {

// For one token, summed over the stages of a pipeline.
struct CacheWork {
  Growth bytes;  // of keys, values, latents and indexes read
  double state_bytes = 0;

  // Multiplications and additions.
  Growth prompt_flops;
  Growth decode_flops;
  Growth indexer_flops;
  double state_flops = 0;

  double indexer_layers = 0;
  double latent_layers = 0;
  double state_layers = 0;
};

CacheWork cache_work(const Footprint& footprint);

// What a request holds on the fullest device, with no paging.
Growth held_bytes(const Footprint& footprint);

}  // namespace kvcalc::speed
