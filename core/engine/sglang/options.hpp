// The settings that only SGLang has.
#pragma once

#include <optional>
#include <string>
#include <string_view>

#include "engine/serving/serving.hpp"

namespace kvcalc::sglang {

struct OwnOptions {
  std::string attention_backend;  // empty: its own choice
  bool cuts_for_aiter = true;
  bool enables_media = false;
  bool mixes_steps = false;
  std::optional<bool> prefill_graphs;
  std::string_view state_strategy;  // empty: its own choice
  Count draft_branches = 1;
};

inline const OwnOptions& own_options(const Serving& serving) { return serving.scenario.options<OwnOptions>(); }

}  // namespace kvcalc::sglang
