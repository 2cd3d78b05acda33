// How much of the prompts a prefix cache spares, for any kind of workload, from its summary.
#pragma once

#include "traffic/summary.hpp"

namespace kvcalc::traffic {

// The share of turns that find their session's history still cached, at `rate` requests a second.
double history_kept(const Summary& summary, double cache_tokens, double rate);

// The share of prompt tokens found under LRU. Only sessions depend on the rate.
double cached_share(const Summary& summary, double cache_tokens, double rate);

}  // namespace kvcalc::traffic
