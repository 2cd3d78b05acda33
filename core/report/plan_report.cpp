#include "report/plan_report.hpp"

#include <algorithm>

#include "report/answer.hpp"
#include "report/capacity.hpp"
#include "report/fit_report.hpp"
#include "report/setups_report.hpp"
#include "report/speed.hpp"

namespace kvcalc {
namespace {

std::string describe_service(const Load& load, Service service) {
  if (!load.asks_for_speed()) return "";
  if (service == Service::kUnknown)
    return "Its speed is not known: choose a listed device, or state bandwidth and tflops.";
  if (!load.targets.any()) return "It keeps up with the rate.";
  return cat("It meets ", describe_targets(load.targets),
             service == Service::kMarginal ? " as estimated, but not at the slow end of the range." : ".");
}

void offer_best(Report& report, const Planning& planning, std::string_view title, std::string_view detail) {
  if (planning.ranking.setups.empty()) return;
  const RankedSetup& best = planning.ranking.setups.front();
  const std::string devices = cat(best.setup.layout.devices(), " × ", best.device.name);
  Json actions;
  actions.push(action(planning.lead || best.device.id.empty() ? "Open this set-up" : cat("Use ", devices), detail,
                      best.changes));
  report.add(actions_block("remedies", title, std::move(actions)));
}

Report start_lead_report(const Planning& planning) {
  const auto& [deployment, plan, served] = *planning.lead;
  const RankedSetup& best = planning.ranking.setups.front();
  const Load& load = planning.load;
  const bool is_one = load.rate > 0 ? load.rate == 1 : load.users == 1;
  const std::string_view verb =
      load.asks_for_speed() ? (is_one ? " needs " : " need ") : (is_one ? " fits on " : " fit on ");
  const bool saves_by_pipeline = std::ranges::any_of(planning.ranking.setups, &RankedSetup::is_second_choice);

  std::string caption = cat(best.costs ? "The cheapest" : "The fewest devices", " among those compared",
                            saves_by_pipeline && !best.is_second_choice ? ", short of a pipeline. " : ". ",
                            best.binds == Binds::kSpeed ? "Speed is the limit, not memory." : "Memory is the limit.");
  if (served.speed) append_item(caption, speed_sentence(served.speed->estimate), " ");
  if (load.targets.any()) append_item(caption, describe_service(load, served.service), " ");
  if (best.costs) append_item(caption, cat("It costs ", describe_costs(*best.costs), "."), " ");
  const std::string engine = describe_engine(deployment);
  Report report(
      cat(describe_load(planning), verb, describe_hardware(deployment.scenario), ": ",
          describe_model(deployment.footprint, deployment.scenario), engine.empty() ? "" : cat(" under ", engine), "."),
      caption, name_of(Verdict::kFits));
  offer_best(report, planning, "Next", "its memory, speed and launch command");
  note_plan(report, deployment, plan);
  if (served.speed) report.note("info", speed_basis(served.speed->pace, served.speed->estimate));
  note_request_limits(report, planning.fit);
  return report;
}

Report start_slow_report(const Planning& planning) {
  const Fit& fit = planning.fit;
  const std::optional<Speed>& speed = planning.served.speed;
  const std::string fault =
      speed ? cat("Too slow for ", describe_load(planning), " at ", describe_targets(planning.load.targets))
            : cat("It cannot keep up with ", describe_load(planning));
  Report report(cat(fault, ": ", describe_scenario(fit.deployment), "."),
                speed ? speed_sentence(speed->estimate) : "The queue would grow without end.",
                name_of(Verdict::kShort));
  offer_best(report, planning, "What would be fast enough", "");
  note_plan(report, fit.deployment, fit.plan);
  if (speed) report.note("info", speed_basis(speed->pace, speed->estimate));
  note_request_limits(report, fit);
  return report;
}

Report start_unmet_report(const Planning& planning) {
  const Deployment& deployment = planning.fit.deployment;
  const RankedSetup& fastest = *std::ranges::min_element(
      planning.ranking.frontier, {}, [](const RankedSetup& item) { return item.estimate->next_token.value; });
  return {cat("No set-up on the devices compared serves ", describe_load(planning), " at ",
              describe_targets(planning.load.targets), ": ", describe_model(deployment.footprint, deployment.scenario),
              "."),
          cat("The fastest below is ", fastest.setup.layout.devices(), " × ", fastest.device.name, ". ",
              speed_sentence(*fastest.estimate), " Ease a target, shorten the prompts, or compare faster devices."),
          name_of(Verdict::kShort)};
}

Report start_own_report(const Question& question, const Planning& planning) {
  if (planning.fit.verdict == Verdict::kShort) {
    Report report = start_fit_report(question, planning.fit);
    if (planning.fit.remedies.empty() && planning.load.asks_for_speed())
      offer_best(report, planning, "What would fit, and be fast enough", "");
    return report;
  }
  std::string more = describe_service(planning.load, planning.served.service);
  if (!question.scenario.device_named)
    append_item(more, "No device is chosen, so this is for a typical one; the set-ups below are on real ones.", " ");
  if (planning.costs) append_item(more, cat("It costs ", describe_costs(*planning.costs), "."), " ");
  return start_fit_report(question, planning.fit, more);
}

Report plan_report(const Question& question, const Planning& planning) {
  if (planning.is_out_of_reach()) {
    Report report = start_unmet_report(planning);
    add_frontier_chart(report, planning);
    return report;
  }
  Report report = planning.lead            ? start_lead_report(planning)
                  : planning.is_too_slow() ? start_slow_report(planning)
                                           : start_own_report(question, planning);
  if (!planning.ranking.setups.empty()) {
    report.add(setups_table(planning));
  } else if (planning.load.targets.any() && !planning.ranking.frontier.empty()) {
    report.note("warning", cat("No set-up on the devices compared reaches ", describe_targets(planning.load.targets),
                               ". Ease a target, shorten the prompts, or compare faster devices."));
  } else if (planning.fit.deployment.footprint.weights_known) {
    report.note(
        "warning",
        "No layout on the devices compared serves even one such request. Shorten the context, or compare larger "
        "devices.");
  }
  add_frontier_chart(report, planning);
  if (!planning.lead) add_fit_details(report, question, planning.fit);
  return report;
}

}  // namespace

Json report_plan(const Question& question, const Planning& planning) {
  Json setups = setups_data(planning, planning.ranking.setups);
  const bool assumed = is_assumed(question.models.front(), question.scenario) || !question.guesses.empty();
  const std::string csv = setups_csv(planning, setups, assumed);
  Json current = fit_data(question, planning.fit);
  current.set("meets_targets", meets_targets_data(planning.load, planning.served.service));
  Json data = Json::object({{"setups", std::move(setups)},
                            {"frontier", setups_data(planning, planning.ranking.frontier)},
                            {"current", std::move(current)}});
  return finish_answer(question, std::move(data), plan_report(question, planning), csv);
}

}  // namespace kvcalc
