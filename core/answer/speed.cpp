#include "answer/speed.hpp"

#include <algorithm>

#include "size/cache.hpp"

namespace kvcalc {
namespace {

double pool_tokens(const Deployment& deployment, const Plan& plan, Count length) {
  if (plan.kv_tokens) return plan.kv_tokens->real();
  Bytes request = Bytes(1);
  for (const Stage& stage : deployment.footprint.stages)
    request = std::max(request, cache_on_device(deployment.footprint, stage, length).bytes);
  return plan.pool.real() / request.real() * length.real();
}

}  // namespace

Result<traffic::Demand> demand_of(const Scenario& scenario, Count context) {
  return traffic::read_demand(scenario.traffic, std::min(context, scenario.typical.value_or(context)));
}

speed::Lengths lengths_of(const Deployment& deployment, const Plan& plan, const traffic::Demand& demand) {
  const Scenario& scenario = deployment.scenario;
  if (!demand.stated || !reuses_prefixes(deployment.footprint, scenario))
    return {demand.mean_prompt, demand.mean_output, 0};
  // Histories between turns are kept in what the running requests leave free.
  const double running_tokens = scenario.users.real() * (demand.mean_resident_tokens - plan.shared_tokens.real());
  const double free_tokens =
      (pool_tokens(deployment, plan, demand.longest) * scenario.layout.pools().real()) - running_tokens;
  return {demand.mean_prompt, demand.mean_output,
          demand.cached_share(std::max(free_tokens, plan.shared_tokens.real()))};
}

std::optional<Speed> speed_of(const Deployment& deployment, const Plan& plan, const traffic::Demand& demand) {
  std::optional<speed::Pace> pace = speed::pace_of(deployment, plan);
  if (!pace) return std::nullopt;
  speed::Estimate estimate =
      speed::estimate_users(*pace, lengths_of(deployment, plan, demand), deployment.scenario.users.real());
  return Speed{*std::move(pace), std::move(estimate)};
}

}  // namespace kvcalc
