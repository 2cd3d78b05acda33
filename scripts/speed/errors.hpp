// How far estimates are off, and the spreads that make their ranges hold.
#pragma once

#include <string>
#include <vector>

#include "fitter.hpp"

namespace kvcalc::speed {

// A run, with terms to estimate it by.
struct Trial {
  const Run* run;
  Terms terms;
};

using Trials = std::vector<Trial>;

// The same, with each run's spreads taken from the table.
Trials with_spreads(Trials trials, const TermTable& table);

// Sets the spreads of one kind of engine and of its kinds of device, from runs that their trials' terms never saw.
void fit_spreads(const Trials& unseen, std::string_view kind, TermTable& table);

inline constexpr std::string_view kErrorColumns =
    "next token: runs\tmedian %\t90th percentile %\tin range %\thigh / low\t"
    "first token: runs\tmedian %\t90th percentile %\tin range %\thigh / low";

std::string error_cells(const Trials& trials);

}  // namespace kvcalc::speed
