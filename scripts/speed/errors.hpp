// How far estimates are off, and the spreads that make their ranges hold.
#pragma once

#include <optional>
#include <string>
#include <vector>

#include "fitter.hpp"

namespace kvcalc::speed {

// A run, with terms to estimate it by.
struct Trial {
  const Run* run;
  Terms terms;
  std::optional<Correction> correction = {};
};

using Trials = std::vector<Trial>;

// The same, with each run's spreads taken from the table.
Trials with_spreads(Trials trials, const TermTable& table);

// Of each set-up, all runs but its middle one, with the correction that a user would get by pasting that one.
Trials calibrated(const Trials& trials);

// Sets the spreads of one kind of engine and of its kinds of device, from runs that their trials' terms never saw.
void fit_spreads(const Trials& unseen, std::string_view kind, TermTable& table);

inline constexpr std::string_view kErrorColumns =
    "next token: runs\tmedian %\t90th percentile %\tin range %\thigh / low\t"
    "first token: runs\tmedian %\t90th percentile %\tin range %\thigh / low";

std::string error_cells(const Trials& trials);

}  // namespace kvcalc::speed
