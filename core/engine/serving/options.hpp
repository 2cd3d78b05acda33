#pragma once

#include <optional>
#include <span>
#include <string_view>

#include "base/checked.hpp"

namespace kvcalc {

struct Setting;

// The settings of vLLM, SGLang and TensorRT-LLM. What is unset is the engine's own default.
struct EngineOptions {
  std::optional<double> memory_share;
  std::optional<Count> batch_tokens;
  std::optional<Count> max_requests;  // for one pool
  std::optional<Count> block_size;
  std::optional<Count> pool_tokens;
  std::string_view load_format;  // a weight format; it leaves a quantised checkpoint as it is

  std::optional<bool> expert_parallel;
  bool text_only = false;
  bool graphs = true;
  std::optional<Count> graph_batch;
  bool overlap = true;

  bool window_pool = true;
  std::optional<double> window_ratio;
  Count state_bits = 0;
  std::optional<double> state_ratio;
  std::optional<Count> state_slots;

  Count draft_tokens = 0;
  std::optional<Count> draft_layers;
};

std::span<const Setting> serving_settings();

// What resolve_serving works out once.
struct ServingFacts {
  int release = 0;
  bool has_encoders = false;
  Count expert_input = 0;  // the hidden size, or the narrower latent that some models' experts work in
};

}  // namespace kvcalc
