#include "answer/setups.hpp"

#include <algorithm>
#include <tuple>

#include "answer/variants.hpp"

namespace kvcalc {
namespace {

constexpr std::string_view kCommonlyRented = "h100-sxm h200 b200 a100-80 l40s l4 rtx-pro-6000 rtx-5090 rtx-4090 mi300x";

std::vector<Device> candidate_devices(const Scenario& scenario, bool has_own) {
  std::vector<Device> candidates;
  candidates.reserve(devices().size());
  for (const Device* device : scenario.compared_devices) candidates.push_back(*device);
  if (!candidates.empty()) return candidates;
  for (const Price& price : scenario.prices) candidates.push_back(*find_device(price.device));
  if (!candidates.empty()) return candidates;
  if (has_own) candidates.push_back(scenario.device);
  for (const Device& device : devices()) {
    if (has_word(kCommonlyRented, device.id) && device.id != scenario.device.id) candidates.push_back(device);
  }
  return candidates;
}

struct Precision {
  std::string_view cache_format;
  std::string_view weight_format;
  int losses;
  SetupSearch search;
};

// The mildest first. A type that the user chose is kept, and one that saves nothing is skipped.
Result<std::vector<Precision>> candidate_precisions(const Question& question, Count context) {
  const Scenario& scenario = question.scenario;
  std::vector<std::string_view> weights{""};
  if (scenario.weight_format.empty() && !scenario.weights) {
    for (const std::string_view name : smaller_weights(scenario)) weights.push_back(name);
  }
  std::vector<Precision> precisions;
  Bytes own_weights;
  for (std::size_t step = 0; step < weights.size(); ++step) {
    for (const std::string_view cache : {std::string_view(), eight_bit_cache(scenario)}) {
      if (!cache.empty() && scenario.key_format != nullptr) continue;
      Settings changes = layout_settings({}).set("kv-pool", "");
      if (!cache.empty()) changes.set("kv-dtype", cache);
      if (step > 0) changes.set("weight-dtype", weights[step]);
      Result<Deployment> deployment =
          deploy(question.models.front(), KVCALC_TRY(question.scenario_for(question.models.front(), changes)));
      if (!deployment && precisions.empty()) return Refusal(deployment.error());
      if (!deployment) continue;
      if (precisions.empty()) own_weights = deployment->weights.total;
      if (step > 0 && deployment->weights.total >= scaled(own_weights, 0.9)) continue;
      precisions.push_back({cache, weights[step], static_cast<int>(2 * step + !cache.empty()),
                            SetupSearch(std::move(*deployment), context)});
    }
  }
  return precisions;
}

std::optional<double> hourly_price(const Scenario& scenario, const Device& device, Count count) {
  for (const Price& price : scenario.prices) {
    if (price.device == device.id) return price.hourly * count.real();
  }
  return std::nullopt;
}

}  // namespace

Settings RankedSetup::settings() const {
  Settings settings = layout_settings(setup.layout).set("kv-pool", "");
  if (!device.id.empty()) settings.set("device", device.id);
  if (const Device* listed = find_device(device.id); listed && listed->memory == device.memory)
    settings.set("memory", "");
  if (!cache_format.empty()) settings.set("kv-dtype", cache_format);
  if (!weight_format.empty()) settings.set("weight-dtype", weight_format);
  return settings;
}

Result<std::vector<RankedSetup>> rank_setups(const Question& question, Count context) {
  std::vector<Precision> precisions = KVCALC_TRY(candidate_precisions(question, context));
  std::vector<RankedSetup> ranked;
  for (const Device& device : candidate_devices(question.scenario, question.scenario.device_named)) {
    Count fewest = checked::kOverflow;
    for (Precision& precision : precisions) {
      if (fewest == 1) break;
      std::optional<Setup> setup = precision.search.smallest_on(device);
      if (!setup || setup->layout.devices() >= fewest) continue;
      fewest = setup->layout.devices();
      ranked.push_back({device, std::move(*setup), precision.cache_format, precision.weight_format, precision.losses,
                        hourly_price(question.scenario, device, fewest)});
    }
  }
  // Set-ups that keep the model as it is come first: nobody asked to quantise it.
  std::ranges::stable_sort(ranked, {}, [](const RankedSetup& item) {
    return std::tuple(item.losses > 0, item.hourly.value_or(1e300), item.setup.layout.devices(), item.losses,
                      item.device.memory);
  });
  return ranked;
}

}  // namespace kvcalc
