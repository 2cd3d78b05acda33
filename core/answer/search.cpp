#include "answer/search.hpp"

#include <algorithm>
#include <ranges>
#include <utility>

#include "answer/load.hpp"
#include "scenario/setting.hpp"
#include "size/cache.hpp"
#include "size/layout.hpp"

namespace kvcalc {
namespace {

constexpr Count kMostDataRanks = 64;
constexpr Count kMostKindsTimesStages = 512;  // bounds the work; up to eight kinds of layer, it binds nothing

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

Count deepest_pipeline(const Architecture& architecture) {
  const Count affordable = kMostKindsTimesStages / std::max<Count>(count_of(architecture.kinds), 1);
  return std::min({count_of(architecture.layers), SetupSearch::kMostStages, affordable});
}

Count requests_in(Bytes room, const std::vector<Count>& layers, const std::vector<Bytes>& cache_by_kind) {
  Bytes request;
  for (std::size_t kind = 0; kind < layers.size(); ++kind) request += cache_by_kind[kind] * layers[kind];
  return room / std::max(request, Bytes(1));
}

}  // namespace

Count longest_context(Deployment deployment, const ContextSearch& search) {
  free_allocation(deployment.scenario);
  const auto holds = [&](Count context) {
    const Result<Plan> plan = deployment.plan(context);
    return plan && !plan->request.overflowed() &&
           (search.sure ? sure_requests(*plan) : plan->requests) >= deployment.scenario.users;
  };
  if (holds(search.most)) return search.most;
  Count fits = 0;
  for (Count too_long = ceil_div(search.most, search.step); too_long - fits > 1;) {
    const Count middle = (fits + too_long) / 2;
    (holds(middle * search.step) ? fits : too_long) = middle;
  }
  return fits * search.step;
}

SetupSearch::SetupSearch(Deployment deployment, Count context)
    : deployment_(std::move(deployment)),
      context_(context),
      tp_sizes_(valid_tp_sizes(deployment_.footprint.architecture)),
      layers_by_kind_(layers_by_kind(deployment_.footprint.architecture)) {
  deployment_.scenario.kv_pool.reset();
  deployment_.scenario.unlike_devices.clear();
  deployment_.scenario.layout = {};
}

bool SetupSearch::choose_device(const Device& device) {
  const Engine* engine = deployment_.scenario.engine;
  if (!deployment_.footprint.weights_known) return false;
  if (engine != nullptr && !engine->vendors.empty() && !device.vendor.empty() &&
      !has_word(engine->vendors, device.vendor))
    return false;
  deployment_.scenario.device = device;
  if (!deployment_.footprint.resolved.device_case) return true;

  const Result<Resolved> resolved = resolve(deployment_.model(), deployment_.scenario);
  if (!resolved || resolved->device_case == deployment_.footprint.resolved.device_case) return resolved.has_value();
  Result<Deployment> changed = deploy(deployment_.model(), deployment_.scenario);
  if (!changed) return false;
  *this = SetupSearch(*std::move(changed), context_);
  return true;
}

std::vector<Layout> SetupSearch::unstaged_layouts() const {
  const Scenario& scenario = deployment_.scenario;
  if (scenario.engine != nullptr && !scenario.engine->splits_tensors) return {Layout{}};
  std::vector<Layout> layouts;
  for (const Count tp : tp_sizes_) {
    if (tp <= scenario.device.per_machine) layouts.push_back({.tp = tp});
  }
  const Count experts = deployment_.footprint.architecture.experts;
  for (Count dp = 2; experts > 0 && dp <= kMostDataRanks; dp = dp * 2) {
    if (experts % dp == 0) layouts.push_back({.dp = dp});
  }
  return layouts;
}

std::optional<Setup> SetupSearch::smallest_unstaged(const Load* load, Count most) {
  std::optional<Setup> best;
  for (const Layout& layout : unstaged_layouts()) {
    if (std::optional<Setup> setup = replicate(layout, load, most)) {
      most = setup->layout.devices() - 1;
      best = std::move(setup);
    }
  }
  return best;
}

std::optional<Setup> SetupSearch::smallest_pipeline(const Load* load, Count most, Count usual_stages) {
  std::optional<Setup> best;
  Count most_stages = most < kMostDevices ? usual_stages : kMostStages;
  const std::vector<Layout> stages = unstaged_layouts();
  for (const Layout& stage : std::views::reverse(stages)) {
    if (stage.dp > 1) continue;
    Count deepest = deepest_pipeline(deployment_.footprint.architecture);
    const bool weighs_speed = load != nullptr && load->asks_for_speed();
    for (Count pp = weighs_speed ? 1 : 2; pp <= std::min({deepest, most_stages, most / stage.tp}); pp += 1) {
      std::optional<Setup> setup = replicate({.tp = stage.tp, .pp = pp}, load, most);
      // Stages add room but no speed. Once speed is what is short, twice the depth does no better than two replicas,
      // and what no number of replicas makes fast enough stays too slow.
      if (was_short_of_speed_) deepest = std::min(deepest, !setup && most == kMostDevices ? pp : pp * 2 - 1);
      if (!setup || pp == 1) continue;
      // Each stage adds to a token's time, so of equals the shallowest wins.
      if (best && best->layout.devices() == setup->layout.devices() && best->layout.pp <= pp) continue;
      if (most == kMostDevices) most_stages = std::max(usual_stages, pp * 2);
      most = setup->layout.devices();
      best = std::move(setup);
    }
  }
  return best;
}

std::optional<Setup> SetupSearch::replicate(Layout layout, const Load* load, Count most) {
  const Count most_replicas = most / (layout.devices() / layout.replicas);
  std::optional<Setup> setup = replicate_for_memory(layout, most_replicas);
  was_short_of_speed_ = false;
  // The count for speed is scaled from a smaller set-up, so it is asked again of the larger one.
  while (setup && load != nullptr && load->asks_for_speed()) {
    const std::optional<Count> wanted = load->replicas_for_speed(*lay_out(setup->layout), setup->plan, most_replicas);
    if (wanted == setup->layout.replicas) break;
    was_short_of_speed_ = true;
    if (!wanted) return std::nullopt;
    layout.replicas = *wanted;
    setup = replicate_for_memory(layout, most_replicas);
  }
  return setup;
}

// An engine's limits follow the users of one replica, so a count is trusted only once it has been planned whole.
std::optional<Setup> SetupSearch::replicate_for_memory(Layout layout, Count most_replicas) {
  const Count users = deployment_.scenario.users;
  const auto could_hold = [&](Count each) {
    if (each > 0) layout.replicas = std::max(layout.replicas, ceil_div(users, each));
    return each > 0 && layout.replicas <= most_replicas;
  };
  if (!could_hold(most_requests(layout, nullptr))) return std::nullopt;
  const Deployment* deployment = lay_out(layout);
  if (deployment == nullptr || !could_hold(most_requests(layout, &deployment->footprint))) return std::nullopt;

  if (layout.pp > 1 && is_short_even_with(layout, most_replicas)) return std::nullopt;

  Count too_few = layout.replicas - 1;
  std::optional<Plan> plan = plan_for(layout);
  while (plan && sure_requests(*plan) < users) {
    const Count each = sure_requests(*plan) / layout.replicas;
    too_few = layout.replicas;
    if (each == 0 || too_few >= most_replicas) return std::nullopt;
    layout.replicas = std::min(ceil_div(users, each), most_replicas);
    plan = plan_for(layout);
  }
  for (Layout fewer = layout; plan && (fewer.replicas -= 1) > too_few; layout = fewer) {
    std::optional<Plan> smaller = plan_for(fewer);
    if (!smaller || sure_requests(*smaller) < users) break;
    plan = std::move(smaller);
  }
  if (!plan) return std::nullopt;
  return Setup{layout, deployment_.footprint.key_format, *std::move(plan)};
}

// Most pipelines lose to a set-up that was found already, which one stage is enough to show.
bool SetupSearch::is_short_even_with(Layout layout, Count replicas) {
  const Scenario& scenario = deployment_.scenario;
  layout.replicas = std::min(replicas, std::max(scenario.users, layout.replicas));
  Deployment& deployment = *lay_out(layout);
  deployment.footprint.is_probe = true;
  const Result<Plan> plan = deployment.plan(context_);
  deployment.footprint.is_probe = false;
  // Each replica takes system memory too, so fewer may fit there where more do not.
  return !plan || (sure_requests(*plan) < scenario.users && host_overflow(deployment.scenario, *plan) <= Bytes());
}

// No engine fits more in one replica than this, which leaves out its overheads and any towers. Without the footprint
// it takes the stages to be even.
Count SetupSearch::most_requests(const Layout& layout, const Footprint* footprint) {
  const Scenario& scenario = deployment_.scenario;
  if (scenario.engine != nullptr && scenario.engine->offloads) return scenario.users;
  std::vector<Bytes>& cache = least_cache_[layout.tp];
  if (cache.empty())
    cache = least_cache_by_kind(deployment_.footprint, typical_own_tokens(deployment_.footprint, scenario, context_),
                                layout.tp);
  const ServedWeights& weights = deployment_.weights;
  const Bytes memory = scenario.device.memory + (scenario.engine != nullptr ? weights.towers : Bytes());
  Count most = scenario.users;
  if (footprint == nullptr) {
    most = std::min(most,
                    requests_in(memory * layout.pp - weights.total / (layout.tp * layout.dp), layers_by_kind_, cache));
  } else {
    for (const Stage& stage : footprint->stages)
      most = std::min(most, requests_in(memory - stage.weights, stage.layers, cache));
  }
  return most * layout.dp;
}

Deployment* SetupSearch::lay_out(const Layout& layout) {
  const auto [found, is_new] = laid_out_.try_emplace({layout.tp, layout.pp, layout.dp});
  std::optional<Deployment>& deployment = found->second;
  if (is_new) {
    Scenario scenario = deployment_.scenario;
    scenario.layout = layout;
    Result<Footprint> footprint =
        make_footprint(deployment_.model(), scenario, deployment_.footprint.resolved, deployment_.weights);
    if (footprint) deployment = {std::move(scenario), deployment_.weights, *std::move(footprint)};
  }
  if (!deployment) return nullptr;
  deployment->scenario.device = deployment_.scenario.device;
  deployment->scenario.layout = deployment->footprint.layout = layout;
  return &*deployment;
}

std::optional<Plan> SetupSearch::plan_for(const Layout& layout) {
  Result<Plan> plan = lay_out(layout)->plan(context_);
  return plan ? std::optional(*std::move(plan)) : std::nullopt;
}

std::optional<Setup> smallest_setup(const Deployment& deployment, Count context) {
  SetupSearch search(deployment, context);
  if (!deployment.scenario.unlike_devices.empty() || !search.choose_device(deployment.scenario.device))
    return std::nullopt;
  std::optional<Setup> unstaged = search.smallest_unstaged();
  if (!deployment.scenario.search_pipelines) return unstaged;
  std::optional<Setup> staged =
      search.smallest_pipeline(nullptr, unstaged ? unstaged->layout.devices() - 1 : SetupSearch::kMostDevices);
  return staged ? staged : unstaged;
}

}  // namespace kvcalc
