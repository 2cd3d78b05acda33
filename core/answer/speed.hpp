// How fast a deployment serves the scenario's load.
#pragma once

#include <optional>

#include "speed/estimate.hpp"
#include "traffic/demand.hpp"

namespace kvcalc {

struct Speed {
  speed::Pace pace;
  speed::Estimate estimate;
};

// Whether anything that each token reads lies in system memory.
inline bool runs_from_host(const Plan& plan) { return plan.offloaded.total() > plan.offloaded.other; }

// The lengths that the settings give, or else the typical or full length that memory is sized for.
Result<traffic::Demand> demand_of(const Scenario& scenario, Count context);

speed::Lengths lengths_of(const Deployment& deployment, const Plan& plan, const traffic::Demand& demand);

// With the scenario's users always in flight. Nothing where the device's speed or the model's tensors are not known.
std::optional<Speed> speed_of(const Deployment& deployment, const Plan& plan, const traffic::Demand& demand);

}  // namespace kvcalc
