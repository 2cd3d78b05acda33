// What vLLM finds in use when it sizes its pool, and what that leaves (v1/worker/gpu_worker.py,
// extensible_kv_cache.py).
#pragma once

#include "engine/serving/estimate.hpp"
#include "engine/vllm/vllm.hpp"

namespace kvcalc::vllm {

struct Budget {
  Estimate weights;
  Estimate activations;
  Estimate outside_torch;
  Estimate graphs;
  Estimate margin = {};   // what an extensible pool leaves free, the CUDA context included
  Estimate runtime = {};  // those of the last four that vLLM charges
  Estimate pool = {};
};

Budget budget_of(const Serving& serving, const Stage& stage, const Flags& flags);

// What is in use before vLLM first looks.
Bytes taken_before_start(const Device& device);

void describe_budget(const Serving& serving, const Flags& flags, const Budget& budget, Working& working);

}  // namespace kvcalc::vllm
