#include "report/fit_report.hpp"
#include "report/launch.hpp"

#include <algorithm>

#include "report/answer.hpp"
#include "report/capacity.hpp"
#include "report/csv.hpp"
#include "report/speed.hpp"
#include "size/layout.hpp"

namespace kvcalc {
namespace {

template <typename T>
std::optional<T> only_if(bool known, T value) {
  return known ? std::optional(value) : std::nullopt;
}

void add_longest_context(Table& table, const Fit& fit) {
  const Model& model = fit.deployment.model();
  const Count own = model.longest_context();
  const bool memory_binds = own == 0 || fit.longest_context < own;
  const bool unlimited = fit.longest_context == kLongestContext;
  table.pair("Longest context by memory", unlimited ? "no limit" : plural(fit.longest_context, "token"),
             cat("for ", plural(fit.deployment.scenario.users, "user"),
                 memory_binds && !unlimited ? "; this is the limit" : ""));
  if (own == 0) return;
  std::string detail = memory_binds ? "" : "this is the limit";
  if (model.extended_context > own) append_item(detail, cat(model.extended_context, " with RoPE scaling"), "; ");
  table.pair("Longest context by the model", plural(own, "token"), detail);
}

Json budget_table(const Fit& fit) {
  const Scenario& scenario = fit.deployment.scenario;
  const Footprint& footprint = fit.deployment.footprint;
  const Plan& plan = fit.plan;
  const auto size = [&](Bytes bytes) { return format_size(bytes, scenario.view.units); };
  const std::string_view served = scenario.weights                            ? "as stated"
                                  : !footprint.resolved.weight_format.empty() ? footprint.resolved.weight_format
                                  : footprint.model->weights.float32
                                      ? "float32, served at 16 bits"
                                      : std::string_view(footprint.model->weights.format);
  Table table("budget", "Budget, with every user at full length");
  table.pair("Weights", footprint.weights_known ? size(footprint.weights) : "unknown", served);
  table.pair(cat("Cache for ", plural(scenario.users, "user")), size(fit.cache),
             cat(size(fit.request), " each, ", footprint.key_format->name));
  if (footprint.overhead > Bytes()) table.pair("Overhead", size(footprint.overhead));
  if (!fit.deployment.pool_known()) return std::move(table).finish();

  if (footprint.weights_known) table.pair("Total", size(fit.total), "before any copies between devices");
  if (scenario.layout.devices() > 1 || scenario.engine != nullptr) {
    table.pair("One request on a device", size(plan.request),
               scenario.engine == nullptr ? "" : cat("as ", scenario.engine->name, " stores it"));
  }
  const auto pool = [&](Bytes bytes) { return size(std::max(bytes, Bytes())); };
  const bool has_range = plan.pool_low && plan.pool_high > Bytes();
  table.pair("KV cache pool on each device", plan.pool > Bytes() ? pool(plan.pool) : "none",
             has_range ? cat("likely ", pool(*plan.pool_low), " to ", pool(*plan.pool_high)) : "");
  if (scenario.engine != nullptr && plan.kv_tokens > Count()) {
    table.pair(cat(scenario.engine->name, " will print"), plural(*plan.kv_tokens, "token"),
               plan.max_concurrency ? cat("concurrency ", decimal(*plan.max_concurrency, 2), "×") : "");
  }
  if (footprint.weights_known) {
    table.pair("Fewest devices of this kind", fit.smallest ? cat(fit.smallest->layout.devices()) : "no layout fits",
               fit.smallest ? describe_layout(fit.smallest->layout) : "");
  }
  add_longest_context(table, fit);
  return std::move(table).finish();
}

}  // namespace

Json fit_data(const Question& question, const Fit& fit) {
  const Scenario& scenario = fit.deployment.scenario;
  const Footprint& footprint = fit.deployment.footprint;
  const Plan& plan = fit.plan;
  const bool known = fit.deployment.pool_known();
  const Json launch = launch_data(question);
  Json remedies = Json::array();
  for (const Remedy& remedy : fit.remedies) {
    remedies.push(Json::object({{"label", remedy.label},
                                {"settings", remedy.changes.to_json()},
                                {"diff", diff_data(question, remedy.changes)},
                                {"concurrent_requests", remedy.requests},
                                {"tokens_per_second", remedy.tokens_per_second}}));
  }
  Json per_device = Json::object(
      {{"memory_bytes", plan.memory},
       {"weight_bytes", only_if(footprint.weights_known, plan.weights)},
       {"runtime_bytes", plan.runtime},
       {"kv_pool_bytes", plan.allocated_cache ? plan.allocated_cache : only_if(known, std::max(plan.pool, Bytes()))},
       {"kv_pool_low_bytes", plan.pool_low},
       {"kv_pool_high_bytes", plan.pool_high},
       {"state_bytes", plan.allocated_state},
       {"kv_bytes_per_request", plan.request}});
  return Json::object({
      {"model", fit.deployment.model().name},
      {"engine", scenario.engine != nullptr ? Json(scenario.engine->id) : Json()},
      {"engine_version", only_if(scenario.engine != nullptr, footprint.resolved.version)},
      {"context", fit.context},
      {"users", scenario.users},
      {"devices", scenario.layout.devices()},
      {"verdict", name_of(fit.verdict)},
      {"weight_bytes", only_if(footprint.weights_known, footprint.weights)},
      {"kv_bytes", fit.cache},
      {"overhead_bytes", footprint.overhead},
      {"total_bytes", only_if(footprint.weights_known, fit.total)},
      {"shortfall_bytes", only_if(known, std::max(shortfall(fit.deployment, plan), Bytes()))},
      {"min_devices", fit.pooled_devices},
      {"min_valid_devices", fit.smallest ? Json(fit.smallest->layout.devices()) : Json()},
      {"concurrent_requests", only_if(known, plan.requests)},
      {"max_context", only_if(known, fit.longest_context)},
      {"model_context",
       only_if(fit.deployment.model().longest_context() > 0, fit.deployment.model().longest_context())},
      {"kv_tokens", known ? plan.kv_tokens : std::nullopt},
      {"max_concurrency", known ? plan.max_concurrency : std::nullopt},
      {"per_device", std::move(per_device)},
      {"speed", fit.speed ? speed_data(fit.speed->pace, fit.speed->estimate) : Json()},
      {"remedies", std::move(remedies)},
      {"command", Json(launch["text"])},
      {"launch", Json(launch.view())},
  });
}

void note_request_limits(Report& report, const Fit& fit) {
  const Model& model = fit.deployment.model();
  note_levers(report, fit.deployment.scenario);
  if (const Reach reach = reach_of(model, fit.context); reach.is != Reach::Is::kWithin) {
    report.note(fit.context > model.context.value ? "warning" : "info",
                cat("A request of ", fit.context, " tokens ", reach.is == Reach::Is::kNeedsScaling ? "" : "is ",
                    describe_reach(reach), "."));
  }
}

Report start_fit_report(const Question& question, const Fit& fit, std::string_view more) {
  Report report = start_capacity_report(fit.deployment, fit.plan, fit.context, fit.speed, more);
  add_remedies(report, fit.remedies, fit.deployment.scenario.view.units);
  add_remedy_diffs(report, question, fit);
  note_request_limits(report, fit);
  return report;
}

void add_fit_details(Report& report, const Question& question, const Fit& fit) {
  report.add(budget_table(fit));
  add_launch(report, question, fit);
  report.add_folded(working_block(fit.working, fit.plan, fit.speed));
}

Json report_fit(const Question& question, const Fit& fit) {
  Report report = start_fit_report(question, fit);
  add_fit_details(report, question, fit);
  Json data = fit_data(question, fit);
  const auto field = [&](std::string_view key) { return data[key] ? data[key].dump() : ""; };
  std::string csv;
  append_csv_row(csv, {"model", "context", "users", "devices", "weight_bytes", "kv_bytes", "total_bytes",
                       "concurrent_requests", "min_valid_devices", "max_context", "note"});
  const std::string note = row_note(fit.deployment.model(), question.scenario, fit.context);
  append_csv_row(csv, {fit.deployment.model().name, field("context"), field("users"), field("devices"),
                       field("weight_bytes"), field("kv_bytes"), field("total_bytes"), field("concurrent_requests"),
                       field("min_valid_devices"), field("max_context"), note});
  return finish_answer(question, std::move(data), std::move(report), csv);
}

}  // namespace kvcalc
