#include "errors.hpp"

#include <algorithm>
#include <array>
#include <cmath>
#include <map>

#include "speed/calibration.hpp"

namespace kvcalc::speed {
namespace {

struct Measure {
  double Run::* measured;
  Range Estimate::* estimated;
  Term spread;
  double held;  // the share of runs that a range is to hold
};

constexpr std::array<Measure, 2> kMeasures = {{
    {&Run::next_token, &Estimate::next_token, Term::kNextSpread, 0.86},
    {&Run::first_token, &Estimate::first_token, Term::kFirstSpread, 0.82},
}};

// A kind of device keeps its kind of engine's spread as if this many more runs had shown that.
constexpr double kPriorRuns = 10;

// The runs come from a few people, so a kind of device that they agree on is still not taken to be much surer.
constexpr double kLeastFactor = 0.9;

Estimate estimate_of(const Trial& trial) {
  Pace pace(trial.run->work, trial.terms);
  if (trial.correction) pace.correct(*trial.correction);
  return estimate_users(pace, trial.run->lengths, trial.run->users);
}

double quantile(std::vector<double> values, double share) {
  std::ranges::sort(values);
  return values[static_cast<std::size_t>(share * static_cast<double>(values.size() - 1))];
}

// What each run's spread would have to be for its range to reach it. Runs with doubts have wider ones anyway.
std::vector<double> spreads_needed(const Trials& trials, std::string_view set, const Measure& measure) {
  std::vector<double> needed;
  for (const Trial& trial : trials) {
    const Run* run = trial.run;
    if (run->*measure.measured == 0 || !has_word(run->work.term_sets, set)) continue;
    const Estimate estimate = estimate_of(trial);
    if (!estimate.doubts.empty()) continue;
    needed.push_back(std::abs(std::log((estimate.*measure.estimated).value / run->*measure.measured)));
  }
  return needed;
}

std::string cells_of(const Trials& trials, const Measure& measure) {
  std::vector<double> errors;
  std::vector<double> widths;
  double held = 0;
  for (const Trial& trial : trials) {
    const double measured = trial.run->*measure.measured;
    if (measured == 0) continue;
    const Range range = estimate_of(trial).*measure.estimated;
    errors.push_back(std::abs((range.value / measured) - 1));
    widths.push_back(range.high / range.low);
    held += range.low <= measured && measured <= range.high ? 1 : 0;
  }
  if (errors.empty()) return "0\t-\t-\t-\t-";
  const auto runs = static_cast<double>(errors.size());
  return cat(decimal(runs, 0), "\t", decimal(100 * quantile(errors, 0.5), 1), "\t",
             decimal(100 * quantile(errors, 0.9), 0), "\t", decimal(100 * held / runs, 0), "\t",
             decimal(quantile(widths, 0.5), 2));
}

}  // namespace

Trials with_spreads(Trials trials, const TermTable& table) {
  for (auto& [run, terms, correction] : trials) {
    const Terms fitted = table.product(run->work.term_sets);
    for (const Measure& measure : kMeasures) terms[measure.spread] = fitted[measure.spread];
  }
  return trials;
}

Trials calibrated(const Trials& trials) {
  std::map<std::string, Trials> set_ups;
  for (const Trial& trial : trials)
    set_ups[trial.run->source + trial.run->model + trial.run->settings].push_back(trial);
  Trials others;
  for (const auto& [name, same] : set_ups) {
    const Trial& pasted = same[same.size() / 2];
    const Run& run = *pasted.run;
    const std::optional<Correction> correction = calibrate(Pace(run.work, pasted.terms), as_measured(run));
    for (const Trial& trial : same) {
      if (&trial != &pasted) others.push_back({trial.run, trial.terms, correction});
    }
  }
  return others;
}

void fit_spreads(const Trials& unseen, std::string_view kind, TermTable& table) {
  Terms& whole = std::ranges::find(table.sets, kind, &TermTable::Set::name)->terms;
  for (const Measure& measure : kMeasures) {
    whole[measure.spread] = quantile(spreads_needed(unseen, kind, measure), measure.held);
  }
  for (auto& [name, factors] : table.sets) {
    if (!name.starts_with(cat(kind, ":"))) continue;
    double factor = 1;  // the next token's is the first token's prior
    for (const Measure& measure : kMeasures) {
      const std::vector<double> needed = spreads_needed(unseen, name, measure);
      const auto runs = static_cast<double>(needed.size());
      const double own = runs > 0 ? quantile(needed, measure.held) / whole[measure.spread] : 0;
      factor = std::max(((runs * own) + (kPriorRuns * factor)) / (runs + kPriorRuns), kLeastFactor);
      factors[measure.spread] = factor;
    }
  }
}

std::string error_cells(const Trials& trials) {
  return cat(cells_of(trials, kMeasures[0]), "\t", cells_of(trials, kMeasures[1]));
}

}  // namespace kvcalc::speed
