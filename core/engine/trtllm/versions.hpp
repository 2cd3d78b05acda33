// The releases in which TensorRT-LLM's rules changed.
#pragma once

#include "engine/serving/versions.hpp"

namespace kvcalc::trtllm::since {

inline constexpr Release kOldest{0, 16};
inline constexpr Release kPyTorchBackend{1, 0};
inline constexpr Release kPoolsByLayerKind{1, 3};

}  // namespace kvcalc::trtllm::since
