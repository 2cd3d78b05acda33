// The memory that an engine takes besides stored weights and cache: a few physical terms, each with the range that
// public logs show. docs/engines.md has the evidence for each.
#pragma once

#include <optional>

#include "engine/serving/estimate.hpp"
#include "engine/serving/serving.hpp"

namespace kvcalc {

// The largest step that an engine runs.
struct Step {
  Count tokens;
  Bytes logits;                             // for each word of the vocabulary, over all requests; on the last stage
  bool keeps_experts = false;               // the experts' workspace stays allocated
  bool encodes = true;                      // the largest image or sound goes through the encoders first
  std::optional<Count> expert_tokens = {};  // the most that go through the experts together
};

struct Activations {
  Estimate kept;  // between steps
  Estimate peak;  // on top of that

  [[nodiscard]] Estimate total() const { return kept + peak; }
};

Activations activations(const Serving& serving, const Stage& stage, const Step& step);

// NCCL's and the all-reduce kernels' buffers. Those for multicast through an NVLink switch are the largest.
Estimate communication(const Serving& serving, bool multicasts = true);

// What the operating system and the engine's own processes take where the CPU shares the device's memory.
Estimate host_share(const Device& device);

// Fills in a plan's memory and pool from the prediction, the user's overhead and reserve, and any measured pool.
void set_pool(const Serving& serving, const Stage& stage, const Estimate& weights, const Estimate& runtime,
              const Estimate& pool, Plan& plan, Working* working);

}  // namespace kvcalc
