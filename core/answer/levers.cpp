#include "answer/levers.hpp"

#include <algorithm>
#include <cmath>
#include <optional>
#include <utility>

#include "answer/workload.hpp"
#include "speed/cache_work.hpp"
#include "traffic/deployed.hpp"

namespace kvcalc {
namespace {

constexpr double kLeastGain = 1.05;  // any less is shown as 1.0

struct EvictionLever {
  std::string_view name;
  std::string_view setting;
  Eviction eviction;
};

// The budgets are ones that the methods' papers work with.
constexpr EvictionLever kEvictions[] = {
    {"StreamingLLM, 2k kept", "streaming:4+2044", {.method = "streaming", .most_tokens = 2048}},
    {"H2O, 20% kept", "h2o:20%", {.method = "h2o", .share = 0.2}},
    {"Scissorhands, 25% kept", "scissorhands:25%", {.method = "scissorhands", .share = 0.25}},
};

class Ranking {
 public:
  Ranking(const Question& question, const Workload& workload)
      : question_(question),
        workload_(workload),
        held_(workload.full->typical.real() / workload.deployment.scenario.layout.pools().real()) {
    // What the replay holds beside the estimate: fewer where the next request finds no room, more with shared prefixes.
    const double estimated = by_memory(workload.server, workload.deployment.footprint);
    if (!workload.full->at_engine_limit) replay_surplus_ = held_ - estimated;
  }

  void try_formats(const CacheFormat& keys, const CacheFormat& values) {
    const bool alike = &keys == &values;
    Lever lever{.name = alike ? cat(keys.name, " cache") : cat(keys.name, " keys, ", values.name, " values"),
                .variant = cat("kv-dtype:", keys.name, alike ? "" : cat("/v-dtype:", values.name)),
                .changes = Settings().set("kv-dtype", keys.name).set("v-dtype", alike ? "" : values.name),
                .engines = engines_offering(values)};
    Footprint changed = workload_.deployment.footprint;
    changed.key_format = &keys;
    changed.value_format = &values;
    add(std::move(lever), changed);
  }

  void try_eviction(const EvictionLever& method) {
    Footprint changed = workload_.deployment.footprint;
    changed.eviction = method.eviction;
    add({.name = std::string(method.name),
         .variant = cat("evict:", method.setting),
         .changes = Settings().set("evict", method.setting)},
        changed);
  }

  void try_higher_limit() {
    const Footprint& footprint = workload_.deployment.footprint;
    const std::string limit = digits(scaled(1, std::floor(by_memory(workload_.server, footprint))));
    Lever lever{.name = cat("Up to ", limit, " running requests"),
                .variant = cat("max-requests:", limit),
                .changes = Settings().set("max-requests", limit)};
    if (const auto server = server_with(lever.changes)) keep(std::move(lever), *server, footprint);
  }

  std::vector<Lever> finish() && {
    const auto rank = [](const Lever& lever) { return std::pair(!lever.leads(), -lever.gain); };
    std::ranges::stable_sort(levers_, {}, rank);
    return std::move(levers_);
  }

 private:
  [[nodiscard]] double by_memory(const traffic::Server& server, const Footprint& footprint) const {
    const bool shares = workload_.shares_prefixes() && footprint.eviction.method.empty();
    return traffic::estimate_held(workload_.source.summary, server, shares);
  }

  // Nothing if the engine refuses the changes.
  [[nodiscard]] std::optional<traffic::Server> server_with(const Settings& changes) const {
    const Model& model = workload_.deployment.model();
    const Result<Scenario> scenario = question_.scenario_for(model, changes);
    if (!scenario) return std::nullopt;
    const Result<Deployment> deployment = deploy(model, *scenario);
    if (!deployment) return std::nullopt;
    const Result<Plan> plan = deployment->plan(workload_.full_length);
    if (!plan) return std::nullopt;
    return traffic::make_server(deployment->footprint, *plan, workload_.server.max_length);
  }

  [[nodiscard]] bool runs_in_some_engine(const Lever& lever) const {
    return std::ranges::any_of(lever.engines, [&](const EngineName& engine) {
      return server_with(Settings(lever.changes).set("engine", engine.id)).has_value();
    });
  }

  // What the engine refuses is sized by plain arithmetic in the same pool.
  void add(Lever lever, const Footprint& changed) {
    const Footprint& footprint = workload_.deployment.footprint;
    traffic::Server plain = workload_.server;
    plain.cache_bytes = speed::held_bytes(changed);
    const auto at_full_length = [&](const speed::Growth& growth) { return growth.at(workload_.full_length.value()); };
    if (at_full_length(plain.cache_bytes) >= at_full_length(speed::held_bytes(footprint))) return;

    const bool has_engine = workload_.deployment.scenario.engine != nullptr;
    const auto server = has_engine && lever.engines.empty() ? std::nullopt : server_with(lever.changes);
    const bool is_here = server && (has_engine || runs_in_some_engine(lever));
    lever.offer = is_here                 ? Lever::Offer::kHere
                  : lever.engines.empty() ? Lever::Offer::kResearch
                                          : Lever::Offer::kElsewhere;
    lever.needs_its_engine = !has_engine && lever.engines.size() == 1;
    if (!server) lever.changes = {};
    keep(std::move(lever), server.value_or(plain), changed);
  }

  void keep(Lever lever, const traffic::Server& server, const Footprint& footprint) {
    const double room = by_memory(server, footprint) + replay_surplus_;
    lever.at_engine_limit = room > server.max_running;
    lever.gain = std::min<double>(std::round(room), server.max_running) / held_;
    if (lever.gain >= kLeastGain) levers_.push_back(std::move(lever));
  }

  const Question& question_;
  const Workload& workload_;
  double held_;  // in one pool, as things are
  double replay_surplus_ = 0;
  std::vector<Lever> levers_;
};

}  // namespace

std::vector<Lever> rank_levers(const Question& question, const Workload& workload) {
  Ranking ranking(question, workload);
  if (workload.full->at_engine_limit) ranking.try_higher_limit();
  for (const CacheFormat& format : cache_formats()) ranking.try_formats(format, format);
  ranking.try_formats(*find_cache_format("q8_0"), *find_cache_format("q4_0"));
  for (const EvictionLever& method : kEvictions) ranking.try_eviction(method);
  return std::move(ranking).finish();
}

}  // namespace kvcalc
