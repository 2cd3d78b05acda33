#include "engine/llamacpp/caches.hpp"

#include <algorithm>

namespace kvcalc::llamacpp {
namespace {

using Holds = CachePart::Holds;
using enum GgufArchitecture::Trait;

// Read from the source.
constexpr Bytes kFloat{4};
constexpr Count kCellStep = 256;
constexpr Count kOverlappingStride = 4;
constexpr std::size_t kLayersOfExaone32B = 64;

// A compressor holds the keys and gates of the tokens that wait for their entry. At a stride of 4, entries overlap.
Count compressor_elements(const CachePart& part) {
  const Count overlap = part.stride == kOverlappingStride ? 2 : 1;
  return part.stride > 1 ? part.stride * overlap * part.key_width.value * overlap * 2 : 0;
}

}  // namespace

Count padded(Count cells) { return round_up(cells, kCellStep); }

Count Cache::cells_per_stream(const Cells& cells) const {
  if (window == 0) return padded(ceil_div(cells.per_stream, stride));
  return padded(std::min(cells.per_stream, window * (cells.slots / cells.streams) + cells.ubatch));
}

Bytes Caches::attention_bytes(const Cells& cells) const {
  Bytes total;
  for (const Cache& cache : attention) total += cache.bytes(cells);
  return total;
}

CacheRules::CacheRules(const Footprint& footprint, const Scenario& scenario, const Rules& rules,
                       const LlamaCppOptions& options)
    : footprint_(footprint), scenario_(scenario), rules_(rules), options_(options) {
  for (const LayerKind& kind : footprint.architecture.kinds) {
    for (const CachePart& part : kind.parts) {
      if (!part.is_attention()) continue;
      const GgufConversion::Heads heads = heads_of(part);
      model_window_ = std::max(model_window_, part.span.value);
      widest_values_ = std::max(widest_values_, heads.count * heads.value_width);
    }
  }
}

GgufConversion::Heads CacheRules::heads_of(const CachePart& part) const {
  const std::optional<GgufConversion::Heads>& whole = footprint_.model->gguf.whole_heads;
  if (part.holds == Holds::kLatent && whole) return *whole;
  return {part.heads.value, part.key_width.value, part.value_width.value};
}

Count CacheRules::window_of(const CachePart& part, std::size_t layer) const {
  const GgufArchitecture& known = rules_.known;
  if (options_.full_windows || part.stride > 1) return 0;
  if (scenario_.window) return part.span.value;  // the user's what-if
  if (known.has(kIgnoresWindow) || model_window_ == 0) return 0;
  if (known.has(kAllSlide) && !known.has(kCompressed)) return model_window_;
  if (known.has(kReadsList) || known.period == 0) return part.span.value;
  if (rules_.build.follows_lists)
    return part.span.value > 0 && known.has(kFixedWindow) ? known.window : part.span.value;
  if (known.has(kSlidesAt64Layers) && footprint_.architecture.layers.size() != kLayersOfExaone32B) return 0;
  const Count period = footprint_.model->gguf.window_period.value_or(known.period);
  if (!known.slides(static_cast<int>(layer), period)) return 0;
  return known.has(kFixedWindow) ? known.window : model_window_;
}

void CacheRules::add_layer(std::size_t layer, Caches& caches) const {
  const Architecture& architecture = footprint_.architecture;
  const std::vector<CachePart>& parts = architecture.kinds[architecture.layers[layer]].parts;
  for (const CachePart& part : parts) {
    const bool is_indexer = part.holds == Holds::kIndexer;
    const bool is_pooled = is_indexer && rules_.known.pooled_rows > 0;
    if (!is_pooled) caches.state += kFloat * (part.is_state() ? part.entry_elements() : compressor_elements(part));
    if (part.is_state() || (is_indexer && !rules_.build.caches_indexers)) continue;

    const Count own_window = window_of(part, layer);
    const Count window = own_window > 0 ? std::max(own_window, options_.least_window) : 0;
    const auto alike = std::ranges::find_if(
        caches.attention, [&](const Cache& cache) { return cache.part == &part && cache.window == window; });
    if (alike != caches.attention.end()) {
      alike->layers += 1;
      continue;
    }
    const GgufConversion::Heads heads = heads_of(part);
    const Count keys = heads.count * heads.key_width * (is_pooled ? rules_.known.pooled_rows : 1);
    Count values = heads.count * heads.value_width;
    // Without flash attention V is stored transposed, and every layer's row is as wide as the widest.
    if (values > 0 && !rules_.flash_attention && options_.widens_values) values = widest_values_;
    if (is_indexer && rules_.known.has(kDenseLead)) values = parts.front().value_width.value;
    caches.attention.push_back(
        {&part, keys, values, window, footprint_.key_format, footprint_.value_format, is_pooled ? 1 : part.stride});
  }
}

Result<> CacheRules::check_blocks(const GgufConversion::Heads& heads) const {
  for (const bool is_key : {true, false}) {
    const CacheFormat& format = is_key ? *footprint_.key_format : *footprint_.value_format;
    const Count width = is_key ? heads.key_width : heads.value_width;
    if ((rules_.flash_attention ? width : width * heads.count) % format.block_elements == 0) continue;
    return refuse_setting(is_key ? "kv-dtype" : "v-dtype", "llama.cpp cannot keep ", is_key ? "keys" : "values", " as ",
                          format.name, ": the head size, ", width, ", is not a multiple of its block of ",
                          format.block_elements, ". Use fp16.");
  }
  return {};
}

Result<> CacheRules::check() const {
  if (rules_.known.has(kWholeHeads) && !footprint_.model->gguf.whole_heads) {
    return refuse_setting("engine", "llama.cpp caches whole heads for this model, not its latent. Give its GGUF file.");
  }
  if (!rules_.flash_attention && footprint_.value_format->block_elements > 1) {
    return refuse_setting(
        "v-dtype", "llama.cpp needs flash attention for a quantised V cache",
        options_.flash_attention ? ", and has none for this model. Set" : ". Turn flash-attn on, or set",
        " v-dtype to fp16.");
  }
  for (const LayerKind& kind : footprint_.architecture.kinds) {
    for (const CachePart& part : kind.parts) {
      if (!part.is_attention()) continue;
      const GgufConversion::Heads heads = heads_of(part);
      KVCALC_TRY(check_blocks(heads));
      if (heads.value_width > 0 || !rules_.build.one_latent_type || footprint_.key_format == footprint_.value_format)
        continue;
      return refuse_setting(
          "v-dtype", "This build of llama.cpp needs one type for K and V in a latent cache. Make them the same.");
    }
  }
  return {};
}

}  // namespace kvcalc::llamacpp
