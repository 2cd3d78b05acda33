#include "answer/workload.hpp"

#include <algorithm>
#include <utility>

#include "answer/workload_costs.hpp"
#include "answer/workload_link.hpp"
#include "answer/workload_prefixes.hpp"
#include "engine/engine.hpp"
#include "speed/ranges.hpp"
#include "traffic/deployed.hpp"

namespace kvcalc {
namespace {

constexpr double kMostExactBytes = 0x1p53;

// One length that the user set; a list of them is only for the table of lengths.
Count stated_context(const Scenario& scenario) { return scenario.contexts.size() == 1 ? scenario.contexts.front() : 0; }

Count context_limit(const Model& model, const Scenario& scenario) {
  if (const Count stated = stated_context(scenario); stated > 0) return stated;
  const Engine* engine = scenario.engine;
  const Count own =
      engine != nullptr && engine->default_context != nullptr ? engine->default_context(model, scenario) : 0;
  return own > 0 ? own : model.context.value;
}

Result<> start_server(Workload& workload) {
  const Deployment& deployment = workload.deployment;
  const Count limit = workload.context_limit = context_limit(deployment.model(), deployment.scenario);
  const Count longest = std::max({workload.source.summary.longest, stated_context(deployment.scenario), Count(1)});
  workload.full_length = limit > 0 ? std::min(longest, limit) : longest;
  workload.working = Working{deployment.scenario.view.units};
  workload.plan = KVCALC_TRY(deployment.plan(workload.full_length, &workload.working));
  traffic::Server& server = workload.server;
  server = traffic::make_server(deployment.footprint, workload.plan, limit > 0 ? limit : traffic::kEndless);
  if (std::max(device_overflow(deployment.scenario, workload.plan), host_overflow(deployment.scenario, workload.plan)) >
      Bytes())
    server.pool_bytes = 0;
  if (!(server.cache_bytes.at(longest.value() + server.page_tokens) < kMostExactBytes)) {
    return refuse(
        "One request's cache is past 9 PB, the most that is counted exactly. Check its length and the model's shape.");
  }
  workload.pace = speed::pace_of(deployment, workload.plan);
  return {};
}

void replay(Workload& workload) {
  const traffic::Serving serving{workload.source,
                                 workload.server,
                                 workload.deployment.scenario.layout.pools(),
                                 workload.pace ? &*workload.pace : nullptr,
                                 workload.shares_prefixes(),
                                 useful_cache_tokens(workload)};
  if (workload.deployment.pool_known()) workload.full = traffic::serve_full_load(serving);
  if (workload.pace && workload.rate > 0 && workload.serves_any()) {
    workload.at_rate = AtRate{.load = traffic::serve_rate(serving, workload.rate)};
  }
  add_hit_rates(workload, serving);
}

void replay_or_restore(Workload& workload) {
  using Kind = traffic::Source::Kind;
  const std::string& from_link = workload.deployment.scenario.traffic.replayed;
  if (workload.source.kind == Kind::kSummary && !from_link.empty()) {
    workload.replayed = restore_replayed(workload, from_link) ? Replayed::kByAuthor : Replayed::kLapsed;
  }
  if (workload.replayed != Replayed::kByAuthor) replay(workload);
  if (workload.source.kind == Kind::kTrace || workload.replayed == Replayed::kByAuthor) {
    workload.figures_for_link = write_replayed(workload);
  }
}

// The replay's own times, with the speed model's ranges around them. A time of 0 was not seen in the replay.
speed::Estimate ranged(const Workload& workload, double running, double next_token, double first_token) {
  speed::Estimate estimate =
      speed::estimate_users(*workload.pace, workload.full->admission.served, std::max(running, 1.0));
  estimate.running = estimate.users;
  if (next_token > 0) estimate.next_token.value = next_token;
  if (first_token > 0) estimate.first_token.value = first_token;
  speed::set_ranges(*workload.pace, estimate);
  return estimate;
}

// Whether the devices would serve the rate if memory set no limit.
bool is_fast_enough(const Workload& workload) {
  speed::Work roomy = workload.pace->work();
  roomy.room.pool_bytes = static_cast<double>(traffic::kUnlimitedPool);
  const std::optional<double> share = workload.pace->share_of_peak();
  speed::Pace pace = share ? speed::Pace::at_share_of_peak(roomy, *share) : speed::Pace(roomy, workload.pace->terms());
  if (workload.pace->correction()) pace.correct(*workload.pace->correction());
  return workload.served_rate() < speed::most_requests_per_second(pace, workload.full->admission.served);
}

void judge_speed(Workload& workload) {
  if (!workload.pace || !workload.serves_any()) return;
  const traffic::FullLoad& full = *workload.full;
  workload.full_speed = ranged(workload, full.typical.real(), full.next_token_seconds, 0);
  if (!workload.at_rate) return;
  AtRate& at_rate = *workload.at_rate;
  const traffic::RateLoad& load = at_rate.load;
  at_rate.speed = ranged(workload, load.running, load.next_token_seconds, load.first_token_median);
  const bool lacks_memory = load.needed > Bytes(workload.server.pool_bytes);
  const double surely = workload.full_rate_at(workload.full_speed->next_token.high);
  const double rate = workload.served_rate();
  at_rate.coping = rate > full.rate                            ? Coping::kOverloaded
                   : lacks_memory && rate > full.recovery_rate ? Coping::kStaysFull
                   : rate > surely                             ? Coping::kNearLimit
                   : lacks_memory                              ? Coping::kWaitsForMemory
                                                               : Coping::kKeepsUp;
  if (!workload.is_overloaded() || (lacks_memory && is_fast_enough(workload))) at_rate.needed = load.needed;
}

Verdict verdict_of(const Workload& workload) {
  if (!workload.full) return Verdict::kUnknown;
  if (!workload.serves_any() || workload.is_overloaded()) return Verdict::kShort;
  const bool is_strained = workload.at_rate && workload.at_rate->coping != Coping::kKeepsUp;
  const bool turns_away = workload.full->admission.turned_away_share > 0 || workload.plan.requests == 0 ||
                          workload.source.summary.longest > workload.server.max_length;
  return is_strained || turns_away ? Verdict::kTight : Verdict::kFits;
}

// Those that act in this view, but not under this workload.
void find_idle_settings(Workload& workload, const Settings& given) {
  using enum IdleTrafficSetting::Why;
  const TrafficOptions& options = workload.deployment.scenario.traffic;
  const auto are_idle = [&](bool holds, std::string_view names, IdleTrafficSetting::Why why) {
    for (const std::string_view name : split(names, ' ')) {
      if (holds && !given[name].empty()) workload.idle_settings.push_back({name, why});
    }
  };
  const bool shares = workload.shares_prefixes();
  are_idle(!shares, "cpu-cache ssd-cache cpu-link ssd-link turn-gap", kNoReuse);
  are_idle(workload.reuse == PrefixReuse::kNoPrefixes && workload.deployment.scenario.engine == nullptr,
           "prefix-caching", kNoReuse);
  are_idle(workload.hits.empty(), "cache-tokens", kNoReuse);
  are_idle(shares && options.cpu_cache + options.ssd_cache == Bytes(), "cpu-link", kNoCpuOrSsdCache);
  are_idle(shares && options.ssd_cache == Bytes(), "ssd-link", kNoSsdCache);
  are_idle(shares && options.turns == 1, "turn-gap", kOneTurn);
  are_idle(!workload.pace, "rate price prices efficiency", kNoSpeed);
}

}  // namespace

Result<Workload> answer_workload(const Question& question, const traffic::LoadedTrace* loaded) {
  const Scenario& scenario = question.scenario;
  Workload workload{.source = KVCALC_TRY(traffic::find_source(scenario.traffic, stated_context(scenario), loaded)),
                    .deployment = KVCALC_TRY(deploy(question.models.front(), scenario))};
  KVCALC_TRY(start_server(workload));
  workload.reuse = reuse_of(workload.deployment, workload.source.summary);
  workload.rate = scenario.traffic.rate > 0 ? scenario.traffic.rate : workload.source.summary.rate();
  size_prefix_caches(workload);
  replay_or_restore(workload);
  judge_speed(workload);
  workload.verdict = verdict_of(workload);

  add_waste(workload);
  add_lengths(workload, question.contexts());
  add_costs(workload);
  if (workload.serves_any()) workload.levers = rank_levers(question, workload);
  find_idle_settings(workload, question.settings);
  return workload;
}

}  // namespace kvcalc
