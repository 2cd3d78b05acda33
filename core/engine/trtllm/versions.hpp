// The releases in which TensorRT-LLM's rules changed.
#pragma once

#include "engine/serving/versions.hpp"

namespace kvcalc::trtllm::since {

inline constexpr Release kOldest{0, 16};
inline constexpr Release kPyTorchBackend{1, 0};
inline constexpr Release kPoolsByLayerKind{1, 3};
inline constexpr Release kFlagsForOptions{1, 3};  // for the cache's type, attention DP and chunked prefill
inline constexpr Release kSetFlag{1, 4};          // its pull request 19555; the release is inferred from the date

}  // namespace kvcalc::trtllm::since
