// What a serving engine works out about a model once, so that each plan need not.
#pragma once

#include <string_view>

#include "base/result.hpp"
#include "engine/serving/draft.hpp"
#include "engine/serving/versions.hpp"
#include "size/resolved.hpp"

namespace kvcalc {

// A LoRA adapter's parameters for each unit of its rank, over all layers.
struct AdapterWidths {
  Count whole;  // the side of each matrix that tensor parallelism leaves whole
  Count split;
};

struct ServingFacts {
  int release = 0;
  Count expert_input = 0;  // the hidden size, or the narrower latent that some models' experts work in
  bool has_mxfp4_experts = false;
  Bytes doubled_keys;  // matrices that serve as both K and V, which engines load twice

  Bytes encoders;         // the vision and audio encoders that are loaded
  Bytes copied_encoders;  // the part of those that tensor parallelism leaves whole
  Bytes unused_encoders;  // those that are left out

  bool has_ngram_tables = false;
  Bytes host_tables;  // those of them that stay in system memory

  Draft draft;
  Count lora_slots = 0;
  AdapterWidths dense_adapter;
  AdapterWidths expert_adapter;
  Bytes offload;

  bool compresses_to_fp4 = false;  // as well as to fp8
  bool pages_compressed = false;   // set by an engine that has a rule for this model's compressed attention
};

// What differs between engines before anything is sized.
struct ServingRules {
  Release oldest;               // that has rules here
  bool without_vision = false;  // besides text-only
  bool without_audio = false;
  bool hosts_ngram_tables = false;
  double copied_encoder_share = 0;
};

// Fills Resolved::derived with the ServingFacts. A setting that the engine's row does not list has no effect on them.
Result<Resolved> resolve_serving(const Model& model, const Scenario& scenario, Resolved resolved, ServingRules rules);

bool is_unquantised(const Model& model);

}  // namespace kvcalc
