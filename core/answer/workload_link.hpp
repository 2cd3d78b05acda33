// A link has no room for a trace, and its summary replays a little differently. So the figures of the trace's own
// replay travel beside it, with a fingerprint of all that they rest on.
#pragma once

#include <string>
#include <string_view>

#include "answer/workload.hpp"

namespace kvcalc {

// Letters, digits and dots.
std::string write_replayed(const Workload& workload);

// In place of the replay and the hit rates. False, with nothing changed, if the text is for other settings or damaged.
bool restore_replayed(Workload& workload, std::string_view text);

}  // namespace kvcalc
