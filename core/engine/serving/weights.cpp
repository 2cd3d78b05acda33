#include "engine/serving/weights.hpp"

#include <algorithm>
#include <vector>

namespace kvcalc {
namespace {

using Holds = CachePart::Holds;

// Read from the engines' sources.
constexpr Bytes kHalf{2};  // a 16-bit parameter
constexpr Count kLatentRotaryWidth = 64;
constexpr Count kDefaultLoraRank = 16;
constexpr Count kExpertMatrices = 3;
constexpr Count kWideTile = 256;
constexpr Count kNarrowTile = 128;
constexpr double kMxfp4Bytes = 17.0 / 32;  // 32 values of 4 bits, and a scale of 8

// Fitted to logs.
constexpr Factors kPlainWeights{1, 1.005};
constexpr Factors kRepackedWeights{1, 1.02};
constexpr Factors kTablesAndPadding{0.5, 1.2};
constexpr Factors kOwnDraftLayers{0.9, 1.1};
constexpr Factors kQuantisedDraftLayers{0.9, 3};  // they are often left at 16 bits
constexpr Factors kTypicalDraft{0.4, 2.5};
constexpr Factors kAdapters{0.6, 1.3};  // some models take adapters on only part of their matrices

// For each width of head, a row of cosines and sines for each position that the model allows.
Bytes rotary_tables(const Serving& serving, Count element_bytes) {
  std::vector<Count> widths;
  Count row;
  for (const LayerKind& kind : serving.architecture().kinds) {
    for (const CachePart& part : kind.parts) {
      const Count width = part.holds == Holds::kLatent ? kLatentRotaryWidth : part.key_width.value;
      if (part.is_attention() && std::ranges::find(widths, width) == widths.end()) row += widths.emplace_back(width);
    }
  }
  return Bytes(serving.footprint.model->context.value * row * element_bytes);
}

// MXFP4 kernels round each expert's matrices up: 2,880 × 2,880 becomes 3,072 × 2,944.
Bytes expert_padding(const Serving& serving, const Stage& stage) {
  const Architecture& architecture = serving.architecture();
  if (!serving.weight_format().empty() || !serving.facts().has_mxfp4_experts) return {};
  const Count ranks = serving.layout().tp * serving.layout().dp;
  const bool whole = serving.spreads_whole_experts();
  const Count width = ceil_div(architecture.expert_width, whole ? 1 : ranks);
  // Only gpt-oss's kernels were seen to take the wide tile.
  const bool is_wide = serving.footprint.model->family == "gpt_oss" &&
                       (serving.device().vendor == "amd" || is_server_blackwell(serving.device()));
  const Count input = serving.facts().expert_input;
  const Count added = round_up(input, kWideTile) * round_up(width, is_wide ? kWideTile : kNarrowTile) - input * width;
  const Count experts = ceil_div(architecture.experts, whole ? ranks : 1) * layer_count(stage);
  return scaled(Bytes(added * kExpertMatrices * experts), kMxfp4Bytes);
}

// Without FP8 arithmetic, Marlin spreads each block's scale over the block's rows, at 16 bits.
Bytes spread_scales(const Serving& serving, const Stage& stage) {
  const Count block = serving.footprint.model->weights.scale_block;
  const bool is_marlin = serving.device().vendor == "nvidia" && !serving.device().fp8;
  return is_marlin && block > 0 && serving.weight_format().empty() ? stage.weights * kHalf.count() / block : Bytes();
}

Bytes on_one_device(const Serving& serving, const Spread& spread) {
  const Layout& layout = serving.layout();
  return (spread.split + spread.by_kv_head) / layout.tp + spread.experts / (layout.tp * layout.dp) + spread.copied;
}

// A prediction layer is the model's last with attention, its experts, and a matrix that joins two hidden states.
Estimate own_draft_layers(const Serving& serving) {
  const Architecture& shape = serving.architecture();
  const std::vector<Spread>& layers = serving.footprint.served.layers;
  Spread like;
  Spread with_experts;
  for (std::size_t index = 0; index < layers.size(); ++index) {
    if (shape.kinds[shape.layers[index]].query_heads > 0) like = layers[index];
    if (layers[index].experts > Bytes()) with_experts = layers[index];
  }
  const Bytes layer = on_one_device(serving, like) + kHalf * shape.hidden_size * shape.hidden_size * 2 +
                      (like.experts == Bytes() ? on_one_device(serving, with_experts) : Bytes());
  const bool is_plain = is_unquantised(*serving.footprint.model) && serving.weight_format().empty();
  return Estimate::around(layer * serving.draft().own_layers, is_plain ? kOwnDraftLayers : kQuantisedDraftLayers);
}

Estimate separate_draft(const Serving& serving) {
  const Bytes weights = on_one_device(serving, serving.draft().weights);
  return Estimate::around(weights, serving.footprint.model->draft ? kRepackedWeights : kTypicalDraft);
}

Bytes draft_tables(const Serving& serving) {
  const Architecture& shape = serving.architecture();
  return kHalf * shape.vocabulary * shape.hidden_size * serving.draft().borrowed_tables / serving.layout().tp;
}

// Every slot has room for an adapter of the largest rank on every matrix of every layer.
Estimate lora_slots(const Serving& serving, const Stage& stage) {
  const AdapterWidths& dense = serving.facts().dense_adapter;
  const AdapterWidths& experts = serving.facts().expert_adapter;
  const Count tp = serving.layout().tp;
  const Count ranks = tp * serving.layout().dp;
  const Count of_experts =
      serving.spreads_whole_experts() ? (experts.whole + experts.split) / ranks : experts.whole + experts.split / ranks;
  const Bytes all =
      kHalf * (dense.whole + dense.split / tp + of_experts) * lora_rank(serving) * serving.facts().lora_slots;
  return Estimate::around(scaled(all, serving.share_of_layers(stage)), kAdapters);
}

bool counts_weights(const Serving& serving) { return !serving.scenario.weights && serving.footprint.weights_known; }

Estimate model_weights(const Serving& serving, const Stage& stage, const Loading& loading) {
  if (!counts_weights(serving)) return Estimate::exact(stage.weights);
  const ServingFacts& facts = serving.facts();
  const Count tp = serving.layout().tp;
  const Bytes held = stage.weights - (serving.is_first(stage) ? facts.host_tables / tp : Bytes());
  Estimate weights =
      Estimate::around(held, is_unquantised(*serving.footprint.model) ? kPlainWeights : kRepackedWeights);
  weights += Estimate::around(
      rotary_tables(serving, loading.rotary_bytes) + expert_padding(serving, stage) + spread_scales(serving, stage),
      kTablesAndPadding);
  weights += Estimate::exact(scaled(facts.doubled_keys / tp, serving.share_of_layers(stage)));
  if (!serving.is_first(stage)) return weights;
  weights += Estimate::exact(facts.copied_encoders - facts.copied_encoders / tp);
  return weights - Estimate::exact(facts.unused_encoders / tp);
}

// Only layers are offloaded: the embedding and the head stay.
Bytes offloaded_from(const Serving& serving, const Stage& stage) {
  if (serving.facts().offload == Bytes()) return {};
  const ServedWeights& served = serving.footprint.served;
  const Bytes tables = on_one_device(serving, serving.is_first(stage) ? served.first_stage : Spread{}) +
                       on_one_device(serving, serving.is_last(stage) ? served.last_stage : Spread{});
  return std::clamp(stage.weights - tables, Bytes(), serving.facts().offload);
}

Estimate draft_weights(const Serving& serving, const Stage& stage, const Loading& loading) {
  if (!serving.is_last(stage)) return {};
  Estimate weights = separate_draft(serving);
  if (serving.draft().own_layers > 0 && counts_weights(serving)) weights += own_draft_layers(serving);
  if (loading.holds_draft_tables) weights += Estimate::exact(draft_tables(serving));
  return weights;
}

}  // namespace

Count lora_rank(const Serving& serving) { return serving.options().lora_rank.value_or(kDefaultLoraRank); }

Estimate loaded_weights(const Serving& serving, const Stage& stage, const Loading& loading) {
  return model_weights(serving, stage, loading) + lora_slots(serving, stage) + draft_weights(serving, stage, loading) -
         Estimate::exact(offloaded_from(serving, stage));
}

// Whole layers go first to last, so experts and the rest leave in the proportion that layers have them.
Offloaded offloaded_weights(const Serving& serving) {
  Bytes all;
  for (const Stage& stage : serving.footprint.stages) all += offloaded_from(serving, stage);
  if (all == Bytes()) return {.other = serving.facts().host_tables};
  all = all * serving.layout().tp * serving.layout().dp;
  Bytes layers;
  Bytes experts;
  for (const Spread& layer : serving.footprint.served.layers) {
    layers += layer.total();
    experts += layer.experts;
  }
  const Bytes of_experts = experts > Bytes() ? scaled(all, experts.real() / layers.real()) : Bytes();
  return {.dense = all - of_experts, .experts = of_experts, .other = serving.facts().host_tables};
}

}  // namespace kvcalc
