#include "answer/log.hpp"

#include <algorithm>
#include <cmath>

#include "engine/deployment.hpp"
#include "engine/serving/serving.hpp"

namespace kvcalc {
namespace {

std::optional<double> value_of(const Plan& plan, std::string_view label) {
  const auto figure = std::ranges::find(plan.figures, label, &Figure::label);
  return figure == plan.figures.end() ? std::nullopt : std::optional(figure->value);
}

Result<Plan> plan_with(const Question& question, const Settings& measured, Working& working) {
  Settings settings = question.settings;
  settings.merge(measured);
  const Deployment deployment = KVCALC_TRY(deploy(question.models.front(), KVCALC_TRY(read_scenario(settings))));
  return deployment.plan(question.context(), &working);
}

// A pipeline prints its first stage's pool, but its fullest stage's tokens.
Result<Settings> pool_of_fullest_stage(const Question& question, const StartupLog& log) {
  const auto tokens = std::ranges::find(log.figures, figure::kTokens, &Figure::label);
  if (question.scenario.layout.pp == 1 || tokens == log.figures.end()) return log.measured;
  Working unshown;
  const Plan plan = KVCALC_TRY(plan_with(question, log.measured, unshown));
  if (tokens->value <= 0 || plan.kv_tokens.value_or(0).real() <= tokens->value) return log.measured;
  const Bytes pool = scaled(plan.pool, tokens->value / plan.kv_tokens->real());
  return Settings(log.measured).set("kv-pool", cat(digits(ceil_div(pool.count(), kMiB.count())), "MiB"));
}

}  // namespace

std::optional<double> LogLine::error(std::optional<double> prediction) const {
  if (!prediction || actual.value == 0) return std::nullopt;
  return (*prediction - actual.value) / std::abs(actual.value);
}

Result<LogComparison> compare_log(const Question& question, const StartupLog& log) {
  const Model& model = question.models.front();
  const Deployment predicted = KVCALC_TRY(deploy(model, question.scenario));
  LogComparison comparison{
      .scenario = predicted.scenario,
      .engine_version = predicted.footprint.resolved.version,
      .context = question.context(),
      .working = {.units = question.scenario.view.units},
      .device_known = !question.settings["device"].empty() || !question.settings["memory"].empty(),
  };

  // An engine may have no rule for the device, and still have one for what its pool holds.
  const bool has_pool = !log.measured.entries().empty();
  Result<Plan> from_scratch = predicted.plan(comparison.context, &comparison.working);
  if (!has_pool) comparison.plan = KVCALC_TRY(Result<Plan>(from_scratch));
  // What llama.cpp allocates follows from its flags, whatever the device.
  const bool is_predicted =
      from_scratch && (from_scratch->allocated_cache || (comparison.device_known && predicted.pool_known()));
  if (has_pool) {
    comparison.measured = KVCALC_TRY(pool_of_fullest_stage(question, log));
    Working unshown{.units = comparison.working.units};
    if (!is_predicted) comparison.working.steps.clear();
    comparison.plan = KVCALC_TRY(plan_with(question, comparison.measured, is_predicted ? unshown : comparison.working));
  }

  for (const Figure& actual : log.figures) {
    LogLine& line = comparison.lines.emplace_back(actual);
    if (is_predicted) line.predicted = value_of(*from_scratch, actual.label);
    if (has_pool && actual.unit != Figure::Unit::kBytes) line.from_pool = value_of(comparison.plan, actual.label);
  }
  return comparison;
}

}  // namespace kvcalc
