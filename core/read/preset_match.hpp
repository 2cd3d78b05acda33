#pragma once

#include <optional>
#include <string>
#include <string_view>

namespace kvcalc {

struct PresetMatch {
  std::string_view id;
  // False where the name is that of another tuning or quantisation of the preset, which has the same layers.
  bool same_checkpoint = true;
  // What the name says of the weights and the preset does not, in lower case: "awq", "fp8", "q4_k_m", "mlx4", "int4".
  // It is a name for --weight-dtype where kvcalc has that format. Empty if the name says nothing.
  std::string weight_type = {};
};

// The preset that a Hub id, a local path, a GGUF file's name or a served name stands for, where that is clear.
std::optional<PresetMatch> match_preset(std::string_view name);

}  // namespace kvcalc
