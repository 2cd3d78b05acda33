#pragma once

#include "size/footprint.hpp"

namespace kvcalc {

// A request's cache, told apart into what grows with its length and what does not.
struct CacheGrowth {
  Bytes per_token;
  Bytes fixed;  // state, and windows once they are full
  bool windowed = false;

  // What 2 × layers × KV heads × head size would have said; 0 where it has nothing to go on.
  Bytes one_line_per_token;
};

CacheGrowth cache_growth(const Footprint& footprint);

}  // namespace kvcalc
