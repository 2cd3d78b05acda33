// The settings that only vLLM has.
#pragma once

#include <optional>

#include "base/checked.hpp"

namespace kvcalc::vllm {

struct OwnOptions {
  std::optional<Count> pool_blocks;
  std::optional<bool> extensible;
  std::optional<bool> charges_graphs;
  std::optional<bool> hosts_tables;
  bool chunks_prompts = true;
  bool packs_latent = false;
  bool profiles_encoders = true;

  // Inputs that no request may bring.
  bool without_images = false;
  bool without_video = false;
  bool without_audio = false;
};

}  // namespace kvcalc::vllm
