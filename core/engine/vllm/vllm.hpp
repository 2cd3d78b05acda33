#pragma once

#include "engine/launch/dialect.hpp"
#include "engine/log/startup_log.hpp"
#include "engine/serving/serving.hpp"
#include "engine/vllm/options.hpp"
#include "engine/vllm/row.hpp"
#include "engine/vllm/versions.hpp"

namespace kvcalc::vllm {

// The engine's flags, with its defaults for this device.
struct Flags {
  double utilization;
  bool is_extensible;  // the pool is sized after warm-up
  bool charges_graphs;
  Count batch_tokens;
  Count sequences;

  // What it would take unasked. A command names any that differs.
  Count default_batch_tokens;
  Count default_sequences;
};

inline const OwnOptions& own_options(const Serving& serving) { return serving.scenario.options<OwnOptions>(); }

Flags resolve_flags(const Serving& serving);

// With graphs, every sequence that may be scheduled needs a block for its state.
bool needs_block_per_sequence(const Serving& serving);

inline bool shares_cache(const Model& model) { return model.family.starts_with("deepseek_v41"); }

bool prefers_fp8_on_blackwell(const Model& model, const ServingFacts& facts);

bool has_mamba2(const Serving& serving);

// Refuses what this release of vLLM would, beyond what every serving engine does.
Result<> check(const Serving& serving);

}  // namespace kvcalc::vllm
