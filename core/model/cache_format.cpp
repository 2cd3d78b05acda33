#include "model/cache_format.hpp"

#include <array>

namespace kvcalc {
namespace {

constexpr auto kFormats = std::to_array<CacheFormat>({
    {"bf16", 1, 16},
    {"fp16", 1, 16},
    {"fp32", 1, 32},
    {"fp8", 1, 8},
    {"int8", 1, 8},
    {"int4", 1, 4},
    {"nvfp4", 16, 16 * 4 + 8},  // an 8-bit scale
    // ggml's blocks: a 16-bit scale, and in the _1 types a 16-bit minimum.
    {"q8_0", 32, 32 * 8 + 16},
    {"q5_1", 32, 32 * 5 + 32},
    {"q5_0", 32, 32 * 5 + 16},
    {"q4_1", 32, 32 * 4 + 32},
    {"q4_0", 32, 32 * 4 + 16},
    {"iq4_nl", 32, 32 * 4 + 16},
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
