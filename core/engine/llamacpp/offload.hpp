// Placements that make a model fit by keeping part of it in system memory.
#pragma once

#include <vector>

#include "engine/engine.hpp"
#include "engine/llamacpp/server.hpp"

namespace kvcalc::llamacpp {

// The options that an engine lets its user set.
struct Levers {
  bool experts = true;
  bool mlps = true;
  bool split = true;
  bool cache_place = true;
};

// For each way of moving weights or cache, the least of it with which the scenario's users surely fit: with the
// server's cache type, and with `small_cache`. They come in their usual order of speed. `base` is part of each.
std::vector<Proposal> offload_proposals(const Server& server, Count context, const Levers& levers,
                                        const CacheFormat& small_cache, const Settings& base);

}  // namespace kvcalc::llamacpp
