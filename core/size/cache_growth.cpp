#include "size/cache_growth.hpp"

#include "size/cache.hpp"

namespace kvcalc {
namespace {

Bytes one_line_formula(const Footprint& footprint) {
  const Architecture& architecture = footprint.architecture;
  for (const std::size_t index : architecture.layers) {
    const LayerKind& kind = architecture.kinds[index];
    for (const CachePart& part : kind.parts) {
      if (!part.is_attention() || kind.query_heads == 0) continue;
      const bool is_latent = part.holds == CachePart::Holds::kLatent;
      return footprint.key_format->bytes(architecture.depth.value *
                                         (is_latent ? architecture.hidden_size * 2 : part.entry_elements()));
    }
  }
  return {};
}

// Some configs name a window longer than the model's context. It never fills, so its layers grow like any other.
Footprint without_idle_windows(Footprint footprint) {
  const Count context = footprint.model->context.value;
  for (LayerKind& kind : footprint.architecture.kinds) {
    for (CachePart& part : kind.parts) {
      if (!part.is_state() && context > 0 && part.span.value >= context) part.keeps = CachePart::Keeps::kEverything;
    }
  }
  return footprint;
}

}  // namespace

CacheGrowth cache_growth(const Footprint& given) {
  const Footprint footprint = without_idle_windows(given);
  // Between two lengths that no window reaches, only the growing parts differ.
  constexpr Count kFar = std::int64_t{1} << 26;
  const CacheSize near = whole_cache(footprint, kFar);
  const Bytes growth = whole_cache(footprint, kFar * 2).bytes - near.bytes;
  const Bytes fixed = near.bytes - growth;
  // Whole blocks of a cache format leave a few bytes over, which are no fixed cost.
  const bool has_fixed = fixed > Bytes(count_of(footprint.architecture.layers) * 128) || growth == Bytes();
  return {.per_token = (growth + Bytes(kFar / 2)) / kFar,
          .fixed = has_fixed ? fixed : near.state_bytes,
          .windowed = has_fixed && fixed > near.state_bytes,
          .one_line_per_token = one_line_formula(footprint)};
}

}  // namespace kvcalc
