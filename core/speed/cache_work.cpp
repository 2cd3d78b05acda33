#include "speed/cache_work.hpp"

#include <algorithm>
#include <cmath>
#include <vector>

#include "size/cache.hpp"

namespace kvcalc::speed {
namespace {

using Holds = CachePart::Holds;
using Keeps = CachePart::Keeps;

constexpr Count kTypicalContext = 32768;
constexpr double kFlopsPerStateElement = 6;  // decay, update and read-out
constexpr double kNoLimit = static_cast<double>(kEndless);

// A part gains entries at a steady rate, until it has its most.
struct Entries {
  double per_token;
  double most;

  [[nodiscard]] std::int64_t full_at(double entries = kNoLimit) const {
    const double limit = std::min(entries, most);
    return limit >= kNoLimit ? kEndless : std::llround(std::min(limit / per_token, kNoLimit));
  }
};

Entries entries_kept(const CachePart& part, const Eviction& eviction) {
  const bool capped = part.keeps != Keeps::kEverything || eviction.most_tokens > 0;
  const Eviction without_share{.most_tokens = eviction.most_tokens};
  return {(eviction.share > 0 ? eviction.share : 1) / part.stride.real(),
          capped ? entries_held(part, kEndless, without_share).real() : kNoLimit};
}

// A chunk is half full on average. Sparse attention reads its whole index, but only some of the entries.
Entries entries_read(const LayerKind& kind, const CachePart& part, const Eviction& eviction) {
  Entries entries = entries_kept(part, eviction);
  if (part.keeps == Keeps::kChunk) entries.most /= 2;
  if (part.is_attention() && kind.attended_tokens > 0)
    entries.most = std::min(entries.most, kind.attended_tokens.real());
  return entries;
}

void add_part(Growth& growth, const Footprint& footprint, const CachePart& part, Count layers, Entries entries) {
  const auto bytes = [&](Count count) {
    return (part_bytes(footprint, part, count, footprint.layout.tp) * layers).real();
  };
  if (part.is_state()) {
    growth.fixed += bytes(1);
    return;
  }
  constexpr int kWholeBlocks = 3200;  // entries that fill the blocks of any cache format
  const int tail = std::max(footprint.key_format->unquantised_tail, footprint.value_format->unquantised_tail);
  const double scale = entries.per_token / footprint.layout.dcp.real();
  const double each = (bytes(tail + kWholeBlocks) - bytes(tail)) / kWholeBlocks;
  growth.add(each * scale, entries.full_at());
  if (tail > 0) growth.add(((bytes(tail) / tail) - each) * scale, entries.full_at(tail));
}

// Attention costs a multiplication and an addition for each element of a key and a value, in each query head.
// A prompt expands a latent into heads, whose widths add up to over half of it in every published model.
// Decoding and sparse attention work on the latent itself, as both key and value.
void add_attention(CacheWork& work, const LayerKind& kind, const CachePart& part, double heads, Entries entries) {
  const double width = (part.key_width.value + part.value_width.value).real();
  const bool latent = part.holds == Holds::kLatent;
  const double decode = latent ? 4 * width : 2 * width;
  const double prompt = latent && kind.attended_tokens == 0 ? width : decode;
  work.decode_flops.add(decode * heads * entries.per_token, entries.full_at());
  work.prompt_flops.add(prompt * heads * entries.per_token, entries.full_at());
}

void add_kind(CacheWork& work, const Footprint& footprint, const LayerKind& kind, Count layers) {
  const double tp = footprint.layout.tp.real();
  const double heads = (kind.query_heads * layers).real();
  for (const CachePart& part : kind.parts) {
    if (part.is_state()) {
      work.state_bytes += (part_bytes(footprint, part, 1, footprint.layout.tp) * layers).real();
      work.state_flops += kFlopsPerStateElement * (part.entry_elements() * layers).real() / tp;
      continue;
    }
    const Entries entries = entries_read(kind, part, footprint.eviction);
    add_part(work.bytes, footprint, part, layers, entries);
    if (part.is_attention()) {
      add_attention(work, kind, part, heads / tp, entries);
    } else {  // every device scores the whole index, with about half as many heads as attention has
      work.indexer_flops.add(part.entry_elements().real() * heads * entries.per_token, entries.full_at());
    }
  }
  const auto layers_holding = [&](Holds holds) {
    return std::ranges::find(kind.parts, holds, &CachePart::holds) == kind.parts.end() ? 0 : layers.real();
  };
  work.indexer_layers += layers_holding(Holds::kIndexer);
  work.latent_layers += layers_holding(Holds::kLatent);
  work.state_layers += layers_holding(Holds::kState);
}

}  // namespace

CacheWork cache_work(const Footprint& footprint) {
  CacheWork work;
  const std::vector<Count> layers = layers_by_kind(footprint.architecture);
  for (std::size_t index = 0; index < layers.size(); ++index) {
    add_kind(work, footprint, footprint.architecture.kinds[index], layers[index]);
  }
  return work;
}

Growth held_bytes(const Footprint& footprint) {
  const auto cached = [&](const Stage& stage) { return cache_on_device(footprint, stage, kTypicalContext).bytes; };
  const Stage& stage = *std::ranges::max_element(footprint.stages, {}, cached);
  Growth growth;
  for (std::size_t index = 0; index < stage.layers.size(); ++index) {
    for (const CachePart& part : footprint.architecture.kinds[index].parts) {
      add_part(growth, footprint, part, stage.layers[index], entries_kept(part, footprint.eviction));
    }
  }
  return growth;
}

}  // namespace kvcalc::speed
