#pragma once

#include <optional>
#include <span>
#include <string>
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
  bool copies_encoders = false;
  bool graphs = true;
  std::optional<Count> graph_batch;
  bool overlap = true;

  bool window_pool = true;
  std::optional<double> window_ratio;
  Count state_bits = 0;
  std::optional<double> state_ratio;
  std::optional<Count> state_slots;

  std::optional<Count> draft_tokens;
  std::optional<Count> draft_layers;
  std::string_view draft_method;
  std::string draft_model;  // as it was given: a name, a path or a config

  Count lora_slots = 0;
  std::optional<Count> lora_rank;
  Bytes offload;  // of each device's weights
  std::string overrides;
};

std::span<const Setting> serving_settings();

}  // namespace kvcalc
