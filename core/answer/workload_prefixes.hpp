// The prefix cache of a workload's answer: whether it is used, its tiers, and their hit rates.
#pragma once

#include "answer/workload.hpp"

namespace kvcalc {

PrefixReuse reuse_of(const Deployment& deployment, const traffic::Summary& summary);

// The tiers and the sizes to report on, as yet without hit rates.
void size_prefix_caches(Workload& workload);

// Of the largest tier from which a prefix comes back sooner than it could be computed again.
double useful_cache_tokens(const Workload& workload);

// Exact for a trace; for a summary, read off its curves. Sessions need the replay's rate first.
void add_hit_rates(Workload& workload, const traffic::Serving& serving);

}  // namespace kvcalc
