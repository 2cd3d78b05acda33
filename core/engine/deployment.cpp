#include "engine/deployment.hpp"

#include <algorithm>

#include "engine/plain.hpp"
#include "size/cache.hpp"

namespace kvcalc {

namespace {

// The operating system's own use of the host's memory: a sixteenth, within these bounds.
constexpr Bytes kLeastSystemUse = Bytes(2'000'000'000);
constexpr Bytes kMostSystemUse = Bytes(4'000'000'000);

Result<Plan> plan_at(const Footprint& footprint, const Scenario& scenario, Count context, Working* working) {
  const Engine* engine = scenario.engine;
  if (engine == nullptr) return plain_plan(footprint, scenario, context, working);
  if (engine->splits_tensors && !scenario.unlike_devices.empty()) {
    return refuse_setting("device", engine->name,
                          " is sized on alike devices only. Name one device, or choose an engine ",
                          "that shares whole layers out.");
  }
  return engine->plan(footprint, scenario, context, working);
}

// One request of full length, and as many typical ones as the rest of the pool holds.
void count_typical_requests(const Plan& typical, Count pools, Plan& plan, Working* working) {
  const auto beside_longest = [&](Bytes pool, Count alone) {
    return std::min((std::max(pool - plan.request, Bytes()) / std::max(typical.request, Bytes(1)) + 1) * pools, alone);
  };
  if (plan.requests_low > Count())
    plan.requests_low =
        beside_longest(plan.pool_low.value_or(plan.pool), typical.requests_low.value_or(typical.requests));
  plan.requests = beside_longest(plan.pool, typical.requests);
  if (working == nullptr) return;
  working->add(cat("One request of full length, and the rest typical at ", working->size(typical.request), " each",
                   plan.shared_tokens > 0 ? cat(" beside the ", plan.shared_tokens, " tokens that all share") : "",
                   " = ", plan.requests));
}

}  // namespace

Result<Plan> plan_of(const Footprint& footprint, const Scenario& scenario, Count context, Working* working) {
  Plan plan = KVCALC_TRY(plan_at(footprint, scenario, context, working));
  const Count own = typical_own_tokens(footprint, scenario, context);
  // An engine that allocates each request's cache whole gains nothing from shorter ones.
  if (own < context && plan.request > Bytes() && !plan.allocated_cache) {
    const Count length = std::min(*scenario.typical, context);
    const Count page = scenario.engine != nullptr ? plan.batching.page_tokens : 1;
    plan.shared_tokens = (length - own) / page * page;
    const Plan typical = KVCALC_TRY(plan_at(footprint, scenario, length - plan.shared_tokens, nullptr));
    plan.typical_request = typical.request;
    if (plan.requests > 0) count_typical_requests(typical, footprint.layout.pools(), plan, working);
  }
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
                                            : plan.cache_of(ceil_div(scenario.users, scenario.layout.pools()));
  const Bytes overflow = device_overflow(scenario, plan);
  return overflow > Bytes() ? overflow + std::max(wanted - plan.pool, Bytes()) : wanted - plan.pool;
}

Bytes device_overflow(const Scenario& scenario, const Plan& plan) {
  return scenario.kv_pool && scenario.device_named ? plan.weights + plan.pool - plan.memory : Bytes();
}

Bytes host_overflow(const Scenario& scenario, const Plan& plan) {
  if (!scenario.host.memory || plan.offloaded.total() == Bytes()) return {};
  const Bytes system = std::clamp(*scenario.host.memory / 16, kLeastSystemUse, kMostSystemUse);
  return plan.offloaded.total() * scenario.layout.replicas + system - *scenario.host.memory;
}

}  // namespace kvcalc
