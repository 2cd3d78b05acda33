#include "size/cache.hpp"

#include <algorithm>
#include <cmath>

namespace kvcalc {
namespace {

using Holds = CachePart::Holds;
using Keeps = CachePart::Keeps;

// Indexers and states take no cache format.
Count own_bits(const CachePart& part) { return part.state_bits > 0 ? part.state_bits : 16; }

std::string describe_shape(const Footprint& footprint, const CachePart& part, Count tp) {
  const Count heads = heads_on_one_device(part, tp);
  const Count keys = part.key_width.value;
  const Count values = part.value_width.value;
  const std::string key_bytes = rounded(footprint.key_format->bits() / 8);
  const std::string own_bytes = rounded(own_bits(part).real() / 8);
  switch (part.holds) {
    case Holds::kKeysAndValues: {
      const std::string sharing = tp == 1 ? "" : cat(" (of ", part.heads.value, ")");
      const bool alike = keys == values && footprint.key_format == footprint.value_format;
      return cat(plural(heads, "KV head"), sharing, " × ",
                 alike ? cat("2 (K, V) × ", keys, " dims × ", key_bytes, " B")
                       : cat("(", keys, " K × ", key_bytes, " B + ", values, " V × ",
                             rounded(footprint.value_format->bits() / 8), " B)"));
    }
    case Holds::kLatent:
      return cat("a latent of ", heads * keys, tp == 1 ? "" : " (copied to each device)", " × ", key_bytes, " B");
    case Holds::kIndexer:
      return cat("an indexer key of ", heads * keys, " × ", own_bytes, " B");
    default:
      return cat(part.holds == Holds::kState ? "a state of " : "a convolution of ", heads, " × ", keys + values, " × ",
                 own_bytes, " B");
  }
}

std::string describe_entries(const CachePart& part, Count entries, Count context) {
  if (entries == context) return plural(entries, "token");
  if (part.stride > 1) return cat(entries, " entries (one for each ", part.stride, " tokens)");
  if (part.keeps == Keeps::kEverything || entries != part.span.value) return cat(entries, " of ", context, " tokens");
  return cat(entries, " tokens (its ", part.keeps == Keeps::kChunk ? "chunk)" : "window)");
}

CacheSize cache_of(const Footprint& footprint, const std::vector<Count>& layers, const Layout& layout, Count context,
                   Working* working) {
  const Architecture& architecture = footprint.architecture;
  CacheSize size;
  int terms = 0;
  for (std::size_t index = 0; index < layers.size(); ++index) {
    const LayerKind& kind = architecture.kinds[index];
    const Count count = layers[index];
    if (count == 0) continue;
    for (const CachePart& part : kind.parts) {
      const Count held = entries_held(part, context, footprint.eviction);
      const Count entries = part.is_state() ? held : ceil_div(held, layout.dcp);
      const Bytes bytes = part_bytes(footprint, part, entries, layout.tp) * count;
      Count& elements = part.is_state()       ? size.state_elements
                        : part.is_attention() ? size.kv_elements
                                              : size.indexer_elements;
      elements +=
          heads_on_one_device(part, layout.tp) * (part.key_width.value + part.value_width.value) * entries * count;
      size.bytes += bytes;
      if (part.is_state()) size.state_bytes += bytes;
      ++terms;
      if (working == nullptr) continue;

      const int tail = part.is_attention() ? footprint.key_format->unquantised_tail : 0;
      const Bytes each =
          (part_bytes(footprint, part, tail + 100, layout.tp) - part_bytes(footprint, part, tail, layout.tp)) * count /
          100;
      working->add(cat(layers.size() > 1 ? cat(kind.name, ": ") : "", plural(count, "layer"), " × ",
                       describe_shape(footprint, part, layout.tp), " = ", working->exact(each),
                       part.is_state()   ? " at any length"
                       : part.stride > 1 ? " an entry"
                                         : " a token"),
                   {&architecture.depth, &part.heads, &part.key_width, &part.value_width});
      if (part.is_state()) continue;
      working->add(cat("× ", describe_entries(part, entries, context),
                       tail > 0 ? cat(", the last ", tail, " at 16 bits") : "", " = ", working->exact(bytes)),
                   {&part.span});
    }
  }
  if (working != nullptr && terms > 1) working->add(cat("One request, in all: ", working->exact(size.bytes)));
  return size;
}

}  // namespace

Count heads_on_one_device(const CachePart& part, Count tp) { return ceil_div(part.heads.value, tp); }

Count entries_held(const CachePart& part, Count context, const Eviction& eviction) {
  if (part.is_state()) return 1;
  Count tokens = part.keeps == Keeps::kEverything ? context : std::min(context, part.span.value);
  if (eviction.most_tokens > 0) tokens = std::min(tokens, eviction.most_tokens);
  if (eviction.share > 0) tokens = std::min(tokens, std::max<Count>(scaled(context, eviction.share), 1));
  return tokens / part.stride;
}

Bytes part_bytes(const Footprint& footprint, const CachePart& part, Count entries, Count tp) {
  const Count heads = heads_on_one_device(part, tp);
  const auto side = [&](const Fact& width, const CacheFormat& format, CacheFormat::Side which) {
    const Count row = heads * width.value;
    if (!part.is_attention()) return bytes_of_bits(row * entries * own_bits(part));
    const Count tail = std::min<Count>(entries, format.unquantised_tail);
    return format.bytes(heads * (entries - tail), width.value, which) + Bytes(row * tail * 2);
  };
  return side(part.key_width, *footprint.key_format, CacheFormat::Side::kKeys) +
         side(part.value_width, *footprint.value_format, CacheFormat::Side::kValues);
}

CacheSize cache_on_device(const Footprint& footprint, const Stage& stage, Count context, Working* working) {
  return cache_of(footprint, stage.layers, footprint.layout, context, working);
}

CacheSize whole_cache(const Footprint& footprint, Count context, Working* working) {
  return cache_of(footprint, layers_by_kind(footprint.architecture), {}, context, working);
}

bool reuses_prefixes(const Footprint& footprint, const Scenario& scenario) {
  const bool has_state = std::ranges::any_of(footprint.architecture.kinds, [](const LayerKind& kind) {
    return std::ranges::any_of(kind.parts, &CachePart::is_state);
  });
  return footprint.eviction.method.empty() && scenario.prefix_caching.value_or(!has_state);
}

Count typical_own_tokens(const Footprint& footprint, const Scenario& scenario, Count context) {
  if (!scenario.typical) return context;
  const Count typical = std::min(*scenario.typical, context);
  const Count shared = scenario.traffic.shared_prefix;
  return shared > 0 && shared < typical && reuses_prefixes(footprint, scenario) ? typical - shared : typical;
}

}  // namespace kvcalc
