#include <algorithm>
#include <array>

#include "engine/llamacpp/options.hpp"
#include "engine/ollama/options.hpp"
#include "engine/ollama/row.hpp"
#include "scenario/setting.hpp"

namespace kvcalc::ollama {
namespace {

using enum Setting::Unit;
using Value = SettingValue;

constexpr std::string_view kBorrowed = "slots ubatch flash-attn gpu-layers cpu-moe-layers";

void read_slot_context(Scenario& scenario, Value& value) {
  const std::optional<Count> tokens = value.text == "default" ? 0 : parse_tokens(value.text);
  scenario.options<Options>().slot_context = tokens;
  if (tokens ? *tokens > kLongestContext : value.text != "auto") {
    value.problem = "It takes up to 2^32 tokens, default for Ollama's own choice, or auto.";
  }
}

constexpr auto kSettings = std::to_array<Setting>({
    {"num-ctx", "Context of each slot", "engine", kText, 0, 0, "auto",
     "Ollama's num_ctx or OLLAMA_CONTEXT_LENGTH. default is 4k, 32k or 256k by the devices' memory; auto is what the "
     "requests need.",
     read_slot_context},
    {"ollama-model", "Ollama's tag or file", "engine", kText, 0, 0, "the preset's tag",
     "What to run, as in qwen3:32b-q8_0. For a config, a type in its name is the weight type.",
     [](Scenario& s, Value& v) { s.options<Options>().model = v.text; }, "", kViewsOfDeployments,
     Setting::Owner::kModel},
});

}  // namespace

std::vector<const Setting*> settings() {
  std::vector<const Setting*> all = settings_in(kSettings);
  for (const Setting& setting : llamacpp_settings()) {
    if (has_word(kBorrowed, setting.name)) all.push_back(&setting);
  }
  return all;
}

bool is_stated(const Scenario& scenario, std::string_view setting) {
  return std::ranges::count(scenario.engine_choices, setting, &EngineChoice::name) > 0;
}

}  // namespace kvcalc::ollama
