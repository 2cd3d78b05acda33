#pragma once

#include <optional>

#include "speed/measured_run.hpp"
#include "speed/pace.hpp"

namespace kvcalc::speed {

bool beats_the_bound(const Work& work, const MeasuredRun& run);

// The correction with which the pace gives the run's own times at the run's load. Nothing if the run cannot be of this
// deployment: it is faster than the physical bound, or many times off the estimate.
std::optional<Correction> calibrate(Pace pace, const MeasuredRun& run);

}  // namespace kvcalc::speed
