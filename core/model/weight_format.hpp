// "What if it were quantised": the formats that --weight-dtype offers.
#pragma once

#include <span>
#include <string_view>

#include "model/weights.hpp"

namespace kvcalc {

// The commonest first.
std::span<const std::string_view> weight_format_names();

bool is_gguf_mix(std::string_view name);
bool is_mlx_format(std::string_view name);

// Experts that were trained in MXFP4 stay so in every GGUF and MLX conversion, whatever type it is named for.
bool has_mxfp4_experts(const Weights& weights);

// The bytes of each tensor, in order, as a real checkpoint in the named format would store them.
std::vector<Bytes> requantised(const Weights& weights, std::string_view name);

}  // namespace kvcalc
