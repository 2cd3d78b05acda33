#pragma once

#include "engine/launch/dialect.hpp"
#include "engine/log/startup_log.hpp"
#include "engine/serving/serving.hpp"
#include "engine/trtllm/row.hpp"

namespace kvcalc {

namespace trtllm {

inline constexpr Count kDefaultBatchTokens = 8192;

// Its name for a draft method; empty for one that has no rule here.
std::string_view decoding_type(std::string_view method);

}  // namespace trtllm
}  // namespace kvcalc
