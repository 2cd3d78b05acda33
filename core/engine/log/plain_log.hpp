#pragma once

#include <string>
#include <string_view>

namespace kvcalc {

// A log as the engine wrote it: without colour codes, the records of Docker and Kubernetes, or a terminal's wrapping.
std::string plain_log(std::string_view text);

}  // namespace kvcalc
