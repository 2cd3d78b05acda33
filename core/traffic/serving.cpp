#include "traffic/serving.hpp"

#include <algorithm>
#include <cmath>
#include <numbers>
#include <numeric>

#include "traffic/bisect.hpp"
#include "traffic/deployed.hpp"
#include "traffic/load.hpp"
#include "traffic/reuse.hpp"

namespace kvcalc::traffic {
namespace {

// The pool has to turn over this often for its first filling not to matter.
constexpr double kTurnovers = 20;
constexpr double kFewestDrawn = 20'000;
constexpr double kMostDrawn = 400'000;
constexpr double kMostDealt = 160'000;  // drawn so that one pool's share can be taken from them in turn
constexpr int kSessionRounds = 6;
constexpr double kCostlyPreemptions = 0.05;  // for each request
constexpr double kJustShortOfFull = 0.95;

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

double next_token_seconds(const Replay& served) { return served.decode_seconds / std::max(served.decoded_tokens, 1.0); }

// As if the server had long been full: the first requests are part of the way through their outputs. Started together,
// requests of one length would grow and end together, in waves that no real arrivals make.
void start_under_way(std::span<Request> requests, double held) {
  double progress = 0;
  for (Request& request : requests.first(static_cast<std::size_t>(held))) {
    progress = std::fmod(progress + std::numbers::phi, 1.0);  // spreads any number of them evenly
    const auto done = static_cast<std::uint32_t>(progress * request.output);
    request.output -= done;
    request.cached = request.input += done;
  }
}

// By the summary's classes; 1 if it is none of them, since the replay then ends at once.
double served_share(const Serving& serving) {
  double served = 0;
  for (const LengthClass& lengths : serving.source.summary.classes) {
    if (serving.server.can_hold({.input = lengths.input, .output = lengths.output})) served += lengths.requests;
  }
  return served > 0 ? served / serving.source.summary.requests.real() : 1;
}

FullLoad saturate(const Serving& serving, double history_kept) {
  const double wanted = std::min(kTurnovers * serving.likely_held() / served_share(serving), kMostDrawn);
  const LoadedTrace* loaded = serving.source.loaded;
  Load load = loaded != nullptr && loaded->summary.requests.real() >= wanted
                  ? Load(serving, *loaded)
                  : Load(serving, std::max(wanted, kFewestDrawn), 1, history_kept);
  FullLoad full{.admission = load.admit(serving.server)};
  if (load.requests.empty()) return full;
  const auto count = static_cast<double>(load.requests.size());
  double steps_of_all = 0;
  for (Request& request : load.requests) {
    request.arrival = 0;
    steps_of_all += static_cast<double>(steps_of(request));
  }
  start_under_way(load.requests, std::min(serving.likely_held(), count / kTurnovers));

  Server eager = serving.server;
  eager.step_tokens = kEndless;  // short outputs could otherwise end as fast as prompts come in, and never fill it
  // What is held does not depend on how long a step takes.
  const auto steady = [](const speed::Batch& /*batch*/) { return 1.0; };
  const Replay served = load.run(eager, serving.pace != nullptr ? step_seconds_of(*serving.pace) : StepSeconds(steady));
  full.preempted_share = preempted_share(served);
  if (serving.pace != nullptr) full.next_token_seconds = next_token_seconds(served);

  const std::vector<double>& steps = served.full_steps_by_batch;
  if (steps.empty()) {  // more fit than were replayed
    full.typical = scaled(serving.pools, std::floor(std::max(serving.likely_held(), 1.0)));
    full.worst = std::min(full.typical, count_of(load.requests) * serving.pools);
    if (serving.pace != nullptr)
      full.rate = full.recovery_rate = speed::most_requests_per_second(*serving.pace, full.admission.served);
    return full;
  }
  full.at_engine_limit = median_index(steps) == serving.server.max_running;
  full.typical = median_index(steps) * serving.pools;
  full.worst =
      Count(std::ranges::find_if(steps, [](double times) { return times > 0; }) - steps.begin()) * serving.pools;
  if (serving.pace == nullptr) return full;
  const auto rate_of = [&](const Replay& run) {
    return run.full_seconds > 0
               ? run.full_output_tokens / (steps_of_all / count) / run.full_seconds * serving.pools.real()
               : 0;
  };
  full.rate = full.recovery_rate = rate_of(served);
  if (full.preempted_share > kCostlyPreemptions) {
    // Pre-empted requests are computed twice, so a server just short of full serves more.
    eager.max_running = static_cast<std::uint32_t>(std::max(serving.likely_held() * kJustShortOfFull, 1.0));
    full.rate = std::max(full.rate, rate_of(load.run(eager, step_seconds_of(*serving.pace))));
  }
  return full;
}

// The most of these arrivals, in order, that fall within any so many seconds.
Count most_within(std::span<const double> arrivals, double seconds) {
  std::size_t most = 0;
  for (std::size_t first = 0, last = 0; last < arrivals.size(); ++last) {
    while (arrivals[last] - arrivals[first] > seconds) ++first;
    most = std::max(most, last + 1 - first);
  }
  return static_cast<std::int64_t>(most);
}

}  // namespace

MeanBytes mean_bytes(const Summary& summary, const Server& server) {
  const auto is_served = [&](const LengthClass& lengths) {
    return server.can_hold({.input = lengths.input, .output = lengths.output});
  };
  const bool serves_any = std::ranges::any_of(summary.classes, is_served);
  MeanBytes sums;
  double steps = 0;
  const std::int64_t half_page = server.page_tokens / 2;
  for (const LengthClass& lengths : summary.classes) {
    if (serves_any && !is_served(lengths)) continue;
    const double requests = lengths.requests;
    const std::int64_t own_steps = steps_of({.output = lengths.output});
    const std::int64_t last = lengths.input + own_steps;
    sums.used += requests * server.cache_bytes.sum(lengths.input, last);
    sums.paged += requests * server.cache_bytes.sum(lengths.input + half_page, last + half_page);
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

double Serving::likely_held() const {
  return std::min<double>(estimate_held(source.summary, server, shares_prefixes), server.max_running);
}

// Running requests leave less room for waiting sessions' history; those that lose it run for longer, and leave less
// still.
double Serving::running_tokens(double rate) const {
  const Summary& summary = source.summary;
  if (summary.sessions.turns <= 1 || pace == nullptr || rate == 0) return 0;
  double tokens = 0;
  for (int round = 0; round < kSessionRounds; ++round) {
    const double cached = cached_share(summary, std::max(cache_tokens - tokens, summary.shared_prefix.real()), rate);
    const auto steady =
        speed::estimate_rate(*pace, {summary.mean_input().real(), summary.mean_output().real(), cached}, rate);
    tokens = (steady ? steady->running : likely_held() * pools.real()) *
             (summary.mean_resident_tokens - summary.shared_prefix.real());
  }
  return tokens;
}

double Serving::history_kept(double rate) const {
  return traffic::history_kept(source.summary, cache_tokens - running_tokens(rate), rate);
}

// The faster sessions come, the fewer keep their history, and the more each costs. Full load is where the two meet.
FullLoad serve_full_load(const Serving& serving) {
  const FullLoad best = saturate(serving, 1);
  if (serving.source.summary.sessions.turns <= 1 || !serving.shares_prefixes || best.rate == 0) return best;
  const FullLoad lost = saturate(serving, 0);
  const double lost_seconds = 1 / lost.rate;
  const double admitted = 1 - best.admission.turned_away_share;
  const auto kept_at = [&](double rate) { return serving.history_kept(rate / admitted); };
  const double rate = largest_that_holds(
      0, best.rate, [&](double tried) { return tried * std::lerp(lost_seconds, 1 / best.rate, kept_at(tried)) <= 1; });
  FullLoad full = saturate(serving, kept_at(rate));
  full.rate = std::max(rate, lost.rate);
  full.recovery_rate = std::min(full.recovery_rate, full.rate);
  return full;
}

// Requests are dealt to the pools in turn, and one pool stands for all.
RateLoad serve_rate(const Serving& serving, double rate) {
  const Summary& summary = serving.source.summary;
  const LoadedTrace* loaded = serving.source.loaded;
  const double pools = serving.pools.real();
  const bool is_timed = loaded != nullptr && loaded->trace.timing != Timing::kNone;
  const double enough = std::max(kTurnovers * serving.likely_held(), kFewestDrawn);
  const double in_pool = summary.arrivals.empty() ? enough : std::min(summary.requests.real() / pools, enough);
  const double stride =
      std::floor(is_timed ? std::min(pools, summary.requests.real()) : std::clamp(kMostDealt / in_pool, 1.0, pools));
  Load load = is_timed
                  ? Load(serving, *loaded)
                  : Load(serving, std::min(in_pool * stride, kMostDrawn), stride / pools, serving.history_kept(rate));
  // The load is that of `stride` pools.
  load.set_rate(rate * stride / pools);
  const double seconds = static_cast<double>(load.requests.size()) * pools / stride / rate;
  const Admission admission = load.admit(serving.server);
  if (load.requests.empty()) return {};
  const auto admitted = static_cast<double>(load.requests.size());
  std::vector<double> arrivals_at_all_pools;
  if (pools > 1) {
    for (const Request& request : load.requests) arrivals_at_all_pools.push_back(request.arrival * stride / pools);
  }
  load.deal(static_cast<std::size_t>(stride));

  const StepSeconds step_seconds = step_seconds_of(*serving.pace);
  Replay served = load.run(serving.server, step_seconds);
  double busy_seconds = 0;
  double running_seconds = 0;
  for (std::size_t batch = 0; batch < served.seconds_by_batch.size(); ++batch) {
    busy_seconds += served.seconds_by_batch[batch];
    running_seconds += served.seconds_by_batch[batch] * static_cast<double>(batch);
  }
  const double request_seconds = running_seconds / static_cast<double>(load.requests.size());
  const double running = request_seconds * admitted * pools / stride / std::max(seconds, busy_seconds);
  // The pools do not all have their peaks at once.
  const Count pool_peak = count_of(served.seconds_by_batch) - 1;
  const Count together = std::max(most_within(arrivals_at_all_pools, request_seconds), scaled(1, std::ceil(running)));

  Server roomy = serving.server;
  roomy.pool_bytes = kUnlimitedPool;
  const bool never_waited = served.full_steps_by_batch.empty() && served.preemptions == 0;
  const double front = serving.pace->front_seconds(admission.served.prompt);
  return {.running = running,
          .peak = std::clamp(together, pool_peak, pool_peak * serving.pools),
          .first_token_median = front + quantile(served.first_token_seconds, 0.5),
          .first_token_p99 = front + quantile(served.first_token_seconds, 0.99),
          .next_token_seconds = next_token_seconds(served),
          .preempted_share = preempted_share(served),
          .needed = Bytes(never_waited ? served.peak_bytes : load.run(roomy, step_seconds).peak_bytes)};
}

}  // namespace kvcalc::traffic
