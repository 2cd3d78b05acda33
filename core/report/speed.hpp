// Speed estimates as data and in words, rounded to suit their ranges.
#pragma once

#include <string>

#include "base/json.hpp"
#include "size/working.hpp"
#include "speed/estimate.hpp"

namespace kvcalc {

Json speed_data(const speed::Pace& pace, const speed::Estimate& estimate);

std::string about(double number);           // two significant digits: 0.047, 8.5, 1,200
std::string about_seconds(double seconds);  // 23 ms, 1.4 s, 3.5 min

std::string tokens_per_second_text(const speed::Estimate& estimate);   // 45 tokens/s, for each user
std::string tokens_per_second_range(const speed::Estimate& estimate);  // 34 to 59
std::string first_token_text(const speed::Estimate& estimate);         // 320 ms
std::string first_token_range(const speed::Estimate& estimate);        // 160 ms to 640 ms

// "About 45 tokens/s for each of 8 users (34 to 59), and 320 ms to the first token (160 ms to 640 ms)."
std::string speed_sentence(const speed::Estimate& estimate);

// The lengths that it assumes, what it rests on, and why its range is wide, in whole sentences.
std::string speed_basis(const speed::Pace& pace, const speed::Estimate& estimate);

void explain_speed(const speed::Pace& pace, const speed::Estimate& estimate, Working& working);

}  // namespace kvcalc
