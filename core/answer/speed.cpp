#include "answer/speed.hpp"

#include <algorithm>

namespace kvcalc {
namespace {

bool has_state(const Architecture& architecture) {
  return std::ranges::any_of(
      architecture.kinds, [](const LayerKind& kind) { return std::ranges::any_of(kind.parts, &CachePart::is_state); });
}

}  // namespace

Result<traffic::Demand> demand_of(const Scenario& scenario, Count context) {
  return traffic::read_demand(scenario.traffic, std::min(context, scenario.typical.value_or(context)));
}

speed::Lengths lengths_of(const Deployment& deployment, const Plan& plan, const traffic::Demand& demand) {
  const Scenario& scenario = deployment.scenario;
  const bool reuses = scenario.eviction.method.empty() &&
                      scenario.prefix_caching.value_or(!has_state(deployment.footprint.architecture));
  // Histories between turns are kept in what the running requests leave free.
  const double pool_tokens = plan.pool.real() / std::max(plan.typical_request.value_or(plan.request).real(), 1.0) *
                             scenario.typical.value_or(demand.longest).real();
  const double cache_tokens =
      std::max((plan.kv_tokens ? plan.kv_tokens->real() : pool_tokens) * scenario.layout.pools().real() -
                   (scenario.users.real() * demand.mean_resident_tokens),
               0.0);
  return {demand.mean_prompt, demand.mean_output, reuses && demand.stated ? demand.cached_share(cache_tokens) : 0};
}

std::optional<Speed> speed_of(const Deployment& deployment, const Plan& plan, const traffic::Demand& demand) {
  std::optional<speed::Pace> pace = speed::pace_of(deployment, plan);
  if (!pace) return std::nullopt;
  speed::Estimate estimate =
      speed::estimate_users(*pace, lengths_of(deployment, plan, demand), deployment.scenario.users.real());
  return Speed{*std::move(pace), std::move(estimate)};
}

}  // namespace kvcalc
