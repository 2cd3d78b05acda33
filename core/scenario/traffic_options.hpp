#pragma once

#include <string>
#include <vector>

#include "base/checked.hpp"

namespace kvcalc {

// The settings of the Traffic view.
struct TrafficOptions {
  std::string workload;  // a preset's id or a trace's summary
  std::string prompt;    // this and the next four are a typed mix
  std::string output;
  Count shared_prefix;
  Count turns = 1;
  double turn_gap = 30;  // seconds
  std::string replayed;  // the figures of a trace's own replay, which a link carries beside its summary
  double rate = 0;       // requests a second; 0 for the trace's own

  std::vector<Count> cache_tokens;
  Bytes cpu_cache;
  Bytes ssd_cache;

  // In a second.
  Bytes cpu_link = kGB * 64;
  Bytes ssd_link = kGB * 14;
  Bytes network_link = kGB * 50;

  double price = 0;

  [[nodiscard]] bool types_a_mix() const {
    return !prompt.empty() || !output.empty() || shared_prefix > 0 || turns > 1;
  }
};

}  // namespace kvcalc
