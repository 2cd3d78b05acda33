#pragma once

#include <optional>
#include <span>
#include <string>
#include <vector>

#include "base/checked.hpp"

namespace kvcalc {

struct Setting;

// The settings of llama.cpp.
struct LlamaCppOptions {
  std::optional<Count> total_context;  // of all slots together; 0: the model's own; unset: what the requests need
  std::optional<Count> slots;          // unset: one for each request
  bool unified = false;                // the slots share one pool of cells
  Count ubatch = 512;
  bool flash_attention = true;
  bool full_windows = false;

  std::optional<Count> gpu_layers;  // unset: all
  Count cpu_expert_layers = 0;
  bool cache_on_device = true;
  std::vector<double> shares = {};  // of the layers, by device; empty: equal
  std::string file;
};

std::span<const Setting> llamacpp_settings();

}  // namespace kvcalc
