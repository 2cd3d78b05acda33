#include "answer/search.hpp"

#include <algorithm>

#include "scenario/setting.hpp"
#include "size/cache.hpp"
#include "size/layout.hpp"

namespace kvcalc {
namespace {

constexpr Count kMostDataRanks = 64;
constexpr Count kDeepestPipeline = 64;
constexpr Count kDeepestUsualPipeline = 16;  // a deeper one is only a last resort

// No floor on device memory holds for an engine that can keep weights and cache in system memory.
bool can_offload(const Scenario& scenario) { return scenario.engine != nullptr && scenario.engine->offloads; }

// The cache is then as large as the requests need, whatever the launch flags allocate.
void free_allocation(Scenario& scenario) {
  if (scenario.engine == nullptr || scenario.engine->allocation_setting.empty()) return;
  SettingValue value{.text = "auto"};
  find_engine_setting(*scenario.engine, scenario.engine->allocation_setting)->apply(scenario, value);
}

// One layer of each kind's keys, values and latents on one device. An engine may store the other parts in fewer bits.
std::vector<Bytes> least_cache_by_kind(const Footprint& footprint, Count context, Count tp) {
  std::vector<Bytes> least;
  for (const LayerKind& kind : footprint.architecture.kinds) {
    Bytes& bytes = least.emplace_back();
    for (const CachePart& part : kind.parts) {
      if (part.is_attention())
        bytes += part_bytes(footprint, part, entries_held(part, context, footprint.eviction), tp);
    }
  }
  return least;
}

// No engine fits more in one pool than this, which leaves out its overheads and any towers.
Count most_requests(const Deployment& deployment, const Footprint& footprint, const std::vector<Bytes>& least_cache) {
  Count most = checked::kOverflow;
  if (can_offload(deployment.scenario)) return most;
  for (const Stage& stage : footprint.stages) {
    Bytes request;
    for (std::size_t kind = 0; kind < least_cache.size(); ++kind) request += least_cache[kind] * stage.layers[kind];
    const Bytes towers =
        &stage == &footprint.stages.front() || deployment.scenario.weights ? deployment.weights.towers : Bytes();
    most = std::min(most, (deployment.scenario.device.memory - stage.weights + towers) / std::max(request, Bytes(1)));
  }
  return most;
}

}  // namespace

Count longest_context(Deployment deployment, bool sure) {
  free_allocation(deployment.scenario);
  Count fits = 0;
  Count too_long = kLongestContext + 1;
  while (too_long - fits > 1) {
    const Count middle = (fits + too_long) / 2;
    const Result<Plan> plan = deployment.plan(middle);
    const bool holds = plan && !plan->request.overflowed() &&
                       (sure ? sure_requests(*plan) : plan->requests) >= deployment.scenario.users;
    (holds ? fits : too_long) = middle;
  }
  return fits;
}

SetupSearch::SetupSearch(Deployment deployment, Count context)
    : deployment_(std::move(deployment)),
      context_(context),
      tp_sizes_(valid_tp_sizes(deployment_.footprint.architecture)) {
  deployment_.scenario.kv_pool.reset();
}

std::optional<Setup> SetupSearch::smallest_on(const Device& device) {
  if (!deployment_.footprint.weights_known) return std::nullopt;
  deployment_.scenario.device = device;
  if (deployment_.footprint.resolved.cache_follows_device && !choose_cache_again()) return std::nullopt;
  best_.reset();
  const Architecture& architecture = deployment_.model().architecture;
  const Engine* engine = deployment_.scenario.engine;
  const Count per_machine = engine == nullptr || engine->splits_tensors ? device.per_machine : 1;
  const std::span sizes(tp_sizes_.begin(), std::ranges::upper_bound(tp_sizes_, per_machine));

  // A tie goes to the layout tried first: without a pipeline, then with the shallowest.
  for (const Count tp : sizes) try_pipelines(tp, 1, 1, 1);
  for (Count dp = 2; architecture.experts > 0 && dp <= kMostDataRanks; dp = dp * 2) {
    if (architecture.experts % dp == 0) try_pipelines(1, dp, 1, 1);
  }
  // Across machines, each stage is as wide as a machine allows.
  for (std::size_t index = sizes.size(); deployment_.scenario.search_pipelines && index-- > 0;) {
    const Count deepest = index + 1 == sizes.size() ? kDeepestPipeline : per_machine / sizes[index];
    try_pipelines(sizes[index], 1, 2, std::min(count_of(architecture.layers), deepest));
  }

  // Layouts are compared by one replica, so the winner is planned again with all of them.
  std::optional<Plan> plan = best_ ? plan_for(*best_) : std::nullopt;
  return plan ? std::optional(Setup{*best_, deployment_.footprint.key_format, std::move(*plan)}) : std::nullopt;
}

bool SetupSearch::choose_cache_again() {
  Scenario scenario = deployment_.scenario;
  scenario.layout = {};
  const Result<Resolved> resolved = resolve(deployment_.model(), scenario);
  if (!resolved) return false;
  if (resolved->key_format == deployment_.footprint.resolved.key_format) return true;
  Result<Deployment> changed = deploy(deployment_.model(), scenario);
  if (changed) deployment_ = std::move(*changed);
  footprints_.clear();
  return changed.has_value();
}

// Stops once deeper pipelines cannot use fewer devices. A floor on what any engine needs rules out most others.
void SetupSearch::try_pipelines(Count tp, Count dp, Count shallowest, Count deepest) {
  const std::vector<Bytes> least_cache = least_cache_by_kind(deployment_.footprint, context_, tp);
  const Count users = deployment_.scenario.users;
  for (Count pp = shallowest; pp <= deepest; pp += 1) {
    Layout layout{.tp = tp, .pp = pp, .dp = dp};
    const Count devices = layout.devices();
    const auto wins = [&](Count requests) {
      return requests > 0 && (!best_ || devices * ceil_div(users, requests) < best_->devices());
    };
    if (!wins(users) || (best_ && pp > kDeepestUsualPipeline)) return;
    const Result<Footprint>& footprint = footprint_for(layout);
    if (!footprint || !wins(std::min(most_requests(deployment_, *footprint, least_cache), users) * dp)) continue;
    const std::optional<Plan> plan = plan_for(layout);
    if (!plan || !wins(sure_requests(*plan))) continue;
    layout.replicas = ceil_div(users, sure_requests(*plan));
    best_ = layout;
  }
}

const Result<Footprint>& SetupSearch::footprint_for(const Layout& layout) {
  deployment_.scenario.layout = layout;
  const std::array key{layout.tp, layout.pp, layout.dp};
  auto found = footprints_.find(key);
  if (found == footprints_.end()) {
    found = footprints_
                .emplace(key, make_footprint(deployment_.model(), deployment_.scenario, deployment_.footprint.resolved,
                                             deployment_.weights))
                .first;
  }
  if (found->second) found->second->layout = layout;
  return found->second;
}

std::optional<Plan> SetupSearch::plan_for(const Layout& layout) {
  const Result<Footprint>& footprint = footprint_for(layout);
  if (!footprint) return std::nullopt;
  Result<Plan> plan = plan_of(*footprint, deployment_.scenario, context_);
  return plan ? std::optional(std::move(*plan)) : std::nullopt;
}

}  // namespace kvcalc
