#include "answer/verdict.hpp"

#include <algorithm>

namespace kvcalc {

Verdict verdict_of(const Deployment& deployment, const Plan& plan) {
  if (!deployment.pool_known()) return Verdict::kUnknown;
  const Count users = deployment.scenario.users;
  return plan.requests < users ? Verdict::kShort : sure_requests(plan) < users ? Verdict::kTight : Verdict::kFits;
}

Lack lack_of(const Deployment& deployment, const Plan& plan) {
  if (verdict_of(deployment, plan) != Verdict::kShort) return Lack::kNothing;
  if (host_overflow(deployment.scenario, plan) > Bytes()) return Lack::kSystemMemory;
  return shortfall(deployment, plan) > Bytes() ? Lack::kDeviceMemory : Lack::kEngineLimit;
}

Reach reach_of(const Model& model, Count context) {
  using enum Reach::Is;
  const Count native = model.native_context > 0 ? model.native_context : model.context.value;
  if (native == 0 || context <= native) return {};
  if (context > model.context.value && context <= model.extended_context) return {kNeedsScaling, native};
  const Count longest = std::max({native, model.context.value, model.extended_context});
  return context <= longest ? Reach{kPastNative, native} : Reach{kPastLongest, longest};
}

bool is_assumed(const Model& model, const Scenario& scenario) {
  return !model.cache_guesses.empty() || (!model.weight_guesses.empty() && !scenario.weights);
}

}  // namespace kvcalc
