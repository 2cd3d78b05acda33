#include "report/plan_report.hpp"

#include "report/answer.hpp"
#include "report/capacity.hpp"
#include "report/csv.hpp"
#include "report/fit_report.hpp"
#include "size/layout.hpp"

namespace kvcalc {
namespace {

constexpr int kShownInGroup = 6;

std::string_view device_name(const RankedSetup& item) {
  return item.device.id.empty() ? "your device" : item.device.name;
}

std::string describe_precision(const RankedSetup& item) {
  std::string text = item.weight_format.empty() ? "" : cat(item.weight_format, " weights");
  if (item.setup.cache_format->bits() < 16) append_item(text, cat(item.setup.cache_format->name, " cache"));
  return text;
}

Json setups_table(const Question& question, const Fit& fit, const std::vector<RankedSetup>& ranked) {
  const bool priced = !question.scenario.prices.empty();
  Table table("setups", cat(priced ? "Cheapest" : "Smallest", " set-ups for ", plural(question.scenario.users, "user"),
                            " at ", plural(fit.context, "token")));
  table.column("Set-up", false).column("Room for", true, "requests");
  if (priced) table.column("An hour");
  int shown[2] = {};
  bool shows_pipeline = false;
  for (const RankedSetup& item : ranked) {
    if (++shown[item.losses > 0] > kShownInGroup) continue;
    shows_pipeline |= item.setup.layout.pp > 1;
    std::string detail = describe_layout(item.setup.layout);
    if (const std::string precision = describe_precision(item); !precision.empty()) append_item(detail, precision);
    table.row(item.losses > 0 ? "Quantised further: measure the quality" : "At this precision");
    table.cell(cat(item.setup.layout.devices(), " × ", device_name(item)))
        .set("detail", detail)
        .set("apply", item.settings().to_json());
    table.cell(cat(item.setup.plan.requests));
    if (priced) table.cell(item.hourly ? decimal(*item.hourly, 2) : "no price");
  }
  const bool cut = shown[0] > kShownInGroup || shown[1] > kShownInGroup;
  return std::move(table).finish(
      cat("Ranked by ", priced ? "your prices" : "number of devices", "; speed is not compared.",
          shows_pipeline ? " Pipelines (PP) answer more slowly: set pipelines to off to leave them out." : "",
          cut ? cat(" The CSV has all ", count_of(ranked), ".") : ""));
}

// Someone who has chosen no hardware is asking what to get, not why the default device falls short.
Report ranking_report(const Question& question, const Fit& fit, const std::vector<RankedSetup>& ranked) {
  const RankedSetup& first = ranked.front();
  Scenario scenario = fit.deployment.scenario;
  scenario.device = first.device;
  scenario.layout = first.setup.layout;
  const std::string precision = describe_precision(first);
  Report report(cat(plural(scenario.users, "request"), " of ", plural(fit.context, "token"),
                    scenario.users == 1 ? " fits" : " fit", " on ", plural(scenario.layout.devices(), "device"), ": ",
                    fit.deployment.model().name, precision.empty() ? "" : cat(" (", precision, ")"), " on ",
                    describe_hardware(scenario), "."),
                cat("The ", scenario.prices.empty() ? "smallest" : "cheapest",
                    " set-up on the devices compared, by memory alone, with every request at full length."),
                "fits");
  Json actions;
  actions.push(action("Use this set-up", "for its budget and working", first.settings()));
  report.add(actions_block("remedies", "Next", std::move(actions)));
  report.add(setups_table(question, fit, ranked));
  note_estimated_memory(report, first.device);
  note_request_limits(report, fit);
  return report;
}

Report deployment_report(const Question& question, const Fit& fit, const std::vector<RankedSetup>& ranked) {
  Report report = start_fit_report(fit);
  if (!ranked.empty()) {
    report.add(setups_table(question, fit, ranked));
  } else if (fit.deployment.footprint.weights_known) {
    report.note("warning",
                "No layout on the devices compared holds even one such request. Shorten the context, or compare larger "
                "devices.");
  }
  add_fit_details(report, fit);
  return report;
}

}  // namespace

Json report_plan(const Question& question, const Fit& fit, const std::vector<RankedSetup>& ranked) {
  const Scenario& scenario = question.scenario;
  const bool has_hardware = scenario.device_named || scenario.kv_pool || scenario.layout.devices() > 1;
  const bool asks_what_to_get = !has_hardware && !ranked.empty() && fit.verdict == Verdict::kShort;
  Report report = (asks_what_to_get ? ranking_report : deployment_report)(question, fit, ranked);

  Json setups = Json::array();
  std::string csv;
  append_csv_row(csv, {"device", "devices", "tp", "pp", "dp", "replicas", "kv_dtype", "weight_dtype",
                       "concurrent_requests", "hourly_price", "note"});
  const bool assumed = is_assumed(fit.deployment.model(), question.scenario);
  for (const RankedSetup& item : ranked) {
    const Layout& layout = item.setup.layout;
    const std::string_view cache = item.setup.cache_format->name;
    const std::string_view stated =
        question.scenario.weight_format.empty() ? "as stored" : question.scenario.weight_format;
    const std::string_view weights = item.weight_format.empty() ? stated : item.weight_format;
    const std::string_view device = item.device.id.empty() ? "custom" : item.device.id;
    setups.push(Json::object({{"device", device},
                              {"devices", layout.devices()},
                              {"tp", layout.tp},
                              {"pp", layout.pp},
                              {"dp", layout.dp},
                              {"replicas", layout.replicas},
                              {"kv_dtype", cache},
                              {"weight_dtype", weights},
                              {"concurrent_requests", item.setup.plan.requests},
                              {"hourly_price", item.hourly},
                              {"settings", item.settings().to_json()}}));
    std::string note = assumed ? "assumed" : "";
    if (item.device.memory_estimated) append_item(note, "device memory estimated", "; ");
    append_csv_row(csv, {device, digits(layout.devices()), digits(layout.tp), digits(layout.pp), digits(layout.dp),
                         digits(layout.replicas), cache, weights, digits(item.setup.plan.requests),
                         item.hourly ? decimal(*item.hourly, 2) : "", note});
  }
  return finish_answer(question, Json::object({{"setups", std::move(setups)}, {"current", fit_data(fit)}}),
                       std::move(report), csv);
}

}  // namespace kvcalc
