#include "engine/deployment.hpp"

#include <algorithm>

#include "engine/plain.hpp"

namespace kvcalc {

Result<Plan> plan_of(const Footprint& footprint, const Scenario& scenario, Count context, Working* working) {
  Plan plan = scenario.engine == nullptr ? plain_plan(footprint, scenario, context, working)
                                         : KVCALC_TRY(scenario.engine->plan(footprint, scenario, context, working));
  if (std::max(device_overflow(scenario, plan), host_overflow(scenario, plan)) > Bytes()) {
    plan.requests = 0;
    plan.requests_low.reset();
    plan.batching.pool = Bytes();
  }
  return plan;
}

Result<Resolved> resolve(const Model& model, const Scenario& scenario) {
  Resolved stated = as_stated(scenario);
  if (scenario.engine == nullptr) return stated;
  if (stated.version.empty()) stated.version = scenario.engine->newest_version;
  return scenario.engine->resolve(model, scenario, std::move(stated));
}

Result<Deployment> deploy(const Model& model, const Scenario& scenario) {
  const Resolved resolved = KVCALC_TRY(resolve(model, scenario));
  Deployment deployment{.scenario = scenario,
                        .weights = serve_weights(model, resolved.weight_format, scenario.weights)};
  deployment.footprint = KVCALC_TRY(make_footprint(model, scenario, resolved, deployment.weights));
  return deployment;
}

Bytes shortfall(const Deployment& deployment, const Plan& plan) {
  const Scenario& scenario = deployment.scenario;
  const Bytes wanted = plan.allocated_cache ? *plan.allocated_cache + plan.allocated_state.value_or(Bytes())
                                            : plan.request * ceil_div(scenario.users, scenario.layout.pools());
  const Bytes overflow = device_overflow(scenario, plan);
  return overflow > Bytes() ? overflow + std::max(wanted - plan.pool, Bytes()) : wanted - plan.pool;
}

Bytes device_overflow(const Scenario& scenario, const Plan& plan) {
  return scenario.kv_pool && scenario.device_named ? plan.weights + plan.pool - plan.memory : Bytes();
}

Bytes host_overflow(const Scenario& scenario, const Plan& plan) {
  return scenario.host.memory ? plan.offloaded.total() * scenario.layout.replicas - *scenario.host.memory : Bytes();
}

}  // namespace kvcalc
