#pragma once

#include <vector>

#include "engine/llamacpp/server.hpp"

namespace kvcalc::llamacpp {

// The blocks for each device that fill them all to about the same share of their room. The server must have been
// placed.
std::vector<double> suited_shares(const Server& server, const Cells& cells);

}  // namespace kvcalc::llamacpp
