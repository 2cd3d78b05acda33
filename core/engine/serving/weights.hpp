// A stage's weights as an engine holds them, which is more than the checkpoint's.
#pragma once

#include "engine/serving/estimate.hpp"
#include "engine/serving/serving.hpp"

namespace kvcalc {

// Where engines differ in what they hold while the pool is sized.
struct Loading {
  Count rotary_bytes;               // of each cosine and sine
  bool holds_draft_tables = false;  // a draft's own embedding and head, which it later drops for the model's
};

// With rotary tables, kernels' padding, a draft and LoRA slots; without unused encoders and what is offloaded.
// Stated weights are taken as the model's own as loaded, its prediction layers included.
Estimate loaded_weights(const Serving& serving, const Stage& stage, const Loading& loading);

// What one replica leaves in system memory.
Offloaded offloaded_weights(const Serving& serving);

// The slots' rank: the one asked for, or the engines' default.
Count lora_rank(const Serving& serving);

}  // namespace kvcalc
