// The traffic settings as the few figures that sizing and a search need, without a replay.
#pragma once

#include <limits>

#include "scenario/traffic_options.hpp"
#include "traffic/summary.hpp"

namespace kvcalc::traffic {

struct Demand {
  bool stated = false;  // false if the settings give no lengths, and every request fills the context
  double mean_prompt = 0;
  double mean_output = 0;
  double mean_resident_tokens = 0;  // held by a running request, averaged over its output
  double rate = 0;                  // requests a second; 0 if neither the settings nor a trace give one
  Count longest;                    // prompt and output together
  Count shared_prefix;              // held once for all requests
  Summary summary;

  // Of the prompts' tokens, with prefix caching on. `cache_tokens` is what running requests leave free. With no
  // rate, no session waits long enough to lose its history.
  [[nodiscard]] double cached_share(double cache_tokens = std::numeric_limits<double>::max()) const;
};

// A prompt or output that is not given is taken from `context`.
Result<Demand> read_demand(const TrafficOptions& options, Count context);

}  // namespace kvcalc::traffic
