#include "answer/log.hpp"
#include "engine/log/metrics.hpp"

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

// The smallest pool that holds the tokens, for a log that gives no size.
Settings pool_of_tokens(const Question& question, const StartupLog& log) {
  constexpr double kTolerance = 0.01;
  const auto is_cached = [](const LayerKind& kind) { return !kind.parts.empty(); };
  const bool is_uniform = std::ranges::count_if(question.models.front().architecture.kinds, is_cached) == 1;
  const auto tokens = std::ranges::find_if(log.figures, [&](const Figure& each) {
    return each.label == figure::kTokens || (each.label == kBlockTokensFigure && is_uniform);
  });
  if (tokens == log.figures.end() || tokens->value < 1) return log.measured;
  const auto with_pool = [&](Count mebibytes) {
    return Settings(log.measured).set("kv-pool", cat(digits(mebibytes), "MiB"));
  };
  const auto held = [&](Count mebibytes) {
    Working unshown;
    const Result<Plan> plan = plan_with(question, with_pool(mebibytes), unshown);
    return plan ? plan->kv_tokens.value_or(0).real() : 0;
  };
  Count low = 0;
  Count high = Count(1 << 20);  // a TiB
  while (high - low > 1) {
    const Count middle = (low + high) / 2;
    (held(middle) < tokens->value ? low : high) = middle;
  }
  return std::abs((held(high) / tokens->value) - 1) <= kTolerance ? with_pool(high) : log.measured;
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
  const bool states_pool = !log.measured["kv-pool"].empty();
  comparison.measured = states_pool ? KVCALC_TRY(pool_of_fullest_stage(question, log)) : pool_of_tokens(question, log);
  const bool has_pool = !comparison.measured["kv-pool"].empty();
  Result<Plan> from_scratch = predicted.plan(comparison.context, &comparison.working);
  if (!has_pool) comparison.plan = KVCALC_TRY(Result<Plan>(from_scratch));
  // What llama.cpp allocates follows from its flags, whatever the device.
  const bool is_predicted =
      from_scratch && (from_scratch->allocated_cache || (comparison.device_known && predicted.pool_known()));
  if (has_pool) {
    Working unshown{.units = comparison.working.units};
    if (!is_predicted) comparison.working.steps.clear();
    comparison.plan = KVCALC_TRY(plan_with(question, comparison.measured, is_predicted ? unshown : comparison.working));
  }

  for (const Figure& actual : log.figures) {
    LogLine& line = comparison.lines.emplace_back(actual);
    if (is_predicted) line.predicted = value_of(*from_scratch, actual.label);
    if (states_pool && actual.unit != Figure::Unit::kBytes) line.from_pool = value_of(comparison.plan, actual.label);
  }
  return comparison;
}

}  // namespace kvcalc
