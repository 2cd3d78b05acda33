// One benchmark result of the user's own, to which the speed model is scaled.
#pragma once

#include <string>
#include <string_view>

#include "base/result.hpp"

namespace kvcalc::speed {

struct MeasuredRun {
  double users = 1;  // in flight
  double prompt = 0;
  double output = 0;
  double cached = 0;       // of the prompt's tokens, those that were not timed
  double depth = -1;       // the context that decoding began at; negative: the prompt's
  double first_token = 0;  // mean seconds; 0 where it was not measured
  double next_token = 0;
};

// Whether text is meant as the output of `vllm bench serve`, SGLang's `bench_serving` or `llama-bench`.
bool is_benchmark_result(std::string_view text);

// Such output, as printed or saved; or what measured_run_text wrote.
Result<MeasuredRun> read_measured_run(std::string_view text);

// The short form, for the `measured-speed` setting: "users=8 prompt=1024 output=256 ttft=210 tpot=12.5", in ms.
std::string measured_run_text(const MeasuredRun& run);

}  // namespace kvcalc::speed
