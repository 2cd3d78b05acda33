#include "read/config/layers.hpp"

#include <algorithm>
#include <utility>

#include "read/config/blocks.hpp"
#include "read/config/cache_parts.hpp"

namespace kvcalc {
namespace {

using Holds = CachePart::Holds;
using Keeps = CachePart::Keeps;

constexpr Count kMostPasses = 64;
constexpr std::size_t kMostGuesses = 8;

Count state_bits(Scope& scope) {
  const std::string_view type = scope.word("StateType");
  return has_word("float32 fp32 torch.float32", type) ? 32 : 0;
}

void check_grouping(Scope& scope, const Fact& kv_heads) {
  const Fact heads = scope.size("Heads");
  if (heads.value % kv_heads.value == 0) return;
  scope.fail(cat(heads.key, " (", heads.value, ") is not a multiple of ", kv_heads.key, " (", kv_heads.value,
                 kv_heads.origin == Fact::Origin::kFile ? "" : ", this family's default",
                 "). Correct one of them in the config."));
}

// The rules' test holds each item to its signature.
CachePart part_of(Scope& scope, const BlockItem& item) {
  CachePart part{.holds = std::ranges::find(kPartSignatures, item.name, &PartSignature::name)->holds};
  const bool is_state = part.holds == Holds::kState || part.holds == Holds::kConvolution;
  bool has_stride = false;
  for (const auto& [name, value] : item.sizes) {
    if (name == "heads" || name == "channels") part.heads = scope.positive(value);
    if (name == "key" || name == "width" || name == "inputs") {
      part.key_width = is_state ? scope.fact(value) : scope.positive(value);
    }
    if (name == "value") part.value_width = scope.positive(value);
    if (name == "stride") part.stride = scope.positive(value).value;
    if (name == "window") part.span = scope.positive(value);
    if (name == "groups") part.groups = scope.positive(value).value;
    if (name == "group_channels") part.group_channels = scope.positive(value).value;
    has_stride = has_stride || name == "stride";
  }
  if (part.holds == Holds::kKeysAndValues) check_grouping(scope, part.heads);
  if (part.holds == Holds::kState) part.state_bits = state_bits(scope);
  if (is_state) {
    part.keeps = Keeps::kFixed;
  } else if (part.span.value > 0) {
    part.keeps = Keeps::kWindow;
  } else if (!has_stride && part.is_attention() && scope.holds("Span")) {
    part.keeps = scope.holds("Chunked") ? Keeps::kChunk : Keeps::kWindow;
    part.span = scope.size("Span");
  }
  return part;
}

std::string_view name_of(const CachePart& part) {
  if (part.holds == Holds::kIndexer) return "indexer";
  if (part.keeps == Keeps::kWindow) return "sliding window";
  if (part.keeps == Keeps::kChunk) return "chunked attention";
  if (part.stride > 1) return "compressed attention";
  return part.holds == Holds::kLatent ? "latent attention" : "full attention";
}

LayerKind describe_layer(Scope& scope) {
  LayerKind kind;
  for (const BlockItem& item : unfold(scope, "Cache")) {
    const CachePart part = part_of(scope, item);
    if (item.copies > kMostPasses) scope.fail(cat("A layer runs more than ", kMostPasses, " times, the limit."));
    for (Count copy = 0; copy < std::min(item.copies, kMostPasses); copy += 1) kind.parts.push_back(part);
    const std::string_view name = part.is_state() ? scope.word("MixerName") : name_of(part);
    if (!kind.name.contains(name)) append_item(kind.name, name, " + ");
  }
  if (kind.parts.empty()) kind.name = scope.word("CachelessName");
  if (scope.holds("Attends")) {
    kind.query_heads = scope.size("Heads").value;
    kind.attended_tokens = scope.count("AttendedTokens");
  }
  return kind;
}

// Under its own name it stays a row of its own in the layer table, for the user to correct.
void doubt_layer_type(Scope& decoder, LayerKind& kind, Model& model) {
  const Value type = decoder.evaluate("Type");
  if (type.word.empty()) decoder.fail(cat(type.key, " must name the type of each layer. Add it, or correct it."));
  kind.name = in_quotes(type.word);
  const std::string guess = cat("The layer type ", in_quotes(type.word), " in ", type.key,
                                " is not understood. It is sized as full attention, most likely an upper bound.");
  if (model.cache_guesses.size() < kMostGuesses && std::ranges::count(model.cache_guesses, guess) == 0) {
    model.cache_guesses.push_back(guess);
  }
}

std::size_t index_among(std::vector<LayerKind>& kinds, LayerKind kind) {
  std::size_t index = 0;
  while (index < kinds.size() && kinds[index] != kind) ++index;
  if (index == kinds.size()) kinds.push_back(std::move(kind));
  return index;
}

}  // namespace

void read_layers(Scope& decoder, Model& model) {
  Architecture& architecture = model.architecture;
  architecture.depth = decoder.size("Layers");
  if (architecture.depth.value > kMostLayers) {
    decoder.fail(cat(architecture.depth.key, " is ", architecture.depth.value, ", past the limit of ", kMostLayers,
                     " layers. Correct it in the config."));
  }
  LayerSorter sorter(decoder);
  std::vector<std::size_t> merged;  // layers that a config spells differently may still cache the same
  for (int layer = 0; layer < architecture.depth.value && decoder.checked(); ++layer) {
    const std::size_t sort = sorter.kind_of(layer);
    if (sort == merged.size()) {
      LayerKind kind = describe_layer(decoder);
      if (!decoder.holds("Understood")) doubt_layer_type(decoder, kind, model);
      merged.push_back(index_among(architecture.kinds, std::move(kind)));
    }
    architecture.layers.push_back(merged[sort]);
  }
  decoder.enter_layer(Scope::kNoLayer);
  if (std::ranges::all_of(architecture.kinds, [](const LayerKind& kind) { return kind.parts.empty(); })) {
    decoder.fail("No layer of this config keeps a cache or a state. Check its layer types and shared layers.");
  }
}

}  // namespace kvcalc
