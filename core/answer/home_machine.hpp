// Where no engine is named, a machine at home is answered by the engine that can use its system memory.
#pragma once

#include "engine/engines.hpp"
#include "scenario/scenario.hpp"

namespace kvcalc {

// Its RAM is stated, its cards differ, or it has one card with no fast link to others.
bool is_home_machine(const Scenario& scenario);

const Engine* offloading_engine(Engines known);  // null in a module that has no engines

// System memory is read so slowly that finer weights are not put there.
inline constexpr double kOffloadBelowBits = 5.2;

}  // namespace kvcalc
