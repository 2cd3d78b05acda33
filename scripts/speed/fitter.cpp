#include "fitter.hpp"

#include <array>
#include <cmath>
#include <cstdio>
#include <cstdlib>
#include <map>
#include <utility>

namespace kvcalc::speed {
namespace {

double knob(const char* name, double otherwise) {
  const char* text = std::getenv(name);
  return text ? std::atof(text) : otherwise;
}

// Standard deviations of the logarithm: of a kind of engine's own value, and of a factor on it.
const double kValueDeviation = knob("VD", 0.6);
const double kFactorDeviation = knob("FD", 0.25);

// Errors past these count less and less (Cauchy's loss), since public runs hold mistakes and stalls.
const double kNextScale = knob("NS", 0.15);
const double kFirstScale = knob("FS", 0.4);

// Runs of one source, model, engine and device share their faults, so n of them count as n to this power.
const double kSeriesPower = knob("SP", 0.5);

constexpr double kNudge = 1e-3;
constexpr int kStepsPerRound = 4;
constexpr double kFirstDamping = 1;
constexpr double kDampingFactor = 6;

using Matrix = std::vector<std::vector<double>>;

// Gaussian elimination, for a positive definite matrix with the right-hand side as its last column.
std::vector<double> solve(Matrix matrix) {
  const std::size_t size = matrix.size();
  for (std::size_t pivot = 0; pivot < size; ++pivot) {
    for (std::size_t row = pivot + 1; row < size; ++row) {
      const double factor = matrix[row][pivot] / matrix[pivot][pivot];
      if (factor == 0) continue;
      for (std::size_t column = pivot; column <= size; ++column) matrix[row][column] -= factor * matrix[pivot][column];
    }
  }
  std::vector<double> solution(size);
  for (std::size_t row = size; row-- > 0;) {
    double rest = matrix[row][size];
    for (std::size_t column = row + 1; column < size; ++column) rest -= matrix[row][column] * solution[column];
    solution[row] = rest / matrix[row][row];
  }
  return solution;
}

std::array<double, 2> log_times(const Run& run, const Terms& terms) {
  const Estimate estimate = estimate_users(Pace(run.work, terms), run.lengths, run.users);
  return {std::log(estimate.next_token.value), std::log(estimate.first_token.value)};
}

std::string series_of(const Run& run) { return run.source + run.model + run.device + run.work.term_sets; }

}  // namespace

// A run's next token and first token.
struct Fitter::Observation {
  const Run* run;
  std::array<double, 2> weights;
  std::array<double, 2> errors;
  std::vector<std::pair<std::size_t, std::array<double, 2>>> slopes;  // by cell
};

Estimate estimate_run(const Run& run, const TermTable& table) {
  return estimate_users(Pace(run.work, table.product(run.work.term_sets)), run.lengths, run.users);
}

Fitter::Fitter(std::string_view priors) : text_(priors), priors_(TermTable::parse(priors)) {
  take_until(priors, '\n');
  for (std::size_t term = 0; term < std::to_underlying(Term::kNextSpread); ++term) {
    std::string_view cells = take_until(priors, '\n');
    take_until(cells, '\t');
    for (std::size_t set = 0; !cells.empty(); ++set) {
      const std::string_view cell = take_until(cells, '\t');
      if (cell.empty() || cell == "0") continue;
      const double deviation = has_word("server local", priors_.sets[set].name) ? kValueDeviation : kFactorDeviation;
      cells_.push_back({set, term, 1 / (deviation * deviation)});
    }
  }
}

double Fitter::from_prior(const Cell& cell, const TermTable& table) const {
  return std::log(table.sets[cell.set].terms.values[cell.term] / priors_.sets[cell.set].terms.values[cell.term]);
}

std::vector<Fitter::Observation> Fitter::observe(const Runs& runs, const TermTable& table) const {
  std::map<std::string, int> series;
  for (const Run* run : runs) ++series[series_of(*run)];
  std::vector<Observation> observations;
  for (const Run* run : runs) {
    const Terms terms = table.product(run->work.term_sets);
    const std::array<double, 2> base = log_times(*run, terms);
    std::array<std::array<double, 2>, kTermCount> slopes = {};
    for (std::size_t term = 0; term < std::to_underlying(Term::kNextSpread); ++term) {
      Terms nudged = terms;
      nudged.values[term] *= std::exp(kNudge);
      const std::array<double, 2> moved = log_times(*run, nudged);
      slopes[term] = {(moved[0] - base[0]) / kNudge, (moved[1] - base[1]) / kNudge};
    }
    const double weight = std::pow(series[series_of(*run)], kSeriesPower - 1);
    Observation& observation = observations.emplace_back(
        Observation{.run = run, .weights = {run->next_token > 0 ? weight : 0, run->first_token > 0 ? weight : 0}});
    for (std::size_t index = 0; index < cells_.size(); ++index) {
      const Cell& cell = cells_[index];
      if (slopes[cell.term] != std::array<double, 2>{} && has_word(run->work.term_sets, table.sets[cell.set].name)) {
        observation.slopes.emplace_back(index, slopes[cell.term]);
      }
    }
  }
  return observations;
}

// Also brings each observation's errors up to date.
double Fitter::loss(std::span<Observation> observations, const TermTable& table) const {
  double sum = 0;
  for (Observation& observation : observations) {
    const Run& run = *observation.run;
    const std::array<double, 2> times = log_times(run, table.product(run.work.term_sets));
    observation.errors = {run.next_token > 0 ? times[0] - std::log(run.next_token) : 0,
                          run.first_token > 0 ? times[1] - std::log(run.first_token) : 0};
    sum += observation.weights[0] * std::log1p(std::pow(observation.errors[0] / kNextScale, 2));
    sum += observation.weights[1] * std::log1p(std::pow(observation.errors[1] / kFirstScale, 2));
  }
  for (const Cell& cell : cells_) sum += cell.pull * std::pow(from_prior(cell, table), 2) / 2;
  return sum;
}

// One Levenberg–Marquardt step.
TermTable Fitter::stepped(std::span<const Observation> observations, TermTable table, double damping) const {
  const std::size_t size = cells_.size();
  Matrix normal(size, std::vector<double>(size + 1));
  for (const Observation& observation : observations) {
    for (const auto& [which, scale] : {std::pair(0U, kNextScale), std::pair(1U, kFirstScale)}) {
      const double error = observation.errors[which];
      const double weight = 2 * observation.weights[which] / ((scale * scale) + (error * error));
      if (weight == 0) continue;
      for (const auto& [row, row_slopes] : observation.slopes) {
        const double weighted = weight * row_slopes[which];
        for (const auto& [column, slopes] : observation.slopes) normal[row][column] += weighted * slopes[which];
        normal[row][size] -= weighted * error;
      }
    }
  }
  for (std::size_t index = 0; index < size; ++index) {
    normal[index][index] += cells_[index].pull + damping;
    normal[index][size] -= cells_[index].pull * from_prior(cells_[index], table);
  }
  const std::vector<double> step = solve(std::move(normal));
  for (std::size_t index = 0; index < size; ++index) {
    table.sets[cells_[index].set].terms.values[cells_[index].term] *= std::exp(step[index]);
  }
  return table;
}

// The slopes cost most, so each round takes several steps along the same ones.
TermTable Fitter::fit(const Runs& runs, TermTable start, int rounds) const {
  TermTable best = std::move(start);
  for (int round = 0; round < rounds; ++round) {
    std::vector<Observation> observations = observe(runs, best);
    double least = loss(observations, best);
    double damping = kFirstDamping;
    for (int step = 0; step < kStepsPerRound; ++step) {
      TermTable tried = stepped(observations, best, damping);
      if (const double reached = loss(observations, tried); reached < least) {
        least = reached;
        best = std::move(tried);
      } else {
        least = loss(observations, best);
        damping *= kDampingFactor * kDampingFactor;
      }
    }
  }
  return best;
}

std::string Fitter::text_of(const TermTable& table) const {
  std::string_view priors = text_;
  std::string text = cat(take_until(priors, '\n'), "\n");
  for (std::size_t term = 0; term < kTermCount; ++term) {
    std::string_view cells = take_until(priors, '\n');
    text += take_until(cells, '\t');
    for (std::size_t set = 0; !cells.empty(); ++set) {
      text += '\t';
      if (take_until(cells, '\t').empty()) continue;
      const double value = table.sets[set].terms.values[term];
      text += value == 0 ? "0" : decimal(value, std::max(2 - static_cast<int>(std::floor(std::log10(value))), 0));
    }
    text += '\n';
  }
  return text;
}

}  // namespace kvcalc::speed
