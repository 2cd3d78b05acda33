// A model under a scenario's what-ifs, laid out over its devices. It holds no device's memory and no engine's rules.
#pragma once

#include <vector>

#include "base/result.hpp"
#include "model/model.hpp"
#include "scenario/scenario.hpp"
#include "size/resolved.hpp"
#include "size/served_weights.hpp"

namespace kvcalc {

// What each device of one pipeline stage holds.
struct Stage {
  std::vector<Count> layers;  // how many of each kind, indexed like Architecture::kinds
  Bytes weights;
  Bytes overhead;  // its share of the user's own overhead
};

struct Footprint {
  const Model* model;
  Architecture architecture;  // the model's, after kv-heads and window
  Resolved resolved;
  const CacheFormat* key_format;
  const CacheFormat* value_format;
  Eviction eviction;
  Layout layout;
  std::vector<Stage> stages;
  bool is_probe = false;  // only whether the users fit is asked, so an engine may stop at a stage that is short

  // For one whole copy of the model.
  ServedWeights served;  // by layer, for an engine that places layers itself
  Bytes weights;
  Bytes overhead;
  bool weights_known;  // if not, `weights` is 0 and no count of requests may be shown
};

// Refuses an invalid layout, and a what-if that makes no sense for the model.
Result<Footprint> make_footprint(const Model& model, const Scenario& scenario, const Resolved& resolved,
                                 const ServedWeights& weights);

// Whether a middle stage holds just what an earlier middle one does, and so cannot be the first that is fullest.
bool repeats_earlier_stage(const std::vector<Stage>& stages, std::size_t index);

}  // namespace kvcalc
