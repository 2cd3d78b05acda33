// --override-tensor, where it does what --cpu-moe or --n-cpu-moe does.
#pragma once

#include <optional>
#include <string_view>

#include "base/checked.hpp"

namespace kvcalc::llamacpp {

struct ExpertOverride {
  Count layers;  // from the first
  bool is_every_layer;
};

// Nothing unless PATTERN=CPU moves all the routed experts of the first layers, and no other tensor.
std::optional<ExpertOverride> read_expert_override(std::string_view value);

}  // namespace kvcalc::llamacpp
