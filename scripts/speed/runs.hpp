// The measured runs in runs/, each with the work of the deployment that it was taken on.
#pragma once

#include <string>
#include <string_view>
#include <vector>

#include "speed/estimate.hpp"
#include "speed/measured_run.hpp"

namespace kvcalc::speed {

struct Run {
  std::string source;
  std::string model;
  std::string shape;  // the same for a model's quantisations, tunings and later versions
  std::string device;
  std::string chip;  // the same for a chip's memory sizes
  std::string settings;

  Work work;
  Lengths lengths;
  double users = 1;
  double next_token = 0;  // seconds; 0 where it was not measured
  double first_token = 0;
};

using Runs = std::vector<const Run*>;

Result<std::vector<Run>> read_runs(std::string_view text);

MeasuredRun as_measured(const Run& run);

Estimate estimate_run(const Run& run, const Terms& terms);

}  // namespace kvcalc::speed
