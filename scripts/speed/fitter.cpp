#include "fitter.hpp"

#include <algorithm>
#include <cmath>
#include <map>
#include <utility>

#include "base/units.hpp"

namespace kvcalc::speed {
namespace {

// Standard deviations of the logarithm of a kind of engine's own value. Shares of the bandwidth are well known.
constexpr double kValueDeviation = 0.3;
constexpr double kReadDeviation = 0.1;
constexpr std::size_t kReadShares = std::to_underlying(Term::kPackedCacheRead);

// Errors past these count less and less (Cauchy's loss), since public runs hold mistakes and stalls.
constexpr Pair kScales = {0.15, 0.4};

// Runs of one source, model, engine and device share their faults, so n of them count as n to this power.
constexpr double kSeriesPower = 0.5;

constexpr std::size_t kFittedTerms = std::to_underlying(Term::kNextSpread);
constexpr double kNudge = 1e-3;
constexpr int kRounds = 4;
constexpr int kStepsPerRound = 4;
constexpr int kStepsWithout = 10;
constexpr double kFirstDamping = 2;
constexpr double kDampingFactor = 20;

// Gaussian elimination, for a symmetric positive definite matrix with the right-hand side as its last column.
std::vector<double> solve(std::vector<std::vector<double>> matrix) {
  const std::size_t size = matrix.size();
  for (std::size_t pivot = 0; pivot < size; ++pivot) {
    const std::vector<double>& above = matrix[pivot];
    for (std::size_t index = pivot + 1; index < size; ++index) {
      const double factor = above[index] / above[pivot];
      if (factor == 0) continue;
      std::vector<double>& row = matrix[index];
      for (std::size_t column = index; column <= size; ++column) row[column] -= factor * above[column];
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

// The logarithms of the estimates over the measured times; 0 where there is none.
Pair log_errors(const Run& run, const Terms& terms) {
  const Estimate estimate = estimate_run(run, terms);
  return {run.next_token > 0 ? std::log(estimate.next_token.value / run.next_token) : 0,
          run.first_token > 0 ? std::log(estimate.first_token.value / run.first_token) : 0};
}

std::string series_of(const Run& run) { return run.source + run.shape + run.chip + run.work.term_sets; }

bool holds_values(std::string_view set) { return has_word("server local", set); }

}  // namespace

TermTable prior_terms(std::string_view priors) {
  TermTable table = TermTable::parse(priors);
  for (TermTable::Set& set : table.sets) {
    if (!holds_values(set.name)) set.terms.values.fill(1);
  }
  return table;
}

Fitter::Fitter(std::string_view priors, const Runs& runs) : priors_(prior_terms(priors)) {
  std::map<std::string, int> series;
  for (const Run* run : runs) ++series[series_of(*run)];
  for (const Run* run : runs) {
    auto group = std::ranges::find(groups_, run->work.term_sets, &Group::sets);
    if (group == groups_.end()) group = groups_.insert(group, {.sets = run->work.term_sets});
    group->observations.push_back({.run = run, .weight = std::pow(series[series_of(*run)], kSeriesPower - 1)});
  }

  take_until(priors, '\n');
  for (std::size_t term = 0; term < kFittedTerms; ++term) {
    std::string_view cells = take_until(priors, '\n');
    take_until(cells, '\t');
    for (std::size_t set = 0; !cells.empty(); ++set) {
      const double cell = parse_number(take_until(cells, '\t')).value_or(0);
      if (cell == 0) continue;
      const std::string_view name = priors_.sets[set].name;
      bool used = false;
      for (Group& group : groups_) {
        if (!has_word(group.sets, name)) continue;
        group.cells.push_back(cells_.size());
        used = true;
      }
      const double deviation = !holds_values(name) ? cell : term < kReadShares ? kReadDeviation : kValueDeviation;
      if (used) cells_.push_back({set, term, 1 / (deviation * deviation)});
    }
  }
}

void Fitter::measure_slopes(const TermTable& table) {
  for (Group& group : groups_) {
    const Terms terms = table.product(group.sets);
    for (Observation& observation : group.observations) {
      const Pair base = log_errors(*observation.run, terms);
      observation.slopes.clear();
      for (std::size_t term = 0; term < kFittedTerms; ++term) {
        Terms nudged = terms;
        nudged.values[term] *= std::exp(kNudge);
        const Pair moved = log_errors(*observation.run, nudged);
        if (moved == base) continue;
        observation.slopes.push_back({term, {(moved[0] - base[0]) / kNudge, (moved[1] - base[1]) / kNudge}});
      }
    }
  }
}

double Fitter::from_prior(const Cell& cell, const TermTable& table) const {
  return std::log(table.sets[cell.set].terms.values[cell.term] / priors_.sets[cell.set].terms.values[cell.term]);
}

Fitter::State Fitter::state_at(TermTable table, const std::vector<bool>& used) const {
  State state{.table = std::move(table)};
  for (const Group& group : groups_) {
    const Terms terms = state.table.product(group.sets);
    for (const Observation& observation : group.observations) {
      const Pair errors = used[state.errors.size()] ? log_errors(*observation.run, terms) : Pair();
      state.errors.push_back(errors);
      for (const std::size_t which : {0U, 1U}) {
        state.loss += observation.weight * std::log1p(std::pow(errors[which] / kScales[which], 2));
      }
    }
  }
  for (const Cell& cell : cells_) state.loss += cell.pull * std::pow(from_prior(cell, state.table), 2) / 2;
  return state;
}

// Each group is summed by term, and then spread over the cells that multiply those terms.
Fitter::Matrix Fitter::normal_equations(const State& state, const std::vector<bool>& used) const {
  const std::size_t size = cells_.size();
  Matrix normal(size, std::vector<double>(size + 1));
  std::size_t index = 0;
  for (const Group& group : groups_) {
    std::array<std::array<double, kFittedTerms + 1>, kFittedTerms> by_term = {};
    for (const Observation& observation : group.observations) {
      const Pair errors = state.errors[index];
      if (!used[index++]) continue;
      const auto weight = [&](std::size_t which) {
        return 2 * observation.weight / (std::pow(kScales[which], 2) + std::pow(errors[which], 2));
      };
      const Pair weights = {weight(0), weight(1)};
      for (const auto& [row, slopes] : observation.slopes) {
        const Pair pull = {weights[0] * slopes[0], weights[1] * slopes[1]};
        for (const auto& [column, other] : observation.slopes) {
          by_term[row][column] += (pull[0] * other[0]) + (pull[1] * other[1]);
        }
        by_term[row].back() -= (pull[0] * errors[0]) + (pull[1] * errors[1]);
      }
    }
    for (const std::size_t row : group.cells) {
      const auto& sums = by_term[cells_[row].term];
      for (const std::size_t column : group.cells) normal[row][column] += sums[cells_[column].term];
      normal[row][size] += sums.back();
    }
  }
  for (std::size_t cell = 0; cell < size; ++cell) {
    normal[cell][cell] += cells_[cell].pull;
    normal[cell][size] -= cells_[cell].pull * from_prior(cells_[cell], state.table);
  }
  return normal;
}

// Levenberg–Marquardt steps along the slopes that were last measured.
TermTable Fitter::descend(TermTable start, const std::vector<bool>& used, int steps) const {
  State best = state_at(std::move(start), used);
  double damping = kFirstDamping;
  for (int step = 0; step < steps; ++step) {
    Matrix normal = normal_equations(best, used);
    for (std::size_t cell = 0; cell < cells_.size(); ++cell) normal[cell][cell] += damping;
    const std::vector<double> moves = solve(std::move(normal));
    TermTable table = best.table;
    for (std::size_t cell = 0; cell < cells_.size(); ++cell) {
      table.sets[cells_[cell].set].terms.values[cells_[cell].term] *= std::exp(moves[cell]);
    }
    State tried = state_at(std::move(table), used);
    if (tried.loss < best.loss) {
      best = std::move(tried);
      damping = std::max(damping / kDampingFactor, kFirstDamping);
    } else {
      damping *= kDampingFactor;
    }
  }
  return best.table;
}

std::vector<bool> Fitter::all_but(const std::function<bool(const Run&)>& left_out) const {
  std::vector<bool> used;
  for (const Group& group : groups_) {
    for (const Observation& observation : group.observations) used.push_back(!left_out(*observation.run));
  }
  return used;
}

void Fitter::fit(TermTable& table) {
  const std::vector<bool> all = all_but([](const Run&) { return false; });
  for (int round = 0; round < kRounds; ++round) {
    measure_slopes(table);
    table = descend(table, all, kStepsPerRound);
  }
}

TermTable Fitter::fit_without(const std::function<bool(const Run&)>& left_out) const {
  return descend(priors_, all_but(left_out), kStepsWithout);
}

std::string terms_text(std::string_view priors, const TermTable& table) {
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
