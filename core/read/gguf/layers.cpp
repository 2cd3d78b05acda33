#include "read/gguf/layers.hpp"

#include <algorithm>

namespace kvcalc {
namespace {

using Holds = CachePart::Holds;
using Keeps = CachePart::Keeps;
using enum GgufArchitecture::Trait;

constexpr std::string_view kHeads = "attention.head_count";
constexpr std::string_view kPattern = "attention.sliding_window_pattern";
constexpr std::string_view kSources = "attention.kv_source_layers";
constexpr Count kMostLoops = 64;
constexpr Count kDeltaNetInterval = 4;
constexpr Count kLightningInterval = 8;

CachePart fixed(Holds holds, Fact heads, Fact width) {
  return {.holds = holds, .keeps = Keeps::kFixed, .heads = std::move(heads), .key_width = std::move(width)};
}

void add(LayerKind& kind, std::string_view name, CachePart part) {
  if (!kind.name.contains(name)) append_item(kind.name, name, " + ");
  kind.parts.push_back(std::move(part));
}

class LayerReader {
 public:
  LayerReader(GgufKeys& keys, const GgufArchitecture& known, Count layers, Model& model)
      : keys_(keys), known_(known), model_(model), hidden_(model.architecture.hidden_size) {
    window_ = keys.fact("attention.sliding_window", {known.has(kAlwaysWindow) ? known.window : 0});
    if (known.has(kSlidesAt64Layers) && layers != 64 && !keys.is_list(kPattern)) window_ = {};
    const Count shared = known.has(kTwentyCached) ? std::max<Count>(layers - 20, 0) : 0;
    first_shared_ = layers - keys.count("attention.shared_kv_layers", shared);
    if (first_shared_ < 1) keys.fail("attention.shared_kv_layers", "leaves no layer with a cache to share");
    for (std::size_t layer = 0; std::cmp_less(layer, layers.value()) && first_heads_ == 0; ++layer) {
      first_heads_ = keys.count(kHeads, 0, layer);
    }
    has_state_ = known.has(kOnlyState) || known.has(kDeltaNet) || known.has(kStateBesideAttention) ||
                 known.has(kLightning) || keys.has_size("ssm.state_size") || keys.has_size("shortconv.l_cache") ||
                 keys.has_size("kda.head_dim") || keys.has_size("wkv.head_size");
    if (!has_state_ && first_heads_ == 0) keys.positive(kHeads);
  }

  LayerKind read(std::size_t layer) {
    const Fact kv_heads = keys_.fact("attention.head_count_kv", keys_.fact(kHeads, {}, layer), layer);
    const bool recurrent = has_state_ && is_recurrent(layer, kv_heads.value);
    LayerKind kind;
    if (kv_heads.value > 0 && (!recurrent || known_.has(kStateBesideAttention))) {
      kind.query_heads = keys_.positive(kHeads, layer).value;
      add_indexer(kind, layer, has_own_cache(layer) ? add_attention(kind, layer, kv_heads) : CachePart());
    }
    if (recurrent) add_state(kind);
    if (kind.parts.empty()) kind.name = kind.query_heads > 0 ? "shared cache" : "MLP only";

    // A looped model runs each layer several times, each with a cache of its own.
    const Count loops = keys_.count("num_loops", 1);
    if (loops > kMostLoops) keys_.fail("num_loops", "is over 64, the limit");
    const std::vector<CachePart> once = kind.parts;
    for (Count loop = 1; loop < std::min(loops, kMostLoops); loop += 1) {
      kind.parts.insert(kind.parts.end(), once.begin(), once.end());
    }
    return kind;
  }

 private:
  bool has_own_cache(std::size_t layer) {
    const Count own = static_cast<int>(layer);
    return own < first_shared_ && keys_.count("attention.kv_source_map", own, layer) == own;
  }

  bool is_recurrent(std::size_t layer, Count kv_heads) {
    if (known_.has(kOnlyState) || known_.has(kStateBesideAttention)) return true;
    if (keys_.has("attention.recurrent_layers")) return keys_.count("attention.recurrent_layers", 0, layer) != 0;
    const Count interval = keys_.count("full_attention_interval", known_.has(kDeltaNet)    ? kDeltaNetInterval
                                                                  : known_.has(kLightning) ? kLightningInterval
                                                                                           : 0);
    if (interval > 0) return Count(static_cast<int>(layer) + 1) % interval != 0;
    return kv_heads == 0 && !(known_.has(kOneMixerOrMlp) && keys_.count("feed_forward_length", 0, layer) > 0);
  }

  bool slides(std::size_t layer) {
    if (known_.has(kReadsList) && known_.period == 0) {
      window_ = keys_.positive("attention.sliding_window");
      if (!keys_.has(kPattern)) keys_.positive(kPattern);
      return keys_.count(kPattern, 0, layer) != 0;
    }
    if (window_.value == 0) return false;
    if (keys_.is_list(kPattern)) return keys_.count(kPattern, 0, layer) != 0;
    if (known_.period == 0 && !keys_.has(kPattern)) return known_.has(kAllSlide);
    model_.gguf.window_period = keys_.count(kPattern, known_.period);
    return known_.slides(static_cast<int>(layer), *model_.gguf.window_period);
  }

  Fact head_width(std::string_view side, bool sliding) {
    const std::string key = cat("attention.", side, "_length");
    const Count even = hidden_ / std::max<Count>(first_heads_, 1);
    Fact width = keys_.fact(key, GgufKeys::derived(even, "embedding_length / attention.head_count"));
    if (sliding) width = keys_.fact(cat(key, "_swa"), width);
    if (width.value == 0) keys_.positive(key);
    return width;
  }

  // Returns the part whose entries an indexer would choose among.
  CachePart add_attention(LayerKind& kind, std::size_t layer, const Fact& kv_heads) {
    const bool sliding = slides(layer);
    CachePart part{
        .heads = kv_heads, .key_width = head_width("key", sliding), .value_width = head_width("value", sliding)};
    if (keys_.has_size("attention.key_length_mla") || known_.has(kCompressed)) {
      part = {.holds = Holds::kLatent, .heads = kv_heads, .key_width = part.key_width};
    } else if (known_.has(kLatent)) {
      model_.gguf.whole_heads = {kv_heads.value, part.key_width.value, part.value_width.value};
      const Count width = keys_.positive("attention.kv_lora_rank").value + keys_.positive("rope.dimension_count").value;
      part = {.holds = Holds::kLatent,
              .key_width = GgufKeys::derived(width, "attention.kv_lora_rank + rope.dimension_count")};
    }
    CachePart compressed = part;
    if (sliding) {
      part.keeps = known_.has(kChunked) ? Keeps::kChunk : Keeps::kWindow;
      part.span = window_;
    }
    const std::string_view whole = part.holds == Holds::kLatent ? "latent attention" : "full attention";
    add(kind, !sliding ? whole : known_.has(kChunked) ? "chunked attention" : "sliding window", part);

    if (known_.has(kCompressed)) {
      if (!keys_.is_list("attention.compress_ratios")) keys_.fail("attention.compress_ratios", "is missing");
      compressed.stride = keys_.count("attention.compress_ratios", 0, layer);
      if (keys_.has(kSources) && !keys_.lists(kSources, layer)) compressed.stride = 0;  // it reads an earlier layer's
      if (compressed.stride > 0) add(kind, "compressed attention", compressed);
    }
    compressed.span = part.span;
    return compressed;
  }

  void add_indexer(LayerKind& kind, std::size_t layer, const CachePart& chosen) {
    if (!keys_.has_size("attention.indexer.key_length") || !is_sparse(layer, chosen.stride)) return;
    const Count picks = keys_.count("attention.indexer.top_k") * keys_.count("attention.indexer.block_size", 1);
    kind.attended_tokens = picks + chosen.span.value;
    if (!has_own_indexer(layer)) return;
    add(kind, "indexer",
        {.holds = Holds::kIndexer,
         .key_width = keys_.positive("attention.indexer.key_length"),
         .stride = chosen.stride});
  }

  bool is_sparse(std::size_t layer, Count stride) {
    if (known_.has(kCompressed)) return keys_.has(kSources) ? stride > 0 : stride == 4;
    return !known_.has(kDenseLead) || std::cmp_greater_equal(layer, keys_.count("leading_dense_block_count").value());
  }

  bool has_own_indexer(std::size_t layer) {
    if (!known_.has(kListsIndexers) && !known_.names.empty()) return true;
    const bool shares = known_.has(kSharesIndexers) && model_.context.value >= 1 << 20;
    return keys_.count("attention.indexer.types", !shares || layer < 2 || layer % 4 == 2 ? 1 : 0, layer) != 0;
  }

  Fact past_inputs(std::string_view key, Count kernel) {
    const Fact stated = kernel > 0 && !keys_.has(key) ? Fact{kernel} : keys_.positive(key);
    return {std::max<Count>(stated.value - 1, 0), stated.origin, cat(key, " − 1")};
  }

  void add_state(LayerKind& kind) {
    const Fact hidden = keys_.positive("embedding_length");
    if (keys_.has_size("wkv.head_size")) {
      const Fact size = keys_.positive("wkv.head_size");
      add(kind, "RWKV", fixed(Holds::kState, hidden, size));
      add(kind, "RWKV", fixed(Holds::kConvolution, hidden, keys_.fact("token_shift_count", {2})));
    } else if (keys_.has_size("shortconv.l_cache")) {
      add(kind, "convolution", fixed(Holds::kConvolution, hidden, past_inputs("shortconv.l_cache", 0)));
    } else if (keys_.has_size("kda.head_dim")) {
      const Fact heads = keys_.positive(kHeads);
      const Count size = keys_.positive("kda.head_dim").value;
      const Fact channels = GgufKeys::derived(heads.value * size * 3, "3 × attention.head_count × kda.head_dim");
      add(kind, "gated delta", fixed(Holds::kState, heads, GgufKeys::derived(size * size, "kda.head_dim²")));
      add(kind, "gated delta", fixed(Holds::kConvolution, channels, past_inputs("ssm.conv_kernel", 4)));
    } else if (known_.has(kLightning)) {
      const Count size = head_width("key", false).value;
      add(kind, "lightning attention",
          fixed(Holds::kState, keys_.positive(kHeads), GgufKeys::derived(size * size, "attention.key_length²")));
    } else {
      add_state_space(kind);
    }
  }

  void add_state_space(LayerKind& kind) {
    const Fact inner = keys_.positive("ssm.inner_size");
    const Fact size = keys_.positive("ssm.state_size");
    const Count groups = keys_.count("ssm.group_count");
    const std::string_view name = known_.has(kDeltaNet) ? "gated delta" : groups > 0 ? "Mamba-2" : "Mamba";
    // Where there are groups, time_step_rank is the number of heads.
    const Fact heads = keys_.fact("ssm.time_step_rank", {});
    const Fact width =
        GgufKeys::derived(inner.value / heads.value * size.value, "ssm.inner_size / heads × ssm.state_size");
    const bool by_head = groups > 0 && inner.value % heads.value == 0;
    add(kind, name, by_head ? fixed(Holds::kState, heads, width) : fixed(Holds::kState, inner, size));

    const Count channels = inner.value + groups * size.value * 2;
    add(kind, name,
        fixed(Holds::kConvolution, GgufKeys::derived(channels, "ssm.inner_size + 2 × ssm.group_count × ssm.state_size"),
              past_inputs("ssm.conv_kernel", 0)));
  }

  GgufKeys& keys_;
  const GgufArchitecture& known_;
  Model& model_;
  Count hidden_;
  Fact window_;
  Count first_shared_;
  Count first_heads_;  // of the first layer that has any
  bool has_state_ = false;
};

}  // namespace

void read_gguf_layers(GgufKeys& keys, const GgufArchitecture& known, Count layers, Model& model) {
  LayerReader reader(keys, known, layers, model);
  Architecture& architecture = model.architecture;
  for (std::size_t layer = 0; std::cmp_less(layer, layers.value()) && keys.checked(); ++layer) {
    LayerKind kind = reader.read(layer);
    const auto found = std::ranges::find(architecture.kinds, kind);
    architecture.layers.push_back(static_cast<std::size_t>(found - architecture.kinds.begin()));
    if (found == architecture.kinds.end()) architecture.kinds.push_back(std::move(kind));
    architecture.mlp_width = std::max(architecture.mlp_width, keys.count("feed_forward_length", 0, layer));
  }
}

}  // namespace kvcalc
