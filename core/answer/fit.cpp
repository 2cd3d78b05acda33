#include "answer/fit.hpp"

#include "engine/plain.hpp"
#include "size/cache.hpp"

namespace kvcalc {

Result<Fit> make_memory_fit(const Question& question) {
  const Scenario& scenario = question.scenario;
  Fit fit{.deployment = KVCALC_TRY(deploy(question.models.front(), scenario)),
          .context = question.context(),
          .working = {.units = scenario.view.units}};
  const Footprint& footprint = fit.deployment.footprint;
  fit.plan = KVCALC_TRY(fit.deployment.plan(fit.context, &fit.working));
  fit.verdict = verdict_of(fit.deployment, fit.plan);
  fit.request = whole_cache(footprint, fit.context).bytes;
  fit.cache = fit.request * scenario.users;
  fit.total = footprint.weights + fit.cache + footprint.overhead;
  if (!fit.deployment.pool_known()) return fit;

  const Bytes usable =
      scenario.device.memory - (scenario.engine == nullptr ? plain_reserve(scenario, scenario.device) : Bytes());
  if (usable > Bytes() && footprint.weights_known) fit.pooled_devices = ceil_div(fit.total.count(), usable.count());
  fit.smallest = smallest_setup(fit.deployment, fit.context);
  fit.longest_context = longest_context(fit.deployment);
  if (needs_remedy(fit.verdict)) {
    fit.remedies = KVCALC_TRY(find_remedies(question, {}, fit.deployment, fit.context, fit.smallest));
  }
  // A limit that costs nothing to lift is no reason for more devices.
  if (const Settings free = fit.free_changes(); !free.entries().empty()) {
    const Model& model = fit.deployment.model();
    fit.smallest =
        smallest_setup(KVCALC_TRY(deploy(model, KVCALC_TRY(question.scenario_for(model, free)))), fit.context);
  }
  return fit;
}

Result<Fit> make_fit(const Question& question) {
  Fit fit = KVCALC_TRY(make_memory_fit(question));
  fit.speed = speed_of(fit.deployment, fit.plan, KVCALC_TRY(demand_of(question.scenario, fit.context)));
  return fit;
}

}  // namespace kvcalc
