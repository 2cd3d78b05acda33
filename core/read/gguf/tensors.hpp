#pragma once

#include <span>

#include "model/weights.hpp"
#include "read/gguf/header.hpp"

namespace kvcalc {

// Whether it is an mmproj file, which holds a model's vision and audio encoders.
bool holds_encoders(const GgufHeader& part);

// Every tensor of a model's files with its role, layer and bytes. Blocks for multi-token prediction are among them.
Result<Weights> gguf_weights(std::span<const GgufHeader> parts);

}  // namespace kvcalc
