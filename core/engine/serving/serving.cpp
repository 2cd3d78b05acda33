#include "engine/serving/serving.hpp"

#include <algorithm>
#include <tuple>

#include "engine/deployment.hpp"
#include "engine/serving/weights.hpp"
#include "scenario/setting.hpp"
#include "size/cache.hpp"

namespace kvcalc {
namespace {

using Holds = CachePart::Holds;

constexpr double kSwitchedBandwidth = 3e12;  // bytes a second: the H100 SXM's and above
constexpr double kHopperBandwidth = 1.5e12;  // bytes a second: between Ada's most and Hopper's least
constexpr Bytes kSwitchedMemory{70LL << 30};
constexpr Count kOffloadTries = 4;  // a GiB more each time, since the pool does not grow by quite what is freed

void note_version(const Serving& serving, Plan& plan) {
  const Scenario& scenario = serving.scenario;
  const std::string_view newest = scenario.engine->newest_version;
  // Two numbers stand for every patch of that release.
  const int slack = std::ranges::count(newest, '.') == 1 ? Release::kPartLimit - 1 : 0;
  if (serving.facts().release > release_of(newest).value_or(0) + slack) {
    plan.notes.push_back(
        cat("These are the rules of ", scenario.engine->name, " ", newest, ", the newest version that was checked."));
  }
}

void propose_offload(const Deployment& deployment, const Plan& plan, std::vector<Proposal>& proposals) {
  const Scenario& scenario = deployment.scenario;
  if (scenario.kv_pool || find_engine_setting(*scenario.engine, "cpu-offload") == nullptr) return;
  if (shortfall(deployment, plan) <= Bytes()) return;
  const Bytes wanted = scenario.options<EngineOptions>().offload + shortfall(deployment, plan);
  const Count least = ceil_div(wanted.count(), kGiB.count());
  for (Count gib = least; gib < least + kOffloadTries; gib += 1) {
    proposals.push_back({cat("Keep ", gib, " GiB of each device's weights in system memory, which is much slower"),
                         Settings().set("cpu-offload", cat(digits(gib), "GiB")), Proposal::Costs::kSpeed});
  }
}

// In order: the requests, the pool's worth of them, what the pool lacks, and what a stated pool leaves free.
auto room_in(const Plan& plan) {
  return std::tuple(plan.requests, plan.max_concurrency, std::min(plan.pool, Bytes()),
                    plan.memory - plan.weights - plan.runtime - plan.pool);
}

Plan plan_stage_at(Serving serving, std::size_t index, const StagePlanner& planner, Working* working) {
  serving.stage_index = index;
  return planner(serving, serving.footprint.stages[index], working);
}

}  // namespace

const CachePart* Serving::find_part(Holds holds) const {
  for (const LayerKind& kind : architecture().kinds) {
    for (const CachePart& part : kind.parts) {
      if (part.holds == holds) return &part;
    }
  }
  return nullptr;
}

bool Serving::has_state() const { return find_part(Holds::kState) || find_part(Holds::kConvolution); }

double Serving::share_of_layers(const Stage& stage) const {
  return layer_count(stage).real() / std::max<Count>(count_of(architecture().layers), 1).real();
}

bool Serving::spreads_whole_experts() const {
  if (architecture().experts == 0) return false;
  return layout().dp > 1 ||
         options().expert_parallel.value_or(cuts_scale_blocks(*this, architecture().expert_width, layout().tp));
}

Count layer_count(const Stage& stage) {
  Count layers;
  for (const Count count : stage.layers) layers += count;
  return layers;
}

bool is_switched(const Device& device) {
  return device.id.empty() ? device.memory >= kSwitchedMemory : device.bandwidth >= kSwitchedBandwidth;
}

bool is_hopper(const Device& device) {
  const bool is_large = device.id.empty() ? is_switched(device) : device.bandwidth >= kHopperBandwidth;
  return device.vendor != "amd" && device.fp8 && !device.fp4 && is_large;
}

bool is_server_blackwell(const Device& device) {
  return device.vendor == "nvidia" && device.fp4 && is_switched(device);
}

std::vector<Proposal> propose_serving(const Deployment& deployment, Count context) {
  const Scenario& scenario = deployment.scenario;
  const auto& options = scenario.options<EngineOptions>();
  const Result<Plan> plan = deployment.plan(context);
  if (!plan) return {};
  const Count wanted = ceil_div(scenario.users, scenario.layout.pools());
  const Settings limit = Settings().set("max-requests", digits(wanted));
  std::vector<Proposal> proposals;
  if (plan->batching.most_running < wanted) {
    proposals.push_back({cat("Let ", plural(wanted, "request"), " run at once"), limit});
  } else if (plan->batching.most_running > wanted) {
    proposals.push_back({cat("Keep no memory for more than ", plural(wanted, "running request")), limit});
  }
  if (options.pool_tokens) propose_default("pool-tokens", "Lift the limit on the pool's tokens", proposals);
  if (!options.window_pool) propose_default("window-pool", "Free the cache outside sliding windows", proposals);
  if (options.memory_share)
    propose_default("memory-share", cat("Use ", scenario.engine->name, "'s default share of memory"), proposals);
  propose_offload(deployment, *plan, proposals);
  return proposals;
}

void propose_default(std::string_view setting, const std::string& label, std::vector<Proposal>& proposals) {
  const bool follows_limit = !proposals.empty() && !proposals.front().changes["max-requests"].empty();
  proposals.push_back({label, Settings().set(setting, "")});
  if (!follows_limit) return;
  Proposal both = proposals.front();
  both.label = cat(label, ", and ", lowercase(both.label));
  both.changes.set(setting, "");
  proposals.push_back(std::move(both));
}

Result<Plan> plan_fullest_stage(const Serving& serving, const StagePlanner& planner, Working* working) {
  KVCALC_TRY(check_serving(serving));
  const std::vector<Stage>& stages = serving.footprint.stages;
  std::size_t fullest = 0;
  Plan plan = plan_stage_at(serving, 0, planner, stages.size() == 1 ? working : nullptr);
  // Where the rest are shorter, it is their plan that counts the requests.
  const bool may_stop = serving.footprint.is_probe &&
                        serving.context <= typical_own_tokens(serving.footprint, serving.scenario, kLongestContext);
  for (std::size_t index = 1; index < stages.size() && !(may_stop && plan.requests < serving.scenario.users); ++index) {
    if (serving.scenario.unlike_devices.empty() && repeats_earlier_stage(stages, index)) continue;
    Plan other = plan_stage_at(serving, index, planner, nullptr);
    if (room_in(other) >= room_in(plan)) continue;
    plan = std::move(other);
    fullest = index;
  }
  if (working != nullptr && stages.size() > 1) {
    working->add(
        cat("Stage ", static_cast<int>(fullest) + 1, " of ", count_of(stages), " is the fullest, and decides."));
    plan = plan_stage_at(serving, fullest, planner, working);
  }
  plan.offloaded = offloaded_weights(serving);
  if (!serving.draft().guess.empty()) plan.guesses.push_back(serving.draft().guess);
  if (working != nullptr) note_version(serving, plan);
  return plan;
}

void note_kept_windows(const Serving& serving, bool frees_windows, Plan& plan) {
  const bool has_windows = std::ranges::any_of(serving.architecture().kinds, [](const LayerKind& kind) {
    return std::ranges::any_of(kind.parts, [](const CachePart& part) { return part.span.value > 0; });
  });
  if (!has_windows || frees_windows) return;
  plan.notes.push_back(cat(serving.scenario.engine->name, " caches this model's window layers at full length."));
}

void count_requests(const Serving& serving, Count by_memory, Count at_lowest, Count most_running, Plan& plan,
                    Working* working) {
  const Count pools = serving.layout().pools();
  const auto running = [&](Count held) { return std::clamp<Count>(held, 0, std::max<Count>(most_running, 0)) * pools; };
  plan.requests = running(by_memory);
  if (plan.pool_low) plan.requests_low = running(std::min(at_lowest, by_memory));
  plan.batching.most_running = most_running;
  plan.batching.draft_tokens = serving.draft().tokens;
  plan.batching.spreads_experts = serving.spreads_whole_experts();
  plan.batching.graphs = serving.options().graphs;
  if (working == nullptr) return;
  if (by_memory > most_running) {
    plan.notes.push_back(cat("Memory would hold ", by_memory, " requests in a pool, but ",
                             serving.scenario.engine->name, " runs at most ", most_running,
                             " at once. The setting max-requests changes that."));
    working->add(cat("At most ", most_running, " run at once"));
  }
  if (pools > 1) working->add(cat(plan.requests / pools, " in each of ", pools, " pools = ", plan.requests));
}

}  // namespace kvcalc
