// A deployment in the terms that the replay works in.
#pragma once

#include "engine/deployment.hpp"
#include "speed/pace.hpp"
#include "traffic/replay.hpp"

namespace kvcalc::traffic {

// `max_length` is the longest request that it accepts.
Server make_server(const Footprint& footprint, const Plan& plan, Count max_length);

// The pace must outlive the result.
StepSeconds step_seconds_of(const speed::Pace& pace);

}  // namespace kvcalc::traffic
