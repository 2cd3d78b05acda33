#pragma once

#include "answer/log.hpp"
#include "base/json.hpp"

namespace kvcalc {

// A failure's cause and what would start it come first; then the log beside its prediction.
Json report_log(const LogCase& read);

// What was taken from a /metrics page.
std::string describe_metrics(const LogCase& read);

}  // namespace kvcalc
