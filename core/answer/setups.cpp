#include "answer/setups.hpp"

#include <algorithm>
#include <limits>
#include <tuple>

#include "answer/variants.hpp"

namespace kvcalc {
namespace {

constexpr std::string_view kCommonlyRented = "h100-sxm h200 b200 a100-80 l40s l4 rtx-pro-6000 rtx-5090 rtx-4090 mi300x";
constexpr double kHoursInMonth = 730;
constexpr double kWorthPaying = 1.05;  // in speed, for a dearer set-up to join the frontier
constexpr Count kFrontierReach = 8;    // times the devices of the smallest set-up
// Deeper pipelines take long to search, and few would run one to save a device or two.
constexpr Count kUsualStages = 10;
constexpr Count kQuantisedStages = 3;
constexpr std::size_t kFrontierDevices = 6;

std::vector<Device> candidate_devices(const Scenario& scenario) {
  std::vector<Device> candidates;
  const auto add = [&](const Device& device) {
    // The scenario's own device may have been corrected.
    const bool is_own = device.id == scenario.device.id && scenario.unlike_devices.empty();
    if (std::ranges::find(candidates, device.id, &Device::id) == candidates.end())
      candidates.push_back(is_own ? scenario.device : device);
  };
  for (const Device* device : scenario.compared_devices) add(*device);
  if (!candidates.empty()) return candidates;
  for (const Price& price : scenario.prices) add(*find_device(price.device));
  if (!candidates.empty()) return candidates;
  if (scenario.device_named) add(scenario.device);
  for (const Device& device : devices()) {
    if (has_word(kCommonlyRented, device.id)) add(device);
  }
  return candidates;
}

struct Precision {
  Settings changes;
  int losses;
  SetupSearch search;
};

// The mildest first. A type that the user chose is kept, and one that saves nothing is skipped.
Result<std::vector<Precision>> candidate_precisions(const Question& question, Count context, const Settings& free) {
  const Scenario& scenario = question.scenario;
  const Model& model = question.models.front();
  std::vector<std::string_view> weights{""};
  if (scenario.weight_format.empty() && !scenario.weights) {
    for (const std::string_view name : smaller_weights(scenario)) weights.push_back(name);
  }
  std::vector<Precision> precisions;
  Bytes own_weights;
  for (std::size_t step = 0; step < weights.size(); ++step) {
    for (const std::string_view cache : {std::string_view(), eight_bit_cache(scenario)}) {
      if (!cache.empty() && scenario.key_format != nullptr) continue;
      Settings changes = Settings(free).set("kv-pool", "");
      if (!cache.empty()) changes.set("kv-dtype", cache);
      if (step > 0) changes.set("weight-dtype", weights[step]);
      Result<Deployment> deployment = deploy(model, KVCALC_TRY(question.scenario_for(model, changes)));
      if (!deployment && precisions.empty()) return Refusal(deployment.error());
      if (!deployment) continue;
      if (precisions.empty()) own_weights = deployment->weights.total;
      if (step > 0 && !is_worth_quantising(own_weights, deployment->weights.total)) break;
      precisions.push_back(
          {changes, static_cast<int>((2 * step) + !cache.empty()), SetupSearch(*std::move(deployment), context)});
    }
  }
  return precisions;
}

// Describes what the searches find on one device.
struct Describer {
  const Question& question;
  const Load& load;
  const Device& device;

  RankedSetup operator()(Precision& precision, Setup setup) const {
    const Scenario& scenario = question.scenario;
    Settings wanted = precision.changes;
    wanted.merge(layout_settings(setup.layout));
    if (device.id != scenario.device.id || !scenario.unlike_devices.empty()) {
      // These correct the device that they were given with.
      wanted.set("device", device.id).set("memory", "").set("bandwidth", "").set("tflops", "").set("price", "");
    }
    if (question.takes_typical_from_lengths) wanted.set("typical", "auto");

    const Deployment& deployment = *precision.search.lay_out(setup.layout);
    wanted.merge(question.lapses_in(deployment.scenario));
    Served served = load.serve(deployment, setup.plan);
    RankedSetup item{.device = device,
                     .setup = std::move(setup),
                     .changes = differences(question.settings, wanted),
                     .weight_format = scenario.weights ? "" : deployment.footprint.resolved.weight_format,
                     .losses = precision.losses,
                     .service = served.service};
    if (served.speed) item.estimate = std::move(served.speed->estimate);
    item.costs = costs_of(scenario, device, item.setup.layout.devices(), item.estimate);
    return item;
  }
};

// Whether memory alone would do with fewer devices.
Binds what_binds(SetupSearch& search, const Layout& layout, const Load& load, bool with_pipelines) {
  if (!load.asks_for_speed()) return Binds::kMemory;
  const Count fewer = layout.devices() - 1;
  const bool could = search.smallest_unstaged(nullptr, fewer) ||
                     (with_pipelines && search.smallest_pipeline(nullptr, fewer, layout.pp));
  return could ? Binds::kSpeed : Binds::kMemory;
}

void add_setups(const Describer& describe, Count usual_stages, std::vector<Precision>& precisions,
                std::vector<RankedSetup>& ranked) {
  const Load& load = describe.load;
  Count most_unstaged = SetupSearch::kMostDevices;
  Count most_staged = SetupSearch::kMostDevices;
  for (Precision& precision : precisions) {
    SetupSearch& search = precision.search;
    if (most_unstaged == 0 || !search.choose_device(describe.device)) continue;
    const auto add = [&](std::optional<Setup> setup) {
      if (!setup) return;
      RankedSetup& item = ranked.emplace_back(describe(precision, *std::move(setup)));
      const Layout& layout = item.setup.layout;
      item.is_second_choice = layout.pp > 1 && !load.targets.any();
      item.binds = what_binds(search, layout, load, layout.pp > 1);
      most_staged = std::min(most_staged, layout.devices() - 1);
      if (!item.is_second_choice) most_unstaged = layout.devices() - 1;
    };
    add(search.smallest_unstaged(&load, most_unstaged));
    if (describe.question.scenario.search_pipelines)
      add(search.smallest_pipeline(&load, most_staged, precision.losses > 0 ? kQuantisedStages : usual_stages));
  }
}

void add_frontier(const Describer& describe, Precision& precision, std::vector<RankedSetup>& frontier) {
  SetupSearch& search = precision.search;
  Load keeping_up = describe.load;
  keeping_up.targets = {};
  const std::optional<Setup> smallest =
      search.choose_device(describe.device) ? search.smallest_unstaged(&keeping_up) : std::nullopt;
  if (!smallest) return;

  const Count most = smallest->layout.devices() * kFrontierReach;
  std::vector<RankedSetup> tried;
  for (Layout layout : search.unstaged_layouts()) {
    while (std::optional<Setup> setup = search.replicate(layout, &keeping_up, most)) {
      layout.replicas = setup->layout.replicas * 2;
      const RankedSetup& item = tried.emplace_back(describe(precision, *std::move(setup)));
      if (!item.estimate || item.estimate->users <= item.setup.layout.pools().real()) break;
    }
  }
  std::erase_if(tried, [](const RankedSetup& item) { return !item.estimate; });
  std::ranges::stable_sort(tried, {}, [](const RankedSetup& item) {
    return std::pair(item.setup.layout.devices(), item.estimate->next_token.value);
  });
  double fastest = 0;
  for (RankedSetup& item : tried) {
    if (item.estimate->user_tokens_per_second() < fastest * kWorthPaying) continue;
    fastest = item.estimate->user_tokens_per_second();
    frontier.push_back(std::move(item));
  }
}

// Set-ups that keep the model as it is come first: nobody asked to quantise it.
auto rank_of(const RankedSetup& item) {
  const double hourly = item.costs ? item.costs->hourly : std::numeric_limits<double>::infinity();
  return std::tuple(item.losses > 0, item.is_second_choice, hourly, item.setup.layout.devices(), item.losses,
                    item.setup.layout.pp, item.device.memory);
}

}  // namespace

std::optional<Costs> costs_of(const Scenario& scenario, const Device& device, Count devices,
                              const std::optional<speed::Estimate>& estimate) {
  const auto listed = std::ranges::find(scenario.prices, device.id, &Price::device);
  const bool is_own = device.id == scenario.device.id && scenario.traffic.price > 0;
  if (!is_own && listed == scenario.prices.end()) return std::nullopt;
  const double hourly = (is_own ? scenario.traffic.price : listed->hourly) * devices.real();
  Costs costs{hourly, hourly * kHoursInMonth};
  if (estimate && estimate->tokens_per_second() > 0)
    costs.per_million_tokens = hourly / 3600 / estimate->tokens_per_second() * 1e6;
  return costs;
}

Result<Ranking> rank_setups(const Question& question, Count context, const Load& load, const Settings& free) {
  std::vector<Precision> precisions = KVCALC_TRY(candidate_precisions(question, context, free));
  Ranking ranking;
  const std::vector<Device> candidates = candidate_devices(question.scenario);
  for (const Device& device : candidates) {
    const bool is_own = candidates.size() == 1 || device.id == question.scenario.device.id;
    add_setups({question, load, device}, is_own ? SetupSearch::kMostStages : kUsualStages, precisions, ranking.setups);
  }
  std::ranges::stable_sort(ranking.setups, {}, rank_of);

  // The best-ranked devices are drawn. Where none meets the targets, the frontier shows how far off they are.
  std::vector<Device> drawn;
  const auto draw = [&](const Device& device) {
    if (drawn.size() < kFrontierDevices && std::ranges::find(drawn, device.id, &Device::id) == drawn.end())
      drawn.push_back(device);
  };
  for (const RankedSetup& item : ranking.setups) draw(item.device);
  for (const Device& device : candidates) draw(device);
  for (const Device& device : drawn) add_frontier({question, load, device}, precisions.front(), ranking.frontier);
  return ranking;
}

}  // namespace kvcalc
