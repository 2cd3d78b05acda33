#pragma once

#include <optional>
#include <span>
#include <string>
#include <string_view>
#include <vector>

#include "base/checked.hpp"

namespace kvcalc {

struct Setting;

inline constexpr Count kDefaultBatch = 2048;  // -b

// The settings of llama.cpp. Engines that are built on it take some of them.
struct LlamaCppOptions {
  // The vision and audio encoders, which come in an mmproj file.
  enum class Encoders {
    kUnstated,  // loaded if that file was given with the model's
    kOff,
    kIfAny,  // as from a repository: loaded if the model has them
    kOn,
  };

  std::optional<Count> total_context;  // of all slots together; 0: the model's own; unset: what the requests need
  std::optional<Count> slots;          // unset: one for each request
  bool unified = false;                // the slots share one pool of cells
  Count ubatch = 512;
  bool flash_attention = true;
  bool full_windows = false;
  Count least_window;         // cells that a sliding layer keeps for each slot, in an engine that keeps more
  bool widens_values = true;  // without flash attention

  std::optional<Count> gpu_layers;  // unset: all
  Count cpu_expert_layers = 0;
  Count cpu_mlp_layers = 0;
  Bytes expert_cache;  // on the devices, for experts that are in system memory
  bool cache_on_device = true;
  std::vector<double> shares = {};  // of the layers, by device; empty: equal, or to suit unlike devices
  std::string file;

  Encoders encoders = Encoders::kUnstated;
  bool encoders_on_device = true;
  std::string encoders_file;

  std::string_view draft_method;  // empty: that of the draft model, if there is one
  Count draft_tokens = 3;
  bool draft_named = false;
  std::string draft_file;
};

std::span<const Setting> llamacpp_settings();

}  // namespace kvcalc
