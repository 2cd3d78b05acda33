#include "engine/llamacpp/tensor_override.hpp"

#include <algorithm>
#include <string>

#include "base/text.hpp"
#include "read/storage/name_regex.hpp"

namespace kvcalc::llamacpp {
namespace {

constexpr std::string_view kToCpu = "=CPU";
constexpr std::string_view kExperts = "ffn_up_exps ffn_down_exps ffn_gate_exps";
constexpr std::string_view kOthers = "attn_q attn_output ffn_up ffn_down ffn_gate_inp ffn_up_shexp ffn_down_shexp";
constexpr Count kLayersTried = 100;  // patterns often stop at two digits, as models with experts do
constexpr int kMostSteps = 5'000'000;

}  // namespace

std::optional<ExpertOverride> read_expert_override(std::string_view value) {
  if (!value.ends_with(kToCpu) || value.contains(',')) return std::nullopt;
  // llama.cpp looks for the pattern anywhere in a tensor's name.
  const std::string pattern = cat(".*(", value.substr(0, value.size() - kToCpu.size()), ")");
  int budget = kMostSteps;
  Count moved;
  for (Count layer = 0; layer < kLayersTried; layer += 1) {
    const auto is_moved = [&](std::string_view tensor) {
      return regex_matches(pattern, cat("blk.", layer, ".", tensor, ".weight"), budget);
    };
    if (std::ranges::any_of(split(kOthers, ' '), is_moved)) return std::nullopt;
    if (moved == layer && std::ranges::all_of(split(kExperts, ' '), is_moved)) {
      moved += 1;
    } else if (std::ranges::any_of(split(kExperts, ' '), is_moved)) {
      return std::nullopt;
    }
  }
  if (budget <= 0 || moved == 0) return std::nullopt;
  return ExpertOverride{moved, moved == kLayersTried};
}

}  // namespace kvcalc::llamacpp
