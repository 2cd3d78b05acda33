#include "report/scenario_words.hpp"

#include <algorithm>
#include <array>
#include <span>
#include <utility>

#include "answer/variants.hpp"
#include "size/layout.hpp"

namespace kvcalc {
namespace {

// A pasted command can hold dozens. A variant's own come last, and so are among those named.
constexpr std::size_t kMostNamedChoices = 5;
constexpr std::size_t kLongestNamedValue = 48;

void add_engine_choices(std::string& words, const Deployment& deployment) {
  std::vector<EngineChoice> choices = deployment.scenario.engine_choices;
  const bool has_experts = deployment.footprint.architecture.experts > 0;
  std::erase_if(choices, [&](const EngineChoice& choice) {
    return choice.name.ends_with("-file") || choice.name == cat(deployment.scenario.engine->id, "-model") ||
           (choice.name.starts_with("expert") && !has_experts);
  });
  const std::size_t unnamed = choices.size() - std::min(choices.size(), kMostNamedChoices);
  for (const auto& [name, text] : std::span(choices).subspan(unnamed)) {
    const bool is_short = text.size() <= kLongestNamedValue && !text.contains('\n');
    append_item(words, is_short ? cat(name, " ", text) : cat(name, " as given"));
  }
  if (unnamed > 0) append_item(words, plural(static_cast<std::int64_t>(unnamed), "more engine setting"));
}

void add_stated_memory(std::string& words, const Scenario& scenario) {
  const auto size = [&](Bytes bytes) { return format_size(bytes, scenario.view.units); };
  if (scenario.weights) append_item(words, cat("weights stated as ", size(*scenario.weights)));
  if (scenario.kv_pool) append_item(words, cat("pool stated as ", size(*scenario.kv_pool)));
  if (scenario.reserve) append_item(words, cat(size(*scenario.reserve), " reserved"));
  std::string overhead = scenario.overhead_share > 0 ? percent(scenario.overhead_share) : "";
  if (scenario.overhead_bytes > Bytes()) append_item(overhead, size(scenario.overhead_bytes), " + ");
  if (!overhead.empty()) append_item(words, cat(overhead, " overhead"));
}

std::string describe_device(const Device& device, Count count, Units units) {
  const Device* listed = find_device(device.id);
  const std::string memory = format_size(device.memory, units);
  if (listed == nullptr) return cat(memory, count == 1 ? " device" : " devices");
  return cat(device.name, listed->memory == device.memory ? "" : cat(" with ", memory));
}

}  // namespace

std::string describe_what_ifs(const Footprint& footprint, const Scenario& scenario) {
  // An engine's own choice of cache is worth naming only where it loses precision.
  const bool names_cache = scenario.key_format != nullptr || footprint.key_format->bits() < 16;
  std::string words = describe_changes(scenario, names_cache ? footprint.key_format : nullptr,
                                       scenario.weights ? "" : footprint.resolved.weight_format);
  add_stated_memory(words, scenario);
  return words;
}

std::string describe_model(const Footprint& footprint, const Scenario& scenario) {
  const std::string what_ifs = describe_what_ifs(footprint, scenario);
  return cat(footprint.model->name, what_ifs.empty() ? "" : cat(" (", what_ifs, ")"));
}

std::string describe_hardware(const Scenario& scenario) {
  const Units units = scenario.view.units;
  const Count count = scenario.layout.devices();
  std::string devices;
  for (const Device& device : scenario.unlike_devices) append_item(devices, describe_device(device, 1, units), " + ");
  if (devices.empty())
    devices = cat(count == 1 ? "one " : cat(count, " × "), describe_device(scenario.device, count, units));
  return cat(devices, count == 1 ? "" : cat(" (", describe_layout(scenario.layout), ")"),
             scenario.host.memory && scenario.engine != nullptr
                 ? cat(" and ", format_size(*scenario.host.memory, units), " of RAM")
                 : "");
}

std::string describe_engine(const Deployment& deployment) {
  const Engine* engine = deployment.scenario.engine;
  if (engine == nullptr) return "";
  const std::optional<bool> reuses = deployment.scenario.prefix_caching;
  std::string choices = reuses ? cat("prefix-caching ", *reuses ? "on" : "off") : "";
  add_engine_choices(choices, deployment);
  return cat(engine->name, " ", deployment.footprint.resolved.version, choices.empty() ? "" : cat(" (", choices, ")"));
}

std::string describe_scenario(const Deployment& deployment) {
  const std::string engine = describe_engine(deployment);
  return cat(describe_model(deployment.footprint, deployment.scenario), " on ", describe_hardware(deployment.scenario),
             engine.empty() ? "" : cat(" under ", engine));
}

std::string_view name_of(Verdict verdict) {
  constexpr std::array kNames{"fits", "tight", "short", "unknown"};
  return kNames[std::to_underlying(verdict)];
}

std::string describe_reach(Reach reach) {
  constexpr std::array kPhrases{"", "past the native context of ", "needs RoPE scaling past ",
                                "past the model's context of "};
  return reach.is == Reach::Is::kWithin ? "" : cat(kPhrases[std::to_underlying(reach.is)], reach.limit, " tokens");
}

}  // namespace kvcalc
