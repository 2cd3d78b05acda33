// The releases in which SGLang's rules changed. Numbers are its own pull requests.
#pragma once

#include "engine/serving/versions.hpp"

namespace kvcalc::sglang::since {

inline constexpr Release kOldest{0, 4};
inline constexpr Release kReserveFormula{0, 5, 3};  // #10372
inline constexpr Release kStateBuffers{0, 5, 15};
inline constexpr Release kLargerSmallCardBatch{0, 5, 20};  // #37898

}  // namespace kvcalc::sglang::since
