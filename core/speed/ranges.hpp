// How far an estimate may be off.
#pragma once

#include "speed/estimate.hpp"

namespace kvcalc::speed {

// Lists the estimate's doubts, and sets the ends of its ranges around their values.
void set_ranges(const Pace& pace, Estimate& estimate);

}  // namespace kvcalc::speed
