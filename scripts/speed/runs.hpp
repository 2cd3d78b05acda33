// Measured runs, read from tables whose columns are settings and whose measured fields start with "=".
#pragma once

#include <string>
#include <vector>

#include "speed/estimate.hpp"

namespace kvcalc::speed {

struct Run {
  std::string table;
  std::string source;
  std::string model;
  std::string device;
  std::string line;

  Work work;
  Lengths lengths;
  double users = 1;
  double next_token = 0;  // seconds; 0 where it was not measured
  double first_token = 0;
};

std::string read_file(const std::string& path);

// Rows that the core refuses are named on standard error.
std::vector<Run> read_runs(const std::string& path);

}  // namespace kvcalc::speed
