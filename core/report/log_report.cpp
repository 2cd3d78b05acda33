#include "report/log_report.hpp"

#include <algorithm>
#include <cmath>

#include "engine/deployment.hpp"
#include "engine/serving/serving.hpp"
#include "report/answer.hpp"
#include "report/capacity.hpp"
#include "report/csv.hpp"

namespace kvcalc {
namespace {

constexpr double kCountTolerance = 0.02;
constexpr double kWeightTolerance = 0.05;

// Engines print GiB, so the two columns can be read against the log itself.
std::string format_figure(Figure::Unit unit, std::optional<double> value) {
  if (!value) return "";
  if (unit == Figure::Unit::kBytes && *value > 0 && *value < kGiB.real() / 10)
    return cat(decimal(*value / kMiB.real(), 2), " MiB");
  if (unit == Figure::Unit::kBytes) return cat(decimal(*value / kGiB.real(), 2), " GiB");
  return unit == Figure::Unit::kCount ? cat(Count(checked::truncate(*value))) : decimal(*value, 2);
}

std::string format_error(std::optional<double> error) {
  if (!error) return "";
  const std::string size = decimal(std::abs(*error) * 100, 1);
  return cat(size == "0.0" ? "" : *error < 0 ? "−" : "+", size, "%");
}

const LogLine* find_line(const LogComparison& comparison, std::string_view label) {
  const auto line = std::ranges::find(comparison.lines, label, [](const LogLine& each) { return each.actual.label; });
  return line == comparison.lines.end() ? nullptr : &*line;
}

std::string headline(const LogComparison& comparison) {
  const LogLine* line = find_line(comparison, figure::kPool);
  if (line == nullptr) line = &comparison.lines.back();
  const Figure& actual = line->actual;
  const std::string said = cat(actual.label, ": ", format_figure(actual.unit, actual.value), " in the log");
  if (!line->predicted) return cat(said, ".");
  return cat(said, ", and ", format_figure(actual.unit, line->predicted), " predicted.");
}

Json lines_table(const LogComparison& comparison) {
  const auto has_from_pool = [](const LogLine& line) { return line.from_pool.has_value(); };
  const bool shows_from_pool = std::ranges::any_of(comparison.lines, has_from_pool);
  Table table("log", "Predicted beside actual");
  table.column("Figure", false).column("In the log").column("Predicted").column("Difference");
  if (shows_from_pool) table.column("From the log's pool");
  for (const LogLine& line : comparison.lines) {
    const Figure::Unit unit = line.actual.unit;
    table.row().cell(line.actual.label);
    table.cell(format_figure(unit, line.actual.value));
    table.cell(format_figure(unit, line.predicted));
    table.cell(format_error(line.error(line.predicted)));
    if (shows_from_pool) table.cell(format_figure(unit, line.from_pool));
  }
  return std::move(table).finish();
}

void add_notes(Report& report, const Question& question, const LogComparison& comparison) {
  const auto is_off = [&](std::string_view label, auto prediction, double tolerance) {
    const LogLine* line = find_line(comparison, label);
    return line != nullptr && std::abs(line->error(line->*prediction).value_or(0)) > tolerance;
  };
  if (!comparison.device_known && !comparison.plan.allocated_cache) {
    report.note("warning", "The log does not name its device. Set device to predict it.");
  }
  if (is_off(figure::kWeights, &LogLine::predicted, kWeightTolerance)) {
    report.note("warning", cat("The log's weights are not those of ", question.models.front().name,
                               ". Give the config of the checkpoint that was served, or state weights."));
  }
  if (is_off(figure::kTokens, &LogLine::from_pool, kCountTolerance)) {
    report.note("warning",
                "The log's pool does not give the log's tokens. Check that the model, the cache type and the "
                "parallel sizes are the log's own before you use its pool.");
  }
  for (const std::string& note : comparison.plan.notes) report.note("info", note);
}

}  // namespace

Json report_log(const Question& question, const LogComparison& comparison, const Settings& adopted,
                std::string_view named_model) {
  const Scenario& scenario = comparison.scenario;
  const std::string engine = cat(scenario.engine->name, " ", comparison.engine_version);
  Report report(headline(comparison), cat(question.models.front().name, comparison.device_known ? " on " : " under ",
                                          comparison.device_known ? describe_hardware(scenario) : engine, ", at ",
                                          comparison.context, " tokens a request."));
  report.add(lines_table(comparison));
  const bool has_pool = !adopted["kv-pool"].empty();
  Json use = action(has_pool ? "Use the measured pool" : "Use the log's settings",
                    has_pool ? cat("It holds ", plural(comparison.plan.requests, "request"), " of this length.") : "",
                    adopted);
  report.add(actions_block("adopt", "From this log", std::move(Json::array().push(std::move(use)))));
  report.add_folded(steps_block(comparison.working));
  add_notes(report, question, comparison);

  Json lines = Json::array();
  std::string csv;
  append_csv_row(csv, {"figure", "unit", "actual", "predicted", "from_measured_pool"});
  for (const LogLine& line : comparison.lines) {
    const Figure& actual = line.actual;
    const bool is_ratio = actual.unit == Figure::Unit::kRatio;
    const std::string_view unit = is_ratio ? "ratio" : actual.unit == Figure::Unit::kBytes ? "bytes" : "count";
    const auto text = [&](std::optional<double> value) { return value ? decimal(*value, is_ratio ? 3 : 0) : ""; };
    const auto number = [&](std::optional<double> value) {
      return value && !is_ratio ? Json(Count(checked::truncate(*value))) : Json(value);
    };
    append_csv_row(csv, {actual.label, unit, text(actual.value), text(line.predicted), text(line.from_pool)});
    lines.push(Json::object({{"figure", actual.label},
                             {"unit", unit},
                             {"actual", number(actual.value)},
                             {"predicted", number(line.predicted)},
                             {"from_measured_pool", number(line.from_pool)}}));
  }
  Json data = Json::object({
      {"model", named_model.empty() ? Json() : Json(named_model)},
      {"settings", adopted.to_json()},
      {"context", comparison.context},
      {"concurrent_requests", has_pool ? Json(comparison.plan.requests) : Json()},
      {"lines", std::move(lines)},
  });
  return finish_answer(question, std::move(data), std::move(report), csv);
}

}  // namespace kvcalc
