#include "traffic/serving.hpp"

#include <algorithm>
#include <cmath>
#include <numeric>

namespace kvcalc::traffic {
namespace {

// The pool has to turn over this often for its first filling not to matter.
constexpr double kTurnovers = 20;
constexpr double kFewestDrawn = 20'000;
constexpr double kMostDrawn = 400'000;
constexpr double kMostDealt = 160'000;  // drawn so that one pool's share can be taken from them in turn

// The requests of one replay, with what the prefix cache spares each.
class Load {
 public:
  // From the trace itself. Each constructor keeps every `stride`th request.
  Load(const Serving& serving, const LoadedTrace& loaded, std::size_t stride)
      : requests(loaded.trace.requests), prefixes_(&loaded.trace.prefixes) {
    const std::uint32_t block = prefixes_->block_tokens;
    const auto slots = static_cast<std::uint64_t>(serving.cache_tokens / block);
    for (const Reuse& reuse : loaded.reuses) requests[reuse.to].cached += lru_hit_tokens(reuse, block, slots);
    deal(stride, serving.shares_prefixes);
  }

  // Drawn from the summary.
  Load(const Serving& serving, double count, std::size_t stride) {
    const Summary& summary = serving.source.summary;
    const auto dealt = static_cast<double>(stride);
    Trace drawn = draw_trace(summary, static_cast<std::uint32_t>(std::clamp(count * dealt, 1.0, kMostDrawn)),
                             dealt / serving.pools.real());
    requests = std::move(drawn.requests);
    drawn_prefixes_ = std::move(drawn.prefixes);
    const double hit_rate = summary.hit_rate(summary.lru, serving.cache_tokens);
    for (Request& request : requests) {
      const double cached = summary.lru.rates.empty() ? summary.shared_prefix.real() : hit_rate * request.input;
      request.cached = static_cast<std::uint32_t>(cached);
    }
    deal(stride, serving.shares_prefixes);
  }

  [[nodiscard]] Replay run(const Server& server, const Pace& pace) const {
    return replay(requests, prefixes_ != nullptr ? *prefixes_ : drawn_prefixes_, server, pace);
  }

  std::vector<Request> requests;
  double span = 0;  // from the first arrival to the last, before they were dealt

 private:
  void deal(std::size_t stride, bool with_prefixes) {
    span = requests.back().arrival;
    std::size_t kept = 0;
    for (std::size_t index = 0; index < requests.size(); index += stride) {
      const Request& request = requests[index];
      requests[kept++] = with_prefixes ? request : Request{request.arrival, request.input, request.output};
    }
    requests.resize(kept);
  }

  const PrefixTree* prefixes_ = nullptr;
  PrefixTree drawn_prefixes_;
};

double likely_held(const Serving& serving) {
  return std::min<double>(estimate_held(serving.source.summary, serving.server, serving.shares_prefixes),
                          serving.server.max_running);
}

Count median_index(const std::vector<double>& weights) {
  double left = std::accumulate(weights.begin(), weights.end(), 0.0) / 2;
  std::size_t index = 0;
  while (index + 1 < weights.size() && (left -= weights[index]) > 0) ++index;
  return static_cast<std::int64_t>(index);
}

double quantile(std::vector<float>& values, double share) {
  if (values.empty()) return 0;
  const auto place = values.begin() + std::lround(share * static_cast<double>(values.size() - 1));
  std::ranges::nth_element(values, place);
  return *place;
}

double preempted_share(const Replay& served) {
  return static_cast<double>(served.preemptions) /
         std::max(1.0, static_cast<double>(served.first_token_seconds.size()));
}

// The work that no size of batch makes cheaper.
double least_seconds(std::span<const Request> requests, const Pace& pace) {
  double flops = 0;
  double bytes = 0;
  for (const Request& request : requests) {
    const std::int64_t last = request.input + steps_of(request);
    flops += pace.flops.sum(request.cached, last);
    bytes += pace.cache_bytes.sum(request.input, last);
  }
  return std::max(flops / pace.flops_per_second, bytes / pace.stages / pace.bytes_per_second);
}

}  // namespace

MeanBytes mean_bytes(const Summary& summary, const Server& server) {
  MeanBytes sums;
  double steps = 0;
  const std::int64_t half_page = server.page_tokens / 2;
  for (const auto& [requests, input, output, _] : summary.classes) {
    const std::int64_t own_steps = steps_of({.output = output});
    const std::int64_t last = input + own_steps;
    sums.used += requests * server.cache_bytes.sum(input, last);
    sums.paged += requests * server.cache_bytes.sum(input + half_page, last + half_page);
    sums.reserved += requests * static_cast<double>(own_steps) * server.cache_bytes.at(last + half_page);
    steps += requests * static_cast<double>(own_steps);
  }
  return {sums.used / steps, sums.paged / steps, sums.reserved / steps};
}

double estimate_held(const Summary& summary, const Server& server, bool shares_prefixes) {
  const MeanBytes mean = mean_bytes(summary, server);
  const auto shared = static_cast<double>(shares_prefixes ? server.shared_bytes(summary.shared_prefix.value()) : 0);
  const double own = std::max((server.reserves_output ? mean.reserved : mean.paged) - shared, 1.0);
  return std::max(static_cast<double>(server.pool_bytes) - shared, 0.0) / own;
}

FullLoad serve_full_load(const Serving& serving) {
  const Summary& summary = serving.source.summary;
  const double wanted = kTurnovers * likely_held(serving);
  const bool is_long_enough =
      serving.source.loaded != nullptr && summary.requests.real() >= std::min(wanted, kMostDrawn);
  Load load =
      is_long_enough ? Load(serving, *serving.source.loaded, 1) : Load(serving, std::max(wanted, kFewestDrawn), 1);
  for (Request& request : load.requests) request.arrival = 0;
  // What is held does not depend on how long a step takes.
  const Pace steady{.dense_bytes = 1, .bytes_per_second = 1, .flops_per_second = 1};
  Server eager = serving.server;
  eager.step_tokens = kEndless;  // short outputs could otherwise end as fast as prompts come in, and never fill it
  const Replay served = load.run(eager, serving.pace.value_or(steady));

  FullLoad full{.too_long_share = static_cast<double>(served.too_long) / static_cast<double>(load.requests.size()),
                .preempted_share = preempted_share(served)};
  const std::vector<double>& steps = served.full_steps_by_batch;
  if (steps.empty()) {  // nothing fits, or more than were replayed
    full.typical = served.first_token_seconds.empty() ? 0 : scaled(serving.pools, std::floor(likely_held(serving)));
    full.worst = std::min(full.typical, count_of(served.first_token_seconds) * serving.pools);
    return full;
  }
  full.at_engine_limit = median_index(steps) == serving.server.max_running;
  full.typical = median_index(steps) * serving.pools;
  full.worst =
      Count(std::ranges::find_if(steps, [](double count) { return count > 0; }) - steps.begin()) * serving.pools;
  if (serving.pace) {
    double outputs = 0;
    for (const Request& request : load.requests) {
      if (serving.server.can_hold(request)) outputs += static_cast<double>(steps_of(request));
    }
    const double mean_output = outputs / static_cast<double>(served.first_token_seconds.size());
    full.rate = served.full_output_tokens / mean_output / served.full_seconds * serving.pools.real();
  }
  return full;
}

RateLoad serve_rate(const Serving& serving, double rate) {
  const Source& source = serving.source;
  const double pools = serving.pools.real();
  const double enough = std::max(kTurnovers * likely_held(serving), kFewestDrawn);
  const bool is_timed = source.loaded != nullptr && source.loaded->trace.timing != Timing::kNone;
  const double drawn =
      source.summary.arrivals.empty() ? enough : std::min(source.summary.requests.real() / pools, enough);
  // Requests are dealt to the pools in turn, and one pool stands for all.
  Load load = is_timed ? Load(serving, *source.loaded, static_cast<std::size_t>(std::min(pools, 1e9)))
                       : Load(serving, drawn, static_cast<std::size_t>(std::clamp(kMostDealt / drawn, 1.0, pools)));
  const auto count = static_cast<double>(load.requests.size());
  const double seconds = count * pools / rate;
  const double stretch = load.span > 0 ? seconds / load.span : 0;
  for (Request& request : load.requests) request.arrival *= stretch;

  RateLoad result{.rate = rate};
  Replay served = load.run(serving.server, *serving.pace);
  if (served.full_steps_by_batch.empty() && served.preemptions == 0 && served.too_long == 0) {
    result.needed = Bytes(served.peak_bytes);
  } else {
    Server roomy = serving.server;
    roomy.pool_bytes = kUnlimitedPool;
    result.needed = Bytes(load.run(roomy, *serving.pace).peak_bytes);
  }
  if (least_seconds(load.requests, *serving.pace) >= seconds) result.needed.reset();
  result.typical = median_index(served.seconds_by_batch) * serving.pools;
  result.peak = std::max<Count>(count_of(served.seconds_by_batch) - 1, 0) * serving.pools;
  result.first_token_median = quantile(served.first_token_seconds, 0.5);
  result.first_token_p99 = quantile(served.first_token_seconds, 0.99);
  result.preempted_share = preempted_share(served);
  return result;
}

}  // namespace kvcalc::traffic
