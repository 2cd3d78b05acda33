#include "engine/llamacpp/llamacpp.hpp"

#include "engine/llamacpp/options.hpp"
#include "scenario/setting.hpp"

namespace kvcalc::llamacpp {

std::vector<const Setting*> settings() { return settings_in(llamacpp_settings()); }

// Unless it is told another, llama.cpp divides the model's own context among its slots.
Count default_context(const Model& model, const Scenario& scenario) {
  const auto& options = scenario.options<LlamaCppOptions>();
  return model.context.value / (options.total_context == 0 && !options.unified ? options.slots.value_or(1) : 1);
}

}  // namespace kvcalc::llamacpp
