// The time that one request alone takes at the devices' peak memory bandwidth and arithmetic rate. Nothing else is
// charged (no communication, launches or sampling), so no real server is faster.
#pragma once

#include "speed/work.hpp"

namespace kvcalc::speed {

double least_token_seconds(const Work& work, double context);  // without speculative decoding
double least_prompt_seconds(const Work& work, double prompt, double cached = 0);

}  // namespace kvcalc::speed
