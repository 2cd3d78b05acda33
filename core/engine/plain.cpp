#include "engine/plain.hpp"

#include <algorithm>

#include "size/cache.hpp"

namespace kvcalc {
namespace {

Plan plan_stage(const Footprint& footprint, const Stage& stage, const Scenario& scenario, Count context,
                Working* working) {
  const Device& device = scenario.device_of_stage(static_cast<std::size_t>(&stage - footprint.stages.data()));
  Plan plan{
      .memory = device.memory, .weights = stage.weights, .runtime = plain_reserve(scenario, device) + stage.overhead};
  plan.pool = scenario.kv_pool.value_or(plan.memory - plan.weights - plan.runtime);
  plan.request = cache_on_device(footprint, stage, context, working).bytes;
  // A stage whose layers cache nothing sets no limit, so long as its weights fit.
  const Bytes divisor = std::max(plan.request, Bytes(1));
  const Count per_pool = std::max<Count>(plan.pool / divisor, 0);
  plan.requests = per_pool * footprint.layout.pools();
  plan.max_concurrency = plan.pool.real() / divisor.real();
  if (working == nullptr || !(footprint.weights_known || scenario.kv_pool)) return plan;

  if (!scenario.weights && !scenario.kv_pool) {
    const Weights& stored = footprint.model->weights;
    const std::string_view format = !scenario.weight_format.empty() ? scenario.weight_format
                                    : stored.float32                ? "bf16"
                                                                    : std::string_view(stored.format);
    working->add(cat(count_parameters(*footprint.model).total, " parameters as ", format, " = ",
                     working->exact(footprint.weights)));
  }
  working->add(scenario.kv_pool ? cat("The measured pool: ", working->exact(plan.pool))
                                : cat(working->size(plan.memory), " − ", working->size(plan.weights), " of weights − ",
                                      working->size(plan.runtime),
                                      stage.overhead > Bytes() ? " of reserve and overhead = " : " of reserve = ",
                                      working->exact(plan.pool), " free"));
  working->add(cat(
      working->size(std::max(plan.pool, Bytes())), " / ", working->size(plan.request), ", rounded down = ", per_pool,
      footprint.layout.pools() > 1 ? cat(" in each of ", footprint.layout.pools(), " pools = ", plan.requests) : ""));
  return plan;
}

}  // namespace

Bytes plain_reserve(const Scenario& scenario, const Device& device) {
  return scenario.reserve.value_or(std::clamp(device.memory / 20, kGB, kGB * 4) + device.system);
}

Plan plain_plan(const Footprint& footprint, const Scenario& scenario, Count context, Working* working) {
  std::size_t fullest = 0;
  if (footprint.stages.size() > 1) {
    double fewest = 0;
    for (std::size_t index = 0; index < footprint.stages.size(); ++index) {
      const double room = *plan_stage(footprint, footprint.stages[index], scenario, context, nullptr).max_concurrency;
      if (index > 0 && room >= fewest) continue;
      fewest = room;
      fullest = index;
    }
    if (working)
      working->add(
          cat("Stage ", static_cast<int>(fullest) + 1, " of ", footprint.layout.pp, " is the fullest, and decides."));
  }
  Plan plan = plan_stage(footprint, footprint.stages[fullest], scenario, context, working);
  plan.max_concurrency = std::max(*plan.max_concurrency, 0.0);
  plan.kv_tokens = checked::truncate(*plan.max_concurrency * context.real());
  return plan;
}

}  // namespace kvcalc
