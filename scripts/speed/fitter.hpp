// Fits the terms to measured runs through the core's own estimate: robust least squares on logarithms, with each
// term drawn towards its prior, so that one which the runs say little about keeps a plausible value.
#pragma once

#include <span>
#include <string>
#include <vector>

#include "runs.hpp"

namespace kvcalc::speed {

using Runs = std::vector<const Run*>;

Estimate estimate_run(const Run& run, const TermTable& table);

class Fitter {
 public:
  // The cells that the priors fill are those that are fitted. The text must outlive the fitter.
  explicit Fitter(std::string_view priors);

  [[nodiscard]] const TermTable& priors() const { return priors_; }
  [[nodiscard]] TermTable fit(const Runs& runs, TermTable start, int rounds) const;
  [[nodiscard]] std::string text_of(const TermTable& table) const;

 private:
  struct Cell {
    std::size_t set;
    std::size_t term;
    double pull;  // towards the prior: one over its variance
  };
  struct Observation;

  [[nodiscard]] std::vector<Observation> observe(const Runs& runs, const TermTable& table) const;
  [[nodiscard]] double loss(std::span<Observation> observations, const TermTable& table) const;
  [[nodiscard]] TermTable stepped(std::span<const Observation> observations, TermTable table, double damping) const;
  [[nodiscard]] double from_prior(const Cell& cell, const TermTable& table) const;

  std::string_view text_;
  TermTable priors_;
  std::vector<Cell> cells_;
};

}  // namespace kvcalc::speed
