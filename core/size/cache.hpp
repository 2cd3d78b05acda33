// The cache of one request, with no paging or padding.
#pragma once

#include "size/footprint.hpp"
#include "size/working.hpp"

namespace kvcalc {

struct CacheSize {
  Count kv_elements;
  Count indexer_elements;
  Count state_elements;
  Bytes bytes;  // all three
  Bytes state_bytes;
};

Count heads_on_one_device(const CachePart& part, Count tp);
Count entries_held(const CachePart& part, Count context, const Eviction& eviction);

// Not with eviction, nor unasked with recurrent state, which engines keep only at some points of a prompt.
bool reuses_prefixes(const Footprint& footprint, const Scenario& scenario);

// The tokens that a typical request adds to the pool: less a shared prefix, which is held once.
Count typical_own_tokens(const Footprint& footprint, const Scenario& scenario, Count context);

// Of one layer's part on one of `tp` devices.
Bytes part_bytes(const Footprint& footprint, const CachePart& part, Count entries, Count tp);

// On each device of a stage.
CacheSize cache_on_device(const Footprint& footprint, const Stage& stage, Count context, Working* working = nullptr);

// The whole model's, counted once however it is laid out.
CacheSize whole_cache(const Footprint& footprint, Count context, Working* working = nullptr);

}  // namespace kvcalc
