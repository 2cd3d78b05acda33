#pragma once

#include "engine/plan.hpp"
#include "size/footprint.hpp"
#include "size/working.hpp"

namespace kvcalc {

Bytes plain_reserve(const Scenario& scenario, const Device& device);

// floor((memory − weights − reserve) / one request's cache), on the fullest device.
Plan plain_plan(const Footprint& footprint, const Scenario& scenario, Count context, Working* working);

}  // namespace kvcalc
