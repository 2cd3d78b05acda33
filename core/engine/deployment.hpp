// One model under one scenario: what every answer asks its questions of.
#pragma once

#include "engine/engine.hpp"
#include "engine/plan.hpp"
#include "size/footprint.hpp"
#include "size/working.hpp"

namespace kvcalc {

// By the scenario's engine, or by plain arithmetic. No request fits where a device or the host is overfilled.
Result<Plan> plan_of(const Footprint& footprint, const Scenario& scenario, Count context, Working* working = nullptr);

struct Deployment {
  Scenario scenario;
  ServedWeights weights;
  Footprint footprint;

  [[nodiscard]] const Model& model() const { return *footprint.model; }
  [[nodiscard]] bool pool_known() const { return footprint.weights_known || scenario.kv_pool; }

  [[nodiscard]] Result<Plan> plan(Count context, Working* working = nullptr) const {
    return plan_of(footprint, scenario, context, working);
  }
};

Result<Resolved> resolve(const Model& model, const Scenario& scenario);

// The model must outlive the deployment.
Result<Deployment> deploy(const Model& model, const Scenario& scenario);

// What the fullest device lacks for the scenario's users; 0 or less if they fit.
Bytes shortfall(const Deployment& deployment, const Plan& plan);

// What a stated pool and the weights take beyond a device that was named; 0 or less if they fit.
Bytes device_overflow(const Scenario& scenario, const Plan& plan);

// What system memory lacks; 0 or less if it is enough, or was not stated.
Bytes host_overflow(const Scenario& scenario, const Plan& plan);

}  // namespace kvcalc
