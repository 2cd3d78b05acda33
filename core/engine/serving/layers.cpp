#include "engine/serving/layers.hpp"

#include <algorithm>
#include <span>
#include <tuple>
#include <utility>

#include "size/cache.hpp"

namespace kvcalc {
namespace {

using Holds = CachePart::Holds;
using Keeps = CachePart::Keeps;

constexpr Count kScaledGroup = 128;  // fp8 elements that share one float32 scale
constexpr Count kScaleBytes = 4;
constexpr Count kHalfBytes = 2;
constexpr Count kStateScaleGroup = 128;  // of a Mamba-2 state at 8 bits: its usual state size

Bytes scaled_fp8(Count elements) { return Bytes(elements + ceil_div(elements, kScaledGroup) * kScaleBytes); }

Bytes state_bytes(const CachePart& part, Count tp, const Storage& storage) {
  const Count width = part.key_width.value + part.value_width.value;
  if (part.holds == Holds::kState) {
    const Count bits = storage.state_bits > 0 ? storage.state_bits : std::max<Count>(part.state_bits, kHalfBits);
    const Count elements = heads_on_one_device(part, tp) * width;
    const Count scales = bits < kHalfBits ? ceil_div(elements, kStateScaleGroup) : 0;
    return bytes_of_bits(elements * bits) + Bytes(scales * kScaleBytes);
  }
  const Count added_groups = part.groups > 0 ? round_up(part.groups, tp) - part.groups : 0;
  const Count channels = ceil_div(part.heads.value + added_groups * part.group_channels, tp);
  return Bytes(channels * (width + storage.extra_convolution) * kHalfBytes);
}

Bytes token_bytes(const Serving& serving, const CachePart& part, const Storage& storage) {
  const Count width = part.key_width.value;
  const bool is_sparse_latent =
      part.holds != Holds::kKeysAndValues && serving.find_part(Holds::kLatent) && serving.find_part(Holds::kIndexer);
  if (is_sparse_latent && part.holds == Holds::kIndexer) return scaled_fp8(part.entry_elements());
  const CacheFormat& format = *serving.footprint.key_format;
  if (is_sparse_latent && part.holds == Holds::kLatent) {
    // The latent proper is a whole number of scaled groups; what is left over is the rotary part.
    const Count rotary = width % kScaledGroup;
    if (format.name == "nvfp4") return format.bytes(width - rotary) + Bytes(rotary);
    if (format.name == "fp8" && storage.packs_sparse_latent)
      return scaled_fp8(width - rotary) + Bytes(rotary * kHalfBytes);
  }
  if (format.keys.element_bits > 0 && part.holds == Holds::kKeysAndValues) {
    const Count heads = heads_on_one_device(part, serving.layout().tp);
    return format.bytes(heads, width, CacheFormat::Side::kKeys) +
           format.bytes(heads, part.value_width.value, CacheFormat::Side::kValues);
  }
  return part_bytes(serving.footprint, part, 1, serving.layout().tp);
}

void add(std::vector<CachedLayers>& all, const CachedLayers& layers) {
  for (CachedLayers& same : all) {
    if (!same.is_like(layers) || same.is_draft != layers.is_draft) continue;
    same.here += layers.here;
    same.in_model += layers.in_model;
    return;
  }
  all.push_back(layers);
}

// Adds layers that have these parts. Only `here` and `in_model` of `count` are read, and whether they are a draft's.
void add_parts(const Serving& serving, std::span<const CachePart> parts, const Storage& storage, CachedLayers count,
               std::vector<CachedLayers>& all) {
  Bytes state;
  Bytes indexer;  // paged with the layer's attention
  for (const CachePart& part : parts) {
    if (part.is_state()) state += state_bytes(part, serving.layout().tp, storage);
    if (part.holds == Holds::kIndexer) indexer += token_bytes(serving, part, storage) / part.stride;
  }
  for (const CachePart& part : parts) {
    if (!part.is_attention()) continue;
    const bool is_full = !storage.frees_windows || part.keeps == Keeps::kEverything;
    const Bytes bytes = token_bytes(serving, part, storage) + indexer;
    add(all, {is_full ? Keeps::kEverything : part.keeps, is_full ? 0 : part.span.value, bytes, count.here,
              count.in_model, count.is_draft, std::exchange(indexer, {})});
  }
  if (state > Bytes()) add(all, {Keeps::kFixed, 0, state, count.here, count.in_model, count.is_draft});
}

// The model's own prediction layers are like its widest that keep everything, if it has such a layer.
void add_draft_layers(const Serving& serving, const Storage& storage, bool is_here, std::vector<CachedLayers>& all) {
  const Draft& draft = serving.draft();
  if (draft.own_layers > 0) {
    const CachedLayers like = std::ranges::max(
        all, {}, [](const CachedLayers& each) { return std::tuple(each.is_full(), !each.is_state(), each.bytes); });
    add(all, {like.keeps, like.span, like.bytes, is_here ? draft.own_layers : 0, draft.own_layers, true});
  }
  for (const auto& [part, count] : draft.layers) {
    if (count > 0)
      add_parts(serving, {&part, 1}, storage, {.here = is_here ? count : 0, .in_model = count, .is_draft = true}, all);
  }
}

// Moves the layers at the model's ends to an entry of their own, at 16 bits.
void keep_ends_plain(const Serving& serving, const Stage& stage, Count each_end, std::vector<CachedLayers>& all) {
  const CachePart* keys = serving.find_part(Holds::kKeysAndValues);
  CachedLayers& packed = all.front();
  const Count ends = (serving.is_first(stage) ? 1 : 0) + (serving.is_last(stage) ? 1 : 0);
  const Count in_model = std::min(each_end * 2, packed.in_model);
  const Count here = std::min(each_end * ends, packed.here);
  packed.here = packed.here - here;
  packed.in_model = packed.in_model - in_model;
  const Count elements =
      heads_on_one_device(*keys, serving.layout().tp) * (keys->key_width.value + keys->value_width.value);
  add(all, {packed.keeps, packed.span, Bytes(elements * kHalfBytes), here, in_model});
  std::erase_if(all, [](const CachedLayers& each) { return each.in_model == 0; });
}

std::string describe(const CachedLayers& layers, const Working& working) {
  const std::string keeps = layers.is_state()  ? "with a state"
                            : layers.is_full() ? "at full length"
                                               : cat("with a window of ", layers.span);
  return cat(plural(layers.here, layers.is_draft ? "draft layer" : "layer"), " ", keeps, " × ",
             working.exact(layers.bytes), " on each device = ", working.exact(layers.bytes * layers.here),
             layers.is_state() ? " a request" : " a token");
}

}  // namespace

std::vector<CachedLayers> cached_layers(const Serving& serving, const Stage& stage, const Storage& storage,
                                        Working* working) {
  const Architecture& architecture = serving.architecture();
  std::vector<CachedLayers> all;
  for (std::size_t index = 0; index < architecture.kinds.size(); ++index) {
    Count in_model;
    for (const Stage& each : serving.footprint.stages) in_model += each.layers[index];
    if (in_model > 0)
      add_parts(serving, architecture.kinds[index].parts, storage, {.here = stage.layers[index], .in_model = in_model},
                all);
  }
  if (all.empty()) return all;
  if (storage.plain_ends > 0) keep_ends_plain(serving, stage, storage.plain_ends, all);
  add_draft_layers(serving, storage, serving.is_last(stage), all);
  for (const CachedLayers& layers : all) {
    if (working != nullptr && layers.here > 0) working->add(describe(layers, *working), {&architecture.depth});
  }
  return all;
}

LayerTotals total_layers(const std::vector<CachedLayers>& layers) {
  LayerTotals totals;
  for (const CachedLayers& each : layers) {
    (each.is_state() ? totals.state : each.is_full() ? totals.full : totals.window) += each.bytes * each.here;
    if (each.is_draft && !each.is_state()) totals.draft += each.bytes * each.here;
    totals.span = std::max(totals.span, each.span);
  }
  return totals;
}

}  // namespace kvcalc
