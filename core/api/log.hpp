#pragma once

#include "answer/log.hpp"
#include "api/module.hpp"

namespace kvcalc {

// A log's flags win over the given settings and command, which fill its gaps.
Result<LogCase> open_log(const Request& request, std::string_view text, Settings given, JsonView models);

}  // namespace kvcalc
