#pragma once

#include "engine/launch/dialect.hpp"
#include "engine/log/startup_log.hpp"
#include "engine/serving/serving.hpp"
#include "engine/sglang/row.hpp"

namespace kvcalc::sglang {

Result<> check_launch(const Serving& serving);

}  // namespace kvcalc::sglang
