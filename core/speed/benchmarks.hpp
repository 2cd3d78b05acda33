// Readers of benchmark tools' output. read_measured_run chooses among them, and checks what they give.
#pragma once

#include <string_view>

#include "speed/measured_run.hpp"

namespace kvcalc::speed {

bool is_serving_result(std::string_view text);
Result<MeasuredRun> read_serving_result(std::string_view text);

bool is_llama_bench(std::string_view text);
Result<MeasuredRun> read_llama_bench(std::string_view text);

// The number that text starts with, after any spaces, quotes and colon; 0 if there is none.
double leading_number(std::string_view text);

}  // namespace kvcalc::speed
