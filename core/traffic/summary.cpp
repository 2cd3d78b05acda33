#include "traffic/summary.hpp"

#include <algorithm>
#include <bit>
#include <cmath>
#include <utility>

namespace kvcalc::traffic {
namespace {

constexpr std::size_t kPeriods = 40;
constexpr double kFewestPairs = 500;  // with fewer, chance would pass for bursts
constexpr std::size_t kComparedSizes = 15;

// Finer towards the long requests, which are few and hold most of the memory.
constexpr double kInputCuts[] = {0.1, 0.2, 0.3, 0.4, 0.5, 0.6, 0.7, 0.8, 0.88, 0.94, 0.98, 0.995, 1};
constexpr double kOutputCuts[] = {0.35, 0.7, 0.93, 1};

struct LengthPair {
  std::uint32_t input;
  std::uint32_t output;
};

// Calls `use` with each of the groups into which the cuts divide the items, in order of `key`.
template <typename Key, typename Use>
void for_each_group(std::span<LengthPair> items, std::span<const double> cuts, Key key, Use use) {
  auto first = items.begin();
  for (const double cut : cuts) {
    const auto last = items.begin() + std::lround(cut * static_cast<double>(items.size()));
    if (first == last) continue;
    std::ranges::nth_element(first, last, items.end(), {}, key);
    use(std::span(first, last));
    first = last;
  }
}

std::vector<LengthClass> classify(std::span<const Request> requests) {
  std::vector<LengthPair> all;
  all.reserve(requests.size());
  for (const Request& request : requests) all.push_back({request.input, request.output});
  const auto by_input = [](LengthPair item) { return (std::uint64_t{item.input} << 32U) | item.output; };
  const auto by_output = [](LengthPair item) { return (std::uint64_t{item.output} << 32U) | item.input; };
  std::vector<LengthClass> classes;
  for_each_group(all, kInputCuts, by_input, [&](std::span<LengthPair> similar_inputs) {
    for_each_group(similar_inputs, kOutputCuts, by_output, [&](std::span<LengthPair> group) {
      std::uint64_t input = group.size() / 2;
      std::uint64_t output = input;
      for (const LengthPair item : group) {
        input += item.input;
        output += item.output;
      }
      const auto size = static_cast<std::uint32_t>(group.size());
      classes.push_back({size, static_cast<std::uint32_t>(input / size), static_cast<std::uint32_t>(output / size)});
    });
  });
  return classes;
}

Count shared_prefix(const Trace& trace) {
  const auto& nodes = trace.prefixes.nodes;
  NodeId common = trace.requests.front().prompt;
  std::uint32_t shortest = kMaxRequestTokens;
  for (const Request& request : trace.requests) {
    shortest = std::min(shortest, request.input);
    for (NodeId other = request.prompt; common != kRoot && other != common;) {
      NodeId& deeper = nodes[other].end_depth >= nodes[common].end_depth ? other : common;
      deeper = nodes[deeper].parent;
    }
  }
  return std::min(Count(nodes[common].end_depth) * trace.prefixes.block_tokens, Count(shortest));
}

// Of the pairs of requests that share a period, those in the same half less those that are not.
std::vector<double> measure_bursts(std::span<const Request> requests, double periods_a_second) {
  std::vector<double> bursts;
  double pairs_before = 0;
  for (std::size_t level = 0; level <= kMostHalvings; ++level, periods_a_second *= 2) {
    double pairs = 0;
    double period = -1;
    double others = 0;
    for (const Request& request : requests) {
      const double own = std::floor(request.arrival * periods_a_second);
      others = own == std::exchange(period, own) ? others + 1 : 0;
      pairs += others;
    }
    if (level > 0) bursts.push_back(std::sqrt(std::max((2 * pairs / pairs_before) - 1, 0.0)));
    if (pairs < kFewestPairs) break;
    pairs_before = pairs;
  }
  return bursts;
}

void add_arrivals(Summary& summary, const Trace& trace) {
  const double span = trace.requests.back().arrival;
  if (trace.timing == Timing::kSeconds) summary.seconds = std::round(span * kTimeScale) / kTimeScale;
  summary.arrivals.resize(std::min(kPeriods, trace.requests.size()));
  const double periods_a_second = static_cast<double>(summary.arrivals.size()) / span;
  for (const Request& request : trace.requests) {
    ++summary.arrivals[std::min(static_cast<std::size_t>(request.arrival * periods_a_second),
                                summary.arrivals.size() - 1)];
  }
  summary.bursts = measure_bursts(trace.requests, periods_a_second);
}

void add_curves(LoadedTrace& loaded) {
  const auto& [trace, reuses, _] = loaded;
  Summary& summary = loaded.summary;
  const std::uint32_t block = trace.prefixes.block_tokens;
  summary.largest_cache =
      static_cast<std::int64_t>(std::bit_ceil(std::uint64_t{trace.prefixes.distinct_blocks} * block));
  const auto sizes = [&](const HitCurve& curve, std::size_t most) {
    std::vector<std::uint64_t> slots;
    while (slots.size() < most && summary.cache_tokens(curve, slots.size()) >= block) {
      slots.push_back(static_cast<std::uint64_t>(summary.cache_tokens(curve, slots.size())) / block);
    }
    return slots;
  };
  const auto fill = [&](HitCurve& curve, const Hits& hits) {
    for (const auto tokens : hits)
      curve.rates.push_back(std::round(static_cast<double>(tokens) / summary.input_tokens.real() * kRateScale) /
                            kRateScale);
  };
  fill(summary.lru, lru_hits(trace, reuses, sizes(summary.lru, 64)));
  fill(summary.fifo, fifo_hits(trace, sizes(summary.fifo, kComparedSizes)));
  fill(summary.optimal, optimal_hits(trace, reuses, sizes(summary.optimal, kComparedSizes)));
}

}  // namespace

double Summary::cache_tokens(const HitCurve& curve, std::size_t point) const {
  return largest_cache.real() * std::exp2(-static_cast<double>(point) / curve.sizes_per_halving);
}

double Summary::hit_rate(const HitCurve& curve, double tokens) const {
  if (curve.rates.empty() || tokens <= 0) return 0;
  const double position = std::max(0.0, std::log2(largest_cache.real() / tokens) * curve.sizes_per_halving);
  const auto point = static_cast<std::size_t>(position);
  const std::size_t last = curve.rates.size() - 1;
  if (point >= last) return curve.rates[last] * std::min(1.0, tokens / cache_tokens(curve, last));
  return std::lerp(curve.rates[point], curve.rates[point + 1], position - static_cast<double>(point));
}

void Summary::count_in(const LengthClass& lengths) {
  const Count output = Count(lengths.output) * lengths.requests;
  requests += lengths.requests;
  input_tokens += Count(lengths.input) * lengths.requests;
  output_tokens += output;
  sessions.history_tokens += Count(lengths.history) * lengths.requests;
  longest = std::max(longest, Count(lengths.input) + lengths.output);
  if (output == 0) return;
  const double resident = lengths.input + ((lengths.output + 1.0) / 2);
  mean_resident_tokens += (resident - mean_resident_tokens) * (output.real() / output_tokens.real());
}

LoadedTrace load(Trace trace) {
  LoadedTrace loaded{.trace = std::move(trace)};
  loaded.reuses = find_reuses(loaded.trace);
  const std::span<const Request> requests = loaded.trace.requests;
  Summary& summary = loaded.summary;
  for (const Request& request : requests) summary.count_in({1, request.input, request.output});
  summary.classes = classify(requests);
  summary.shared_prefix = shared_prefix(loaded.trace);
  if (loaded.trace.timing != Timing::kNone) add_arrivals(summary, loaded.trace);
  if (loaded.trace.prefixes.distinct_blocks > 0 && summary.input_tokens > 0) add_curves(loaded);
  return loaded;
}

}  // namespace kvcalc::traffic
