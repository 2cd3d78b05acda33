// What a server's /metrics page says of its pool and its requests.
#pragma once

#include "engine/log/startup_log.hpp"

namespace kvcalc {

inline constexpr std::string_view kRequestsFigure = "Requests served";
inline constexpr std::string_view kBlockTokensFigure = "Tokens of its blocks";  // the pool's, if all layers are alike
inline constexpr std::string_view kPreemptionsFigure = "Pre-emptions";

struct MetricNames {
  std::string_view prompts;  // histograms of lengths
  std::string_view outputs;
  std::string_view preemptions;  // a counter
};

// The samples of one metric: what stands between their braces, and their values.
struct Sample {
  std::string_view labels;
  double value;
};

std::vector<Sample> samples_of(std::string_view text, std::string_view name);

// Adds the model, the mix of lengths and the counts.
Result<> read_metrics(std::string_view text, const MetricNames& names, StartupLog& log);

}  // namespace kvcalc
