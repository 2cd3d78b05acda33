// The type that llama-quantize gives each tensor of a model.
#pragma once

#include <span>
#include <string_view>
#include <vector>

#include "model/weights.hpp"

namespace kvcalc {

// As llama-quantize names them, in lower case, the largest first.
std::span<const std::string_view> gguf_mix_names();

// The bytes of each tensor, in order. The IQ mixes are made with an importance matrix, as published ones are.
std::vector<Bytes> in_gguf_mix(const Weights& weights, std::string_view name);

}  // namespace kvcalc
