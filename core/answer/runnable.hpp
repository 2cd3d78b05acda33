// What can I run: each of some models on the user's own machine, at the best precision that fits.
#pragma once

#include <optional>
#include <span>
#include <vector>

#include "answer/question.hpp"
#include "answer/speed.hpp"
#include "answer/verdict.hpp"

namespace kvcalc {

struct Runnable {
  enum class Tier { kOnDevice, kOffloaded, kCoarse };

  const Model* model;
  ParameterCounts parameters;
  Settings changes;                // what choosing it sets, besides the model
  std::string step_needed;         // a free change that it rests on, such as a higher wired limit
  std::string_view weight_format;  // empty for as stored
  const CacheFormat* cache_format;
  Bytes weights;
  Offloaded offloaded;
  std::optional<speed::Estimate> estimate;
  Count longest_context;  // in this placement, and no more than the model's own
  Tier tier;
  Reach reach;
  bool is_assumed;
};

struct RunnableList {
  Scenario scenario;  // with the engine that the list rests on
  Count context;
  std::vector<Runnable> runs;  // in the order of `rank-by`

  // The others, by what rules each out.
  Count too_large = 0;
  Count too_slow = 0;
  Count too_short = 0;  // in context
  Count refused = 0;    // by the engine or the layout
};

// The models must outlive the list.
Result<RunnableList> list_runnable(const Question& question, std::span<const Model> models);

}  // namespace kvcalc
