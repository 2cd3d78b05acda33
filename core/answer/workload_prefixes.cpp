#include "answer/workload_prefixes.hpp"

#include <algorithm>
#include <cmath>

#include "size/cache.hpp"
#include "speed/cache_work.hpp"
#include "traffic/reuse.hpp"

namespace kvcalc {
namespace {

using traffic::Summary;

// A reusable block keeps what a request of its length would: windows up to their size, and a copy of any state.
constexpr Count kBlock = traffic::kMooncakeBlockTokens;

std::vector<CacheSizeHits> hit_rates(const Workload& workload, const traffic::Serving& serving,
                                     const std::vector<Count>& sizes, bool all_policies) {
  const Summary& summary = workload.source.summary;
  const double rate = workload.rate > 0 || !workload.full ? workload.rate : workload.full->rate;
  const double running = serving.running_tokens(rate);
  std::vector<CacheSizeHits> rows;
  for (const Count size : sizes) {
    const double free = std::max(size.real() - running, std::min(size, summary.shared_prefix).real());
    const double lru = traffic::cached_share(summary, free, rate);
    const auto by = [&](const traffic::HitCurve& curve) {
      return curve.rates.empty() ? lru : summary.hit_rate(curve, size.real());
    };
    rows.push_back({size, lru, by(summary.fifo), by(summary.optimal)});
  }
  if (workload.source.loaded == nullptr || summary.lru.rates.empty()) return rows;

  const auto& [trace, reuses, _] = *workload.source.loaded;
  std::vector<std::uint64_t> slots;
  slots.reserve(sizes.size());
  for (const Count size : sizes)
    slots.push_back(static_cast<std::uint64_t>((size / trace.prefixes.block_tokens).value()));
  const auto fill = [&](double CacheSizeHits::* policy, const traffic::Hits& hits) {
    for (std::size_t row = 0; row < rows.size(); ++row) {
      rows[row].*policy = static_cast<double>(hits[row]) / summary.input_tokens.real();
    }
  };
  fill(&CacheSizeHits::lru, traffic::lru_hits(trace, reuses, slots));
  if (all_policies) {
    fill(&CacheSizeHits::fifo, traffic::fifo_hits(trace, slots));
    fill(&CacheSizeHits::optimal, traffic::optimal_hits(trace, reuses, slots));
  }
  return rows;
}

void add_tiers(Workload& workload) {
  const Footprint& footprint = workload.deployment.footprint;
  const TrafficOptions& options = workload.deployment.scenario.traffic;
  const Summary& summary = workload.source.summary;
  const Bytes block = std::max(whole_cache(footprint, kBlock).bytes, Bytes(1));
  workload.bytes_per_cached_token = block / kBlock;
  if (!workload.shares_prefixes()) return;

  const Count prompt = summary.mean_input();
  if (workload.deployment.pool_known()) {
    const double on_device = std::max(workload.server.cache_bytes.at(kBlock.value()), 1.0);
    const Count blocks =
        scaled(footprint.layout.pools(), std::floor(static_cast<double>(workload.server.pool_bytes) / on_device));
    workload.tiers.push_back({"GPU", Bytes(workload.server.pool_bytes) * footprint.layout.devices(), blocks * kBlock});
  }
  const auto add = [&](std::string_view name, Bytes size, double seconds) {
    if (size > Bytes())
      workload.tiers.push_back(
          {.name = name, .size = size, .tokens = size / block * kBlock, .reload_seconds = seconds});
  };
  // Each device loads its own part over its own link; what comes from storage passes the host on its way.
  const double from_host = speed::held_bytes(footprint).at(prompt.value()) / options.cpu_link.real();
  add("CPU", options.cpu_cache, from_host);
  add("SSD", options.ssd_cache,
      std::max(from_host, whole_cache(footprint, prompt).bytes.real() / options.ssd_link.real()));
}

}  // namespace

PrefixReuse reuse_of(const Deployment& deployment, const Summary& summary) {
  if (!summary.has_prefixes()) return PrefixReuse::kNoPrefixes;
  if (!deployment.scenario.prefix_caching.value_or(true)) return PrefixReuse::kSwitchedOff;
  if (!deployment.footprint.eviction.method.empty()) return PrefixReuse::kEvicted;
  return reuses_prefixes(deployment.footprint, deployment.scenario) ? PrefixReuse::kShared
                                                                    : PrefixReuse::kRecurrentState;
}

void size_prefix_caches(Workload& workload) {
  const Summary& summary = workload.source.summary;
  if (workload.pace) workload.recompute_seconds = workload.pace->prompt_seconds(summary.mean_input().real());
  add_tiers(workload);

  // Sizes that were asked for describe the trace, unless the user has ruled reuse out.
  const std::vector<Count>& asked = workload.deployment.scenario.traffic.cache_tokens;
  if (workload.shares_prefixes() || workload.reuse == PrefixReuse::kRecurrentState) {
    for (const Count tokens : asked) workload.hits.push_back({tokens});
  }
  if (!asked.empty() || !workload.shares_prefixes()) return;
  for (std::size_t point = summary.fifo.rates.size(); point-- > 0;) {
    const double tokens = summary.cache_tokens(summary.fifo, point);
    workload.hits.push_back({checked::truncate(tokens), summary.hit_rate(summary.lru, tokens),
                             summary.fifo.rates[point], summary.hit_rate(summary.optimal, tokens)});
  }
}

double useful_cache_tokens(const Workload& workload) {
  Count tokens = 0;
  for (const CacheTier& tier : workload.tiers) {
    if (tier.reload_seconds.value_or(0) <= workload.recompute_seconds.value_or(0))
      tokens = std::max(tokens, tier.tokens);
  }
  return tokens.real();
}

void add_hit_rates(Workload& workload, const traffic::Serving& serving) {
  const std::vector<Count>& asked = workload.deployment.scenario.traffic.cache_tokens;
  if (!asked.empty() && !workload.hits.empty()) workload.hits = hit_rates(workload, serving, asked, true);

  std::vector<Count> sizes;
  sizes.reserve(workload.tiers.size());
  Count largest = 0;
  for (const CacheTier& tier : workload.tiers) sizes.push_back(largest = std::max(largest, tier.tokens));
  const auto rates = hit_rates(workload, serving, sizes, false);
  for (std::size_t tier = 0; tier < sizes.size(); ++tier) workload.tiers[tier].hit_rate = rates[tier].lru;
}

}  // namespace kvcalc
