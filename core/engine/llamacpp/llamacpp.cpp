#include "engine/llamacpp/llamacpp.hpp"

#include <algorithm>

#include "engine/deployment.hpp"
#include "engine/llamacpp/options.hpp"
#include "scenario/setting.hpp"

namespace kvcalc::llamacpp {

std::vector<const Setting*> settings() { return settings_in(llamacpp_settings()); }

// Unless it is told another, llama.cpp divides the model's own context among its slots.
Count default_context(const Model& model, const Scenario& scenario) {
  const auto& options = scenario.options<LlamaCppOptions>();
  return model.context.value / (options.total_context == 0 && !options.unified ? options.slots.value_or(1) : 1);
}

std::vector<Proposal> propose(const Deployment& deployment, Count context) {
  const auto& options = deployment.scenario.options<LlamaCppOptions>();
  if (!options.total_context) return {};
  Settings changes;
  changes.set("ctx-size", "auto").set("slots", digits(std::max(options.slots.value_or(1), deployment.scenario.users)));
  return {{"Give llama.cpp the context and slots that they need", changes.set("context", digits(context))}};
}

}  // namespace kvcalc::llamacpp
