#include <array>

#include "engine/mlx/options.hpp"
#include "engine/mlx/row.hpp"
#include "engine/serving/options.hpp"
#include "scenario/setting.hpp"

namespace kvcalc::mlx {
namespace {

using enum Setting::Unit;
using Value = SettingValue;

constexpr std::string_view kBorrowed = "max-requests batch-tokens draft-model draft-tokens";

constexpr auto kSettings = std::to_array<Setting>({
    {"mlx-model", "MLX model", "engine", kText, 0, 0, "none",
     "The folder or repository to launch. For a config, the bits in its name (4bit) are the weight type.",
     [](Scenario& s, Value& v) { s.options<Options>().folder = v.text; }, "", kViewsOfDeployments,
     Setting::Owner::kModel},
    {"max-prompts", "Prompts at once", "engine", kCount, 1, 1e6, "8",
     "mlx-lm's --prompt-concurrency. Each takes working memory of its own.",
     [](Scenario& s, Value& v) { s.options<Options>().most_prompts = v.count; }},
});

}  // namespace

std::vector<const Setting*> settings() {
  std::vector<const Setting*> all = settings_in(kSettings);
  for (const Setting& setting : serving_settings()) {
    if (has_word(kBorrowed, setting.name)) all.push_back(&setting);
  }
  return all;
}

Options options_of(const Scenario& scenario) {
  const auto& borrowed = scenario.options<EngineOptions>();
  Options options = scenario.options<Options>();
  options.most_requests = borrowed.max_requests.value_or(options.most_requests);
  options.prompt_step = borrowed.batch_tokens.value_or(options.prompt_step);
  options.draft_tokens = borrowed.draft_tokens.value_or(options.draft_tokens);
  if (options.draft_tokens > 0) options.draft = borrowed.draft_model;
  return options;
}

}  // namespace kvcalc::mlx
