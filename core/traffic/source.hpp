// Which workload the settings name: a trace, its summary, a public one, or a typed mix.
#pragma once

#include <string>
#include <string_view>
#include <vector>

#include "scenario/traffic_options.hpp"
#include "traffic/summary.hpp"

namespace kvcalc::traffic {

struct Preset {
  std::string_view id;
  std::string_view name;
  std::string_view credit;
  std::string_view summary;
};
std::vector<Preset> presets();

struct Source {
  enum class Kind { kTrace, kSummary, kPreset, kMix };

  Kind kind = Kind::kMix;
  Summary summary;
  const LoadedTrace* loaded = nullptr;  // of a trace
  Preset preset;
};

// A prompt or output that is not given is taken from `context`, or is a usual length if that is 0.
Result<Source> typed_mix(const TrafficOptions& options, Count context);

// `loaded` is used when the settings hold its summary, so the same settings make a link that stands without it.
Result<Source> find_source(const TrafficOptions& options, Count context, const LoadedTrace* loaded);

}  // namespace kvcalc::traffic
