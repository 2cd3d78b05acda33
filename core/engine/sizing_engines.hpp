#pragma once

#include "engine/engines.hpp"

namespace kvcalc {

// The engines less their readers and writers of launch lines and logs, which a module with these alone does not link.
Engines sizing_engines();

}  // namespace kvcalc
