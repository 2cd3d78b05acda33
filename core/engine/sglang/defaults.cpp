// SGLang's defaults by device memory (srt/arg_groups/memory_hook.py). Its sizes are in MiB.
#include <algorithm>
#include <array>
#include <cmath>

#include "engine/sglang/sglang.hpp"
#include "engine/sglang/versions.hpp"

namespace kvcalc::sglang {
namespace {

struct Tier {
  int under_gib;
  int chunk;
  int graph_batch;
  int wide_graph_batch;  // with four or more devices
};

constexpr auto kTiers = std::to_array<Tier>({
    {20, 2048, 8, 8},
    {35, 2048, 24, 80},
    {60, 4096, 32, 160},
    {160, 8192, 256, 512},
});
constexpr Tier kLargerSmallCard{35, 4096, 48, 160};
constexpr Tier kLargest{0, 16384, 512, 512};

// It cuts 5% for a vision model, and more for an encoder larger than ViT-L: about 4% for SigLIP and Qwen's.
constexpr double kVisionFactor = 0.95 * 0.96;

// SGLang goes by nvidia-smi's total, which is about this much above PyTorch's.
double capacity_mib(const Device& device) { return (device.memory / kMiB).real() + 500; }

Tier tier_of(const Serving& serving) {
  for (const Tier& tier : kTiers) {
    if (capacity_mib(serving.device()) >= tier.under_gib * 1024) continue;
    const bool is_raised =
        tier.under_gib == kLargerSmallCard.under_gib && serving.follows(since::kLargerSmallCardBatch);
    return is_raised ? kLargerSmallCard : tier;
  }
  return kLargest;
}

// Steps of 4 tokens to 32, 16 to 256, 32 to 512, 64 to 1,024, 256 to 4,096, then 512.
double prefill_graphs(double chunk) {
  return 38 + ((std::clamp(chunk, 1024.0, 4096.0) - 1024) / 256) + (std::max(chunk - 4096, 0.0) / 512);
}

double reserved_mib(const Serving& serving) {
  const EngineOptions& options = serving.options();
  const Layout& layout = serving.layout();
  const Tier tier = tier_of(serving);
  const Count width = layout.tp * layout.dp;
  const double chunk = options.batch_tokens.value_or(tier.chunk).real();
  const Count unasked = width < 4 ? tier.graph_batch : tier.wide_graph_batch;
  const double batch =
      options.graph_batch.value_or(std::min(unasked, options.max_requests.value_or(unasked) * layout.dp)).real();

  double reserved = 512 + (1.5 * std::max(chunk, 2048.0)) + (128 * (width * layout.pp).real());
  if (options.graphs) reserved += 2 * batch;
  if (options.graphs && !serving.runs_encoders()) {
    reserved += serving.find_part(CachePart::Holds::kLatent) ? 1536 : 8 * prefill_graphs(chunk);
  }
  if (layout.dp > 1) reserved += batch * layout.dp.real() * (batch > 300 ? 4.5 : 3);
  return capacity_mib(serving.device()) > 60 * 1024 ? std::max(reserved, 10'240.0) : reserved;
}

}  // namespace

Count prefill_chunk(const Serving& serving) {
  return ceil_div(serving.options().batch_tokens.value_or(tier_of(serving).chunk), serving.layout().dp);
}

double static_fraction(const Serving& serving) {
  if (serving.options().memory_share) return *serving.options().memory_share;
  const double fraction = std::round((1 - (reserved_mib(serving) / capacity_mib(serving.device()))) * 1000) / 1000;
  return std::max(fraction, 0.0) * (serving.runs_encoders() ? kVisionFactor : 1);
}

}  // namespace kvcalc::sglang
