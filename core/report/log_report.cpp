#include "report/log_report.hpp"
#include "engine/log/metrics.hpp"
#include "report/failure_words.hpp"
#include "report/launch.hpp"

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
constexpr double kOtherWeights = 0.25;  // past this, the log's pool is not offered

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

double weights_error(const LogComparison& comparison) {
  const LogLine* line = find_line(comparison, figure::kWeights);
  return line == nullptr ? 0 : std::abs(line->error(line->predicted).value_or(0));
}

// A pool below zero is the amount by which the rest is too large.
std::string format_predicted(const LogLine& line) {
  return line.predicted < 0 && line.actual.value >= 0 ? "none" : format_figure(line.actual.unit, line.predicted);
}

std::string headline(const LogComparison& comparison) {
  const bool is_of_another = weights_error(comparison) > kOtherWeights;
  const LogLine* line = find_line(comparison, is_of_another ? figure::kWeights : figure::kPool);
  if (line == nullptr) line = &comparison.lines.back();
  const std::string_view label = line->actual.label;
  return cat(is_of_another ? "This log is of other weights, " : cat(label, " "),
             format_figure(line->actual.unit, line->actual.value), " in the log",
             line->predicted ? cat(", and ", format_predicted(*line), " predicted") : "");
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
    table.cell(format_predicted(line));
    table.cell(line.predicted < 0 ? "" : format_error(line.error(line.predicted)));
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

// For a button, or to add to the command that was given, which is not repeated.
Settings without_launch(const Settings& adopted) {
  Settings rest;
  for (const auto& [name, text] : adopted.entries()) {
    if (name != "command" && (name != "source" || text.empty())) rest.set(name, text);
  }
  return rest;
}

Settings settings_after(const LogCase& read, const Fix& fix) {
  Settings settings = without_launch(read.adopted);
  if (fix.keeps_pool && read.comparison && !read.diagnosis.is_another_model) settings.merge(read.comparison->measured);
  settings.merge(fix.changes);
  return settings;
}

Report failure_report(const LogCase& read, const Failure& failure) {
  const Question& question = read.question;
  const Engine* engine = question.scenario.engine;
  Report report(describe_cause(failure, engine == nullptr ? "The server" : engine->name),
                describe_way_out(failure, read.diagnosis), "short");
  Json actions = Json::array();
  for (const Fix& fix : read.diagnosis.fixes)
    actions.push(action(fix.label, describe_basis(fix.basis), settings_after(read, fix)));
  if (!read.diagnosis.fixes.empty()) report.add(actions_block("remedies", "What would start it", std::move(actions)));
  bool is_first = true;
  for (const Fix& fix : read.diagnosis.fixes) add_diff(report, question, fix.label, fix.changes, is_first);
  report.add(code_block("error", "In its own words", failure.words));
  if (read.diagnosis.is_another_model) {
    report.note("warning", cat("The cache that the log asks for is not that of ", question.models.front().name,
                               " with these flags. Give the model and the command that it was started with."));
  } else if (read.diagnosis.is_unforeseen && failure.kind != Failure::Kind::kNotMemory) {
    report.note("info", "By the prediction alone it would have started. The log counts for more.");
  }
  return report;
}

Report comparison_report(const LogCase& read, const LogComparison& comparison) {
  const std::string engine = cat(comparison.scenario.engine->name, " ", comparison.engine_version);
  const std::string hardware = comparison.device_known ? cat(" on ", describe_hardware(comparison.scenario)) : "";
  return {cat(headline(comparison), ": ", read.question.models.front().name, hardware, " under ", engine, "."),
          read.log.is_metrics ? "" : cat("At ", comparison.context, " tokens a request.")};
}

void add_comparison(Report& report, const LogCase& read, const LogComparison& comparison, Settings adopted) {
  if (!comparison.lines.empty()) report.add(lines_table(comparison));
  if (weights_error(comparison) > kOtherWeights) adopted.set("kv-pool", "");
  const bool has_pool = !adopted["kv-pool"].empty();
  Json use = action(has_pool ? "Use the measured pool" : "Use the log's settings",
                    has_pool ? cat("It holds ", plural(comparison.plan.requests, "request"), " of this length.") : "",
                    adopted);
  if (read.diagnosis.fixes.empty())
    report.add(actions_block("adopt", "From this log", std::move(Json::array().push(std::move(use)))));
  report.add_folded(steps_block(comparison.working));
  add_notes(report, read.question, comparison);
  for (const std::string& guess : comparison.plan.guesses) report.note("assumed", guess);
}

Json lines_data(const std::vector<LogLine>& compared, std::string& csv) {
  Json lines = Json::array();
  append_csv_row(csv, {"figure", "unit", "actual", "predicted", "from_measured_pool"});
  for (const LogLine& line : compared) {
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
  return lines;
}

Json failure_data(const LogCase& read, const Failure& failure) {
  Json fixes = Json::array();
  for (const Fix& fix : read.diagnosis.fixes) {
    fixes.push(Json::object({{"label", fix.label},
                             {"settings", fix.changes.to_json()},
                             {"basis", name_of(fix.basis)},
                             {"diff", diff_data(read.question, fix.changes)}}));
  }
  return Json::object({{"cause", name_of(failure.kind)}, {"message", failure.words}, {"remedies", std::move(fixes)}});
}

}  // namespace

Json report_log(const LogCase& read) {
  const auto& [log, question, settings, comparison, diagnosis] = read;
  Settings adopted = settings;
  if (comparison && !diagnosis.is_another_model) adopted.merge(comparison->measured);
  Report report = log.failure  ? failure_report(read, *log.failure)
                  : comparison ? comparison_report(read, *comparison)
                               : Report("", "");
  if (comparison) add_comparison(report, read, *comparison, without_launch(adopted));
  if (log.is_metrics) report.note("info", describe_metrics(read));
  std::vector<LogLine> uncompared;
  uncompared.reserve(log.figures.size());
  for (const Figure& figure : log.figures) uncompared.push_back({figure});
  std::string csv;
  const bool has_pool = comparison && !adopted["kv-pool"].empty();
  Json data = Json::object({
      {"model", log.launch.model.empty() ? Json() : Json(log.launch.model)},
      {"sized_model", question.models.empty() ? Json() : Json(question.models.front().name)},
      {"verdict", "short"},
      {"failure", log.failure ? failure_data(read, *log.failure) : Json()},
      {"settings", adopted.to_json()},
      {"context", comparison ? Json(comparison->context) : Json()},
      {"concurrent_requests", log.failure ? Json(0)
                              : has_pool  ? Json(comparison->plan.requests)
                                          : Json()},
      {"lines", lines_data(comparison ? comparison->lines : uncompared, csv)},
  });
  // A log that ends early, or holds too few requests, is no sign that the users fit.
  if (!log.failure)
    data.set("verdict", !has_pool ? "unknown" : comparison->plan.requests < question.scenario.users ? "short" : "fits");
  return finish_answer(question, std::move(data), std::move(report), csv);
}

std::string describe_metrics(const LogCase& read) {
  std::string figures;
  for (const Figure& figure : read.log.figures) {
    append_item(figures, cat(lowercase(figure.label), " ", format_figure(figure.unit, figure.value)));
  }
  const bool has_pool = read.comparison && !read.comparison->measured["kv-pool"].empty();
  const bool has_mix = !read.log.measured["prompt"].empty();
  return cat("From the metrics: ", figures, ". ",
             has_mix ? "The mix of lengths is theirs. " : "They hold no lengths of finished requests. ",
             has_pool ? "So is the pool, for the device and layout now chosen: give those first."
                      : "The pool is predicted, as they do not tell its size for this model.");
}

}  // namespace kvcalc
