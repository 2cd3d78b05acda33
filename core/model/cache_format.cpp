#include "model/cache_format.hpp"

#include <array>

namespace kvcalc {
namespace {

constexpr CacheFormat by_head(std::string_view name, CacheFormat::Packing keys, CacheFormat::Packing values) {
  constexpr int kUsualWidth = 128;
  const int bits =
      (kUsualWidth * (keys.element_bits + values.element_bits)) + (8 * (keys.scale_bytes + values.scale_bytes));
  return {name, 2 * kUsualWidth, bits, 0, keys, values};
}

constexpr auto kFormats = std::to_array<CacheFormat>({
    {"bf16", 1, 16},
    {"fp16", 1, 16},
    {"fp32", 1, 32},
    {"fp8", 1, 8},
    {"int8", 1, 8},
    {"int4", 1, 4},
    {"nvfp4", 16, 16 * 4 + 8},  // an 8-bit scale
    {"mxfp8", 32, 32 * 8 + 8},  // likewise
    // vLLM's: a 32-bit scale for each key and each value.
    by_head("fp8_per_token_head", {8, 4}, {8, 4}),
    by_head("int8_per_token_head", {8, 4}, {8, 4}),
    by_head("int4_per_token_head", {4, 4}, {4, 4}),
    // TurboQuant in vLLM: a 16-bit norm for a key of fewer than 8 bits, and a 16-bit scale and zero point for a value.
    by_head("turboquant_k8v4", {8, 0}, {4, 4}),
    by_head("turboquant_4bit_nc", {4, 2}, {4, 4}),
    by_head("turboquant_k3v4_nc", {3, 2}, {4, 4}),
    by_head("turboquant_3bit_nc", {3, 2}, {3, 4}),
    // ggml's blocks: a 16-bit scale, and in the _1 types a 16-bit minimum.
    {"q8_0", 32, 32 * 8 + 16},
    {"q5_1", 32, 32 * 5 + 32},
    {"q5_0", 32, 32 * 5 + 16},
    {"q4_1", 32, 32 * 4 + 32},
    {"q4_0", 32, 32 * 4 + 16},
    {"iq4_nl", 32, 32 * 4 + 16},
    // MLX: a 16-bit scale and bias for each group of 64.
    {"mlx8", 64, 64 * 8 + 32},
    {"mlx6", 64, 64 * 6 + 32},
    {"mlx5", 64, 64 * 5 + 32},
    {"mlx4", 64, 64 * 4 + 32},
    {"mlx3", 64, 64 * 3 + 32},
    {"mlx2", 64, 64 * 2 + 32},
    // KIVI (Liu et al., 2024): a 16-bit scale and zero point for each group.
    {"kivi4", 32, 32 * 4 + 32, 128},
    {"kivi2", 32, 32 * 2 + 32, 128},
    // KVQuant (Hooper et al., 2024): one element in 100 is also kept as an outlier, a 16-bit value with a 16-bit index.
    {"kvquant4", 100, 100 * 4 + 32},
    {"kvquant3", 100, 100 * 3 + 32},
    {"kvquant2", 100, 100 * 2 + 32},
});

}  // namespace

std::span<const CacheFormat> cache_formats() { return kFormats; }

const CacheFormat* find_cache_format(std::string_view name) {
  for (const CacheFormat& format : kFormats) {
    if (format.name == name) return &format;
  }
  return nullptr;
}

}  // namespace kvcalc
