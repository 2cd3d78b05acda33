// DeepSeek-V4 under SGLang. Compressed entries follow the full pool's tokens; each layer's window, and the finer
// compressors' running states, follow the window pool's. Every constant is read from the source.
#include <bit>

#include "engine/sglang/costs.hpp"
#include "engine/sglang/defaults.hpp"
#include "engine/sglang/versions.hpp"

namespace kvcalc::sglang {
namespace {

using Holds = CachePart::Holds;

constexpr Count kLatentEntry = 584;    // 448 at fp8, 64 rotary at 16 bits, 8 of scales
constexpr double kIndexerEntry = 132;  // 128 at fp8, and a scale
constexpr double kFp4IndexerEntry = 68;
constexpr Count kPageAlignment = 576;
constexpr Count kFineStride = 4;
constexpr Count kCoarseStride = 128;
constexpr Count kStateRowBytes = 8;  // of each channel: a value and a score, at float32

double latent_entry(const Serving& serving, Count stride) {
  if (!serving.follows(since::kPaddedCompressedPages)) return kLatentEntry.real();
  const Count entries = std::max<Count>(page_tokens(serving) / stride, 1);
  return round_up(entries * kLatentEntry, kPageAlignment).real() / entries.real();
}

// The tokens that a compressor keeps until it has a whole entry. The finer one looks back over two strides.
Count ring_tokens(const Serving& serving, Count stride) {
  const Count drafted = serving.draft().tokens;
  if (stride < kFineStride)
    return drafted > 0 ? Count(std::int64_t{1} << std::bit_width(static_cast<unsigned>(drafted.value() + 2))) : stride;
  return stride * (stride == kFineStride ? 2 : 1) * (drafted > 0 ? 2 : 1);
}

void add_compressor(const Serving& serving, const CachePart& part, Count layers, Costs& costs) {
  if (part.stride == 1 || (part.holds == Holds::kIndexer && part.stride != kFineStride)) return;
  const Count ring = ring_tokens(serving, part.stride);
  const Count row = part.key_width.value * kStateRowBytes * (part.stride == kFineStride ? 2 : 1) * layers;
  if (part.stride == kFineStride || !serving.follows(since::kCoarseStateByRequest)) {
    const Count page = serving.follows(since::kPaddedCompressedPages) ? page_tokens(serving) : kCoarseStride;
    costs.window += (ring * row).real() / page.real();
  } else {
    costs.fixed += Bytes(round_up((request_limit(serving).value_or(0) + 2) * ring + 1, part.stride) * row);
  }
}

}  // namespace

Costs compressed_costs(const Serving& serving, const Stage& stage, Working* working) {
  Costs costs{.page = page_tokens(serving)};
  for (std::size_t index = 0; index < stage.layers.size(); ++index) {
    const Count layers = stage.layers[index];
    for (const CachePart& part : serving.architecture().kinds[index].parts) {
      if (part.span.value > 0) {
        costs.window += latent_entry(serving, 1) * layers.real();
        costs.span = part.span.value;
        continue;
      }
      const double indexer = part.stride < kFineStride ? kFp4IndexerEntry : kIndexerEntry;
      const double entry = part.holds == Holds::kIndexer ? indexer : latent_entry(serving, part.stride);
      costs.full += entry * layers.real() / part.stride.real();
      add_compressor(serving, part, layers, costs);
    }
  }
  if (serving.draft().tokens > 0) {
    const double with_draft = 1 + (1 / layer_count(stage).real());
    costs.full *= with_draft;
    costs.window *= with_draft;
  }
  if (working != nullptr) {
    const auto size = [&](double bytes) { return working->exact(Bytes(checked::truncate(bytes))); };
    working->add(cat("Compressed entries take ", size(costs.full), " a token; windows and compressors take ",
                     size(costs.window), " a token of the window pool, and ", working->size(costs.fixed), " besides"));
  }
  return costs;
}

}  // namespace kvcalc::sglang
