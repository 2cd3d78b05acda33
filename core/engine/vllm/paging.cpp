#include "engine/vllm/paging.hpp"

#include <algorithm>

#include "engine/serving/layers.hpp"
#include "engine/serving/versions.hpp"

namespace kvcalc::vllm {
namespace {

using Holds = CachePart::Holds;
using Keeps = CachePart::Keeps;

// With prefix caching, state is kept for the last whole block too, or for every block.
enum class StateMode { kNone, kAlign, kAll };

constexpr Count kMambaChunk = 128;

bool is_mamba2(const Serving& serving) {
  const CachePart* convolution = serving.find_part(Holds::kConvolution);
  return convolution != nullptr && convolution->groups > 0;
}

StateMode state_mode(const Serving& serving) {
  const bool by_default = serving.follows(Rule::kStatePrefixCaching);
  if (!serving.has_state() || !serving.scenario.prefix_caching.value_or(by_default)) return StateMode::kNone;
  return is_mamba2(serving) && !by_default ? StateMode::kAll : StateMode::kAlign;
}

Storage storage_of(const Serving& serving) {
  const std::string_view family = serving.footprint.model->family;
  Count state_bits = serving.options().state_bits;
  if (state_bits == 0 && family == "nemotron_h" && !serving.follows(Rule::kNemotronStateType)) state_bits = 16;
  if (family == "kimi_linear") state_bits = 32;
  return {.packs_sparse_latent = !is_server_blackwell(serving.device()) && serving.device().vendor != "amd",
          .state_bits = state_bits,
          .extra_convolution = serving.options().draft_tokens,
          .frees_windows = serving.options().window_pool};
}

// Layers that keep the same tokens share one group, whatever their widths.
void merge_if_uniform(std::vector<CachedLayers>& all) {
  const CachedLayers first = all.front();
  const auto is_like = [&](const CachedLayers& each) { return each.keeps == first.keeps && each.span == first.span; };
  if (!std::ranges::all_of(all, is_like)) return;
  Bytes bytes;
  for (const CachedLayers& each : all) bytes += each.bytes * each.here;
  all = {{first.keeps, first.span, bytes, 1, 1}};
}

Count group_size(const Serving& serving, const std::vector<CachedLayers>& all) {
  const auto [rarest, commonest] = std::ranges::minmax(all, {}, &CachedLayers::in_model);
  const double within = serving.follows(Rule::kGroupsPadToHalf)      ? 1.5
                        : serving.follows(Rule::kGroupsPadToQuarter) ? 1.25
                                                                     : 1;
  return commonest.in_model.real() < rarest.in_model.real() * within ? commonest.in_model : rarest.in_model;
}

// Every page is as large as the largest. An attention block grows until its page holds one layer's state.
Bytes page_bytes(const Serving& serving, const std::vector<CachedLayers>& all) {
  Bytes token;
  Bytes state;
  for (const CachedLayers& each : all) {
    Bytes& widest = each.is_state() ? state : token;
    widest = std::max(widest, each.bytes);
  }
  if (token == Bytes()) return state;
  const bool has_long_blocks =
      serving.find_part(Holds::kIndexer) || (serving.find_part(Holds::kLatent) && serving.has_state());
  const Count block = serving.options().block_size.value_or(has_long_blocks ? 64 : 16);
  const Count multiple = state_mode(serving) == StateMode::kAll ? kMambaChunk : block;
  return token * std::max(block, round_up(ceil_div(state.count(), token.count()), multiple));
}

Held blocks_held(const Serving& serving, const CachedLayers& layers, Count block, Count in_flight) {
  const Count context = serving.context;
  const auto blocks = [&](Count tokens) { return ceil_div(std::min(tokens, context), block); };
  if (layers.keeps == Keeps::kWindow) return window_blocks(layers.span, block, context, in_flight);
  if (layers.keeps == Keeps::kChunk) return {blocks(layers.span + in_flight), blocks(layers.span)};
  if (layers.is_full()) {
    const Count whole = blocks(ceil_div(context, serving.layout().dcp));
    return {whole, whole};
  }
  const StateMode mode = state_mode(serving);
  if (mode == StateMode::kAll) return {blocks(context), blocks(context)};
  const Count states = serving.options().draft_tokens + (mode == StateMode::kAlign ? 2 : 1);
  const bool has_checkpoint =
      mode == StateMode::kAlign && is_mamba2(serving) && serving.follows(Rule::kStateCheckpoint);
  return {states + (has_checkpoint ? 1 : 0), states};
}

void add_to_batching(const Serving& serving, const CachedLayers& layers, Count block, Bytes group_bytes, Count held,
                     Batching& batching) {
  if (layers.is_state() && state_mode(serving) != StateMode::kAll) {
    batching.fixed += group_bytes * held;
  } else {
    batching.ramps.push_back({group_bytes.real() / (block * serving.layout().dcp).real(), layers.span});
  }
}

Paging page_groups(const Serving& serving, const Stage& stage, Count in_flight, Working* working) {
  std::vector<CachedLayers> all = cached_layers(serving, stage, storage_of(serving), working);
  merge_if_uniform(all);
  const Count size = group_size(serving, all);
  const Bytes page = std::max(page_bytes(serving, all), Bytes(1));

  Paging paging{.block_tokens = serving.context};
  bool has_attention = false;
  Count padding;
  for (const CachedLayers& layers : all) {
    const Count groups = ceil_div(layers.in_model, size);
    paging.groups += groups;
    paging.block_bytes = std::max(paging.block_bytes, page * ceil_div(layers.here, groups));
    padding += groups * size - layers.in_model;
    if (layers.is_state() || layers.bytes == Bytes()) continue;
    paging.block_tokens =
        std::exchange(has_attention, true) ? std::min(paging.block_tokens, page / layers.bytes) : page / layers.bytes;
  }
  // A stage whose layers cache nothing sets no limit, so long as its weights fit.
  paging.block_bytes = std::max(paging.block_bytes, Bytes(1));

  for (const CachedLayers& layers : all) {
    const Count groups = ceil_div(layers.in_model, size);
    const Count block = layers.is_state() || layers.bytes == Bytes() ? paging.block_tokens : page / layers.bytes;
    const Held held = blocks_held(serving, layers, block, in_flight);
    paging.admitted += held.admitted * groups;
    paging.decoding += held.decoding * groups;
    add_to_batching(serving, layers, block, paging.block_bytes * groups, held.decoding, paging.batching);
  }
  paging.batching.page_tokens = has_attention ? paging.block_tokens * serving.layout().dcp : 1;
  paging.printed = paging.admitted;
  if (working != nullptr && all.size() > 1) {
    working->add(cat(plural(paging.groups, "group"), " of ", plural(size, "layer"),
                     padding > 0 ? cat(", ", padding, " of them padding,") : "", " share pages of ",
                     working->exact(page)));
  }
  return paging;
}

}  // namespace

// vLLM charges every request the prompt tokens in flight beside its window, though only one at a time holds them.
Held window_blocks(Count window, Count block, Count context, Count in_flight) {
  const auto blocks = [&](Count tokens) { return ceil_div(std::min(tokens, context), block); };
  return {blocks(window - 1 + in_flight) + 1, std::min(blocks(window - 1) + 1, blocks(context))};
}

Paging page_layers(const Serving& serving, const Stage& stage, const Flags& flags, Working* working) {
  const Count overlapping = serving.layout().pp + (serving.options().overlap ? 1 : 0);
  const Count steps = serving.follows(Rule::kTwoStepsInFlight) ? overlapping : 1;
  const bool is_compressed = has_compressed_rule(*serving.footprint.model, kEngine, serving.facts().release);
  Paging paging =
      (is_compressed ? page_compressed_layers : page_groups)(serving, stage, flags.batch_tokens * steps, working);
  paging.batching.step_tokens = flags.batch_tokens;
  return paging;
}

}  // namespace kvcalc::vllm
