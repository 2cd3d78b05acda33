// The part of a Mac's memory that its GPU may use, which its owner can raise.
#pragma once

#include <optional>

#include "engine/engine.hpp"

namespace kvcalc {

// The least that an operating system is left of memory that it shares with the GPU. A judgement, not a measurement.
inline constexpr Bytes kLeftToSystem{std::int64_t{4} << 30};

// Raises it as far as leaves macOS its own. Nothing for another device, or if it is there already. `base` is part of
// it.
std::optional<Proposal> raise_wired_limit(const Scenario& scenario, Settings base);

}  // namespace kvcalc
