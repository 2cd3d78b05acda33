#include "answer/workload.hpp"

#include <algorithm>
#include <cmath>

#include "size/cache.hpp"
#include "traffic/deployed.hpp"

namespace kvcalc {
namespace {

using traffic::Summary;

// A reusable block keeps what a request of its length would: windows up to their size, and a copy of any state.
constexpr Count kBlock = traffic::kMooncakeBlockTokens;

// Exact for a trace; for a summary, read off its curves.
std::vector<CacheSizeHits> hit_rates(const traffic::Source& source, const std::vector<Count>& sizes,
                                     bool all_policies) {
  const Summary& summary = source.summary;
  std::vector<CacheSizeHits> rows;
  for (const Count size : sizes) {
    const auto rate = [&](const traffic::HitCurve& curve) {
      if (!curve.rates.empty()) return summary.hit_rate(curve, size.real());
      return std::min(size, summary.shared_prefix).real() / std::max(summary.input_tokens.real(), 1.0) *
             summary.requests.real();
    };
    rows.push_back({size, rate(summary.lru), rate(summary.fifo), rate(summary.optimal)});
  }
  if (source.loaded == nullptr || summary.lru.rates.empty()) return rows;

  const auto& [trace, reuses, _] = *source.loaded;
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

void add_hit_rates(Workload& workload) {
  const Summary& summary = workload.source.summary;
  const std::vector<Count>& asked = workload.deployment.scenario.traffic.cache_tokens;
  if (summary.lru.rates.empty() && workload.source.kind != traffic::Source::Kind::kMix) return;
  if (!asked.empty()) {
    workload.hits = hit_rates(workload.source, asked, true);
    return;
  }
  for (std::size_t point = summary.fifo.rates.size(); point-- > 0;) {
    const double tokens = summary.cache_tokens(summary.fifo, point);
    workload.hits.push_back({checked::truncate(tokens), summary.hit_rate(summary.lru, tokens),
                             summary.fifo.rates[point], summary.hit_rate(summary.optimal, tokens)});
  }
}

void add_tiers(Workload& workload) {
  const Footprint& footprint = workload.deployment.footprint;
  const TrafficOptions& options = workload.deployment.scenario.traffic;
  const Summary& summary = workload.source.summary;
  const Bytes block = std::max(whole_cache(footprint, kBlock).bytes, Bytes(1));
  workload.bytes_per_cached_token = block / kBlock;
  if (summary.lru.rates.empty() && summary.shared_prefix == 0) return;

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
  const double from_host = traffic::held_bytes(footprint).at(prompt.value()) / options.cpu_link.real();
  add("CPU", options.cpu_cache, from_host);
  add("SSD", options.ssd_cache,
      std::max(from_host, whole_cache(footprint, prompt).bytes.real() / options.ssd_link.real()));

  std::vector<Count> sizes;
  sizes.reserve(workload.tiers.size());
  Count largest = 0;
  for (const CacheTier& tier : workload.tiers) sizes.push_back(largest = std::max(largest, tier.tokens));
  const auto rates = hit_rates(workload.source, sizes, false);
  for (std::size_t tier = 0; tier < sizes.size(); ++tier) workload.tiers[tier].hit_rate = rates[tier].lru;
}

// The largest tier from which a prefix comes back sooner than it could be computed again.
double useful_cache_tokens(const Workload& workload) {
  Count tokens = 0;
  for (const CacheTier& tier : workload.tiers) {
    if (tier.reload_seconds.value_or(0) <= workload.recompute_seconds.value_or(0))
      tokens = std::max(tokens, tier.tokens);
  }
  return tokens.real();
}

void add_waste(Workload& workload) {
  const traffic::MeanBytes& mean = workload.mean_bytes = traffic::mean_bytes(workload.source.summary, workload.server);
  const auto waste = [&](double taken) { return taken > mean.used ? 1 - (mean.used / taken) : 0; };
  const double full = workload.server.cache_bytes.at(workload.full_length.value() + (workload.server.page_tokens / 2));
  workload.waste = {waste(full), waste(mean.reserved), waste(mean.paged)};
}

void add_lengths(Workload& workload) {
  const Deployment& deployment = workload.deployment;
  const auto pace = traffic::fastest_pace(deployment);
  const bool knows_arithmetic = pace && pace->flops_per_second > 0;
  if (knows_arithmetic)
    workload.recompute_seconds = pace->prefill_seconds(workload.source.summary.mean_input().value());
  std::vector<Count> lengths = deployment.scenario.contexts;
  if (lengths.empty()) lengths = {4096, 8192, 32768, 131072};
  const auto held = [&](Count tokens) { return std::max(workload.server.cache_bytes.at(tokens.value()), 1.0); };
  for (const Count tokens : lengths) {
    LengthCosts costs{tokens, whole_cache(deployment.footprint, tokens).bytes, held(tokens) / held(lengths.front())};
    costs.transfer_seconds = costs.cache.real() / deployment.scenario.traffic.network_link.real();
    if (pace) costs.token_seconds = pace->token_seconds(tokens.value());
    if (knows_arithmetic) costs.first_token_seconds = pace->prefill_seconds(tokens.value());
    workload.lengths.push_back(costs);
  }
}

void add_costs(Workload& workload) {
  const Scenario& scenario = workload.deployment.scenario;
  const Summary& summary = workload.source.summary;
  double price = scenario.traffic.price;
  for (const Price& listed : scenario.prices) {
    if (price == 0 && listed.device == scenario.device.id) price = listed.hourly;
  }
  workload.hourly_price = price * scenario.layout.devices().real();
  if (price == 0 || !workload.full || workload.full->typical == 0) return;
  const auto add = [&](std::string_view load, double rate) {
    const double per_request = workload.hourly_price / 3600 / rate;
    const double million = per_request * summary.requests.real() * 1e6;
    workload.costs.push_back(
        {load, per_request, million / std::max((summary.input_tokens + summary.output_tokens).real(), 1.0)});
    if (summary.output_tokens > 0)
      workload.costs.back().per_million_output_tokens = million / summary.output_tokens.real();
  };
  if (workload.at_rate && !workload.is_overloaded()) add("rate", workload.rate);
  if (workload.full->rate) add("full", *workload.full->rate);
}

void serve(Workload& workload) {
  const Deployment& deployment = workload.deployment;
  const traffic::Serving serving{workload.source,
                                 workload.server,
                                 deployment.scenario.layout.pools(),
                                 traffic::likely_pace(deployment),
                                 workload.shares_prefixes,
                                 useful_cache_tokens(workload)};
  workload.has_pace = serving.pace.has_value();
  if (!deployment.pool_known()) return;
  workload.full = traffic::serve_full_load(serving);
  if (workload.has_pace && workload.rate > 0 && workload.full->typical > 0) {
    workload.at_rate = traffic::serve_rate(serving, workload.rate);
  }
}

}  // namespace

bool Workload::is_overloaded() const {
  if (!at_rate) return false;
  const bool waits_for_room = lacks_memory() || at_rate->peak >= server.max_running;
  return !at_rate->needed || (waits_for_room && full->rate && rate > *full->rate);
}

Result<Workload> answer_workload(const Question& question, const traffic::LoadedTrace* loaded) {
  const TrafficOptions& options = question.scenario.traffic;
  Workload workload{
      .source = KVCALC_TRY(traffic::find_source(
          options, question.scenario.contexts.size() == 1 ? question.scenario.contexts.front() : 0, loaded)),
      .deployment = KVCALC_TRY(deploy(question.models.front(), question.scenario))};
  const Summary& summary = workload.source.summary;
  const Footprint& footprint = workload.deployment.footprint;

  // A server has to allow for the longest request, or for more if one length is set.
  const std::vector<Count>& contexts = question.scenario.contexts;
  workload.full_length = std::max({summary.longest, contexts.size() == 1 ? contexts.front() : 0, Count(1)});
  workload.plan = KVCALC_TRY(workload.deployment.plan(workload.full_length));
  workload.server = traffic::make_server(footprint, workload.plan);
  if (!(workload.server.cache_bytes.at(workload.full_length.value() + workload.server.page_tokens) < 0x1p53)) {
    return refuse(
        "One request's cache is past 9 PB, the most that is counted exactly. Check its length and the model's shape.");
  }
  workload.has_state = whole_cache(footprint, 1).state_bytes > Bytes();
  workload.shares_prefixes =
      footprint.eviction.method.empty() && question.scenario.prefix_caching.value_or(!workload.has_state);
  workload.rate = options.rate > 0 ? options.rate : summary.rate();

  add_waste(workload);
  add_lengths(workload);
  add_hit_rates(workload);
  add_tiers(workload);
  serve(workload);
  add_costs(workload);
  if (workload.full && workload.full->typical > 0) {
    workload.levers = rank_levers(footprint, summary, workload.server, workload.shares_prefixes);
  }
  return workload;
}

}  // namespace kvcalc
