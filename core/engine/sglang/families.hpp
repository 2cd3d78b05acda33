// What SGLang does for some models and not for others. All of it is read from its source.
#pragma once

#include "engine/serving/serving.hpp"

namespace kvcalc::sglang {

// Worked out once for a model, and kept in Resolved::derived.
struct Traits {
  bool is_latent = false;
  bool is_sparse_latent = false;  // with an indexer
  bool is_compressed = false;     // DeepSeek-V4's attention
  bool has_state_alone = false;   // its tokens cost nothing, and it gets one context of them unless more are asked for
  bool takes_media = false;
  bool drops_encoders = false;  // text-only is on, and a flag leaves this model's encoders out
  double vision_factor = 1;     // of the default memory share
  double mlp_share = 0;         // of the layers' bytes, those of dense MLPs and shared experts
};

inline const Traits& traits_of(const Serving& serving) { return serving.footprint.resolved.derived.get<Traits>(); }

// In a list of model types, where * stands for anything.
bool is_family(const Serving& serving, std::string_view families);

}  // namespace kvcalc::sglang
