#include "answer/planning.hpp"

namespace kvcalc {
namespace {

// What was moved to system memory to suit the user's own device would only slow a larger one down.
Settings changes_for_every_setup(const Fit& fit) {
  // A free change that only saves memory, such as a lower limit on requests, suits the user's own device alone.
  const bool is_held_back = lack_of(fit.deployment, fit.plan) == Lack::kEngineLimit;
  Settings changes = is_held_back ? fit.free_changes() : Settings();
  if (!runs_from_host(fit.plan)) return changes;
  for (const std::string_view name : split(fit.deployment.scenario.engine->host_settings, ' ')) changes.set(name, "");
  return changes;
}

bool asks_what_to_get(const Planning& planning) {
  const Scenario& scenario = planning.fit.deployment.scenario;
  if (scenario.device_named || scenario.kv_pool || scenario.layout.devices() > 1) return false;
  const bool shops = !scenario.prices.empty() || !scenario.compared_devices.empty() || planning.load.asks_for_speed();
  return shops || (planning.fit.verdict == Verdict::kShort && planning.fit.free_changes().entries().empty());
}

Result<Planning::Lead> deploy_lead(const Question& question, const Planning& planning) {
  const Model& model = question.models.front();
  const Scenario scenario = KVCALC_TRY(question.scenario_for(model, planning.ranking.setups.front().changes));
  Planning::Lead lead{.deployment = KVCALC_TRY(deploy(model, scenario))};
  Working unshown{.units = scenario.view.units};  // an engine writes its notes only beside its working
  lead.plan = KVCALC_TRY(lead.deployment.plan(planning.fit.context, &unshown));
  lead.served = planning.load.serve(lead.deployment, lead.plan);
  return lead;
}

// A remedy makes room, which is no help if the result is too slow.
Result<bool> is_too_slow_after(const Question& question, const Planning& planning, const Remedy& remedy) {
  const Model& model = question.models.front();
  const Scenario scenario = KVCALC_TRY(question.scenario_for(model, remedy.changes));
  const Count context = remedy.changes["context"].empty() ? planning.fit.context : scenario.contexts.front();
  const Deployment deployment = KVCALC_TRY(deploy(model, scenario));
  const Load load = context == planning.fit.context ? planning.load : KVCALC_TRY(load_of(question, context));
  const Served served = load.serve(deployment, KVCALC_TRY(deployment.plan(context)));
  return served.service != Service::kUnknown && !served.is_enough();
}

}  // namespace

Result<Planning> make_planning(const Question& question) {
  Planning planning{.fit = KVCALC_TRY(make_memory_fit(question))};
  Fit& fit = planning.fit;
  const Scenario& scenario = question.scenario;
  planning.load = KVCALC_TRY(load_of(question, fit.context));
  planning.served = planning.load.serve(fit.deployment, fit.plan);
  fit.speed = planning.served.speed;
  if (scenario.unlike_devices.empty()) {
    planning.costs = costs_of(scenario, scenario.device, scenario.layout.devices(),
                              fit.speed ? std::optional(fit.speed->estimate) : std::nullopt);
  }
  planning.ranking = KVCALC_TRY(rank_setups(question, fit.context, planning.load, changes_for_every_setup(fit)));
  if (asks_what_to_get(planning) && !planning.ranking.setups.empty())
    planning.lead = KVCALC_TRY(deploy_lead(question, planning));
  if (planning.load.asks_for_speed()) {
    std::erase_if(fit.remedies,
                  [&](const Remedy& remedy) { return is_too_slow_after(question, planning, remedy).value_or(true); });
  }
  return planning;
}

}  // namespace kvcalc
