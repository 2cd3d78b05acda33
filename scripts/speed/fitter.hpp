// Fits the terms to measured runs through the core's own estimate: robust least squares on logarithms, with each
// term drawn towards its prior, so that one which the runs say little about keeps a plausible value.
#pragma once

#include <array>
#include <functional>
#include <string>
#include <vector>

#include "runs.hpp"

namespace kvcalc::speed {

using Pair = std::array<double, 2>;  // of the next token and the first

// In priors.tsv the columns "server" and "local" hold each term's likely value, and 0 where it has no part. The other
// columns are factors, likely 1: a cell there is the standard deviation of the logarithm, and an empty one stays 1.
TermTable prior_terms(std::string_view priors);

class Fitter {
 public:
  // The text and the runs must outlive the fitter.
  Fitter(std::string_view priors, const Runs& runs);

  // Fits the columns that these runs have a part in, and leaves the others as they are in `table`.
  void fit(TermTable& table);

  // After fit(): starts again from the priors, without some runs. It keeps the slopes, which cost most and depend on
  // no measured time.
  [[nodiscard]] TermTable fit_without(const std::function<bool(const Run&)>& left_out) const;

 private:
  struct Cell {
    std::size_t set;
    std::size_t term;
    double pull;  // towards the prior: one over its variance
  };
  struct Slope {
    std::size_t term;
    Pair of_logarithms;
  };
  struct Observation {
    const Run* run;
    double weight;
    std::vector<Slope> slopes;
  };
  // Runs that multiply the same columns.
  struct Group {
    std::string_view sets;
    std::vector<std::size_t> cells;
    std::vector<Observation> observations;
  };
  struct State {
    TermTable table;
    std::vector<Pair> errors;  // of each observation of each group
    double loss = 0;
  };
  using Matrix = std::vector<std::vector<double>>;

  void measure_slopes(const TermTable& table);
  [[nodiscard]] double from_prior(const Cell& cell, const TermTable& table) const;
  [[nodiscard]] State state_at(TermTable table, const std::vector<bool>& used) const;
  [[nodiscard]] Matrix normal_equations(const State& state, const std::vector<bool>& used) const;
  [[nodiscard]] TermTable descend(TermTable start, const std::vector<bool>& used, int steps) const;
  [[nodiscard]] std::vector<bool> all_but(const std::function<bool(const Run&)>& left_out) const;

  TermTable priors_;
  std::vector<Cell> cells_;
  std::vector<Group> groups_;
};

// In the priors' layout, to three digits.
std::string terms_text(std::string_view priors, const TermTable& table);

}  // namespace kvcalc::speed
