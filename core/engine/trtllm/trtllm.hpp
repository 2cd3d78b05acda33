#pragma once

#include "engine/launch/dialect.hpp"
#include "engine/log/startup_log.hpp"
#include "engine/serving/serving.hpp"
#include "engine/trtllm/row.hpp"

namespace kvcalc {

namespace trtllm {

inline constexpr Count kDefaultBatchTokens = 8192;

}  // namespace trtllm
}  // namespace kvcalc
