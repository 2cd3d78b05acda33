// What llama.cpp settles about a model before anything is sized.
#pragma once

#include "base/result.hpp"
#include "engine/llamacpp/options.hpp"
#include "engine/llamacpp/row.hpp"
#include "read/gguf/architectures.hpp"
#include "scenario/scenario.hpp"

namespace kvcalc::llamacpp {

struct Build {
  int number;
  bool caches_indexers;
  bool half_precision_mask;  // with flash attention; before, a 32-bit one is cast
  bool logits_by_slot;       // before, logits are reserved for a whole micro-batch
  bool one_latent_type;      // a latent cache is refused different K and V types
};

struct Rules {
  Build build;
  GgufArchitecture known;  // with no names for a model that was itself read by general rules
  bool flash_attention;
};

Result<Rules> rules_for(const Footprint& footprint, const Scenario& scenario);

// The GGUF type in a file's name, in lower case: q4_k_m. Empty if it has none.
std::string type_in_name(std::string_view file);

// The weight format nearest to that type, of those that can be worked out from shapes. Empty if there is no type.
std::string_view format_in_name(std::string_view file);

}  // namespace kvcalc::llamacpp
