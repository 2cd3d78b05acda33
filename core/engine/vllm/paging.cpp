#include "engine/vllm/paging.hpp"

#include <algorithm>
#include <utility>

#include "engine/serving/layers.hpp"

namespace kvcalc::vllm {
namespace {

using Holds = CachePart::Holds;
using Keeps = CachePart::Keeps;

// With prefix caching, state is kept for the last whole block too, or for every block.
enum class StateMode { kNone, kAlign, kAll };

// All read from the source.
constexpr Count kFirstBlock = 16;
constexpr Count kLongerBlock = 64;
constexpr Count kLatentBlockBesideState = 128;
constexpr Count kSparseBlock = 128;  // what MiniMax-M3's attention chooses among
constexpr Count kMambaChunk = 128;
constexpr Count kPlainEnds = 2;  // of a TurboQuant cache
constexpr double kPadsToQuarter = 1.25;
constexpr double kPadsToHalf = 1.5;
constexpr Count kFloatBits = 32;

// A page of one layer's, and the tokens that the narrowest block holds.
struct Page {
  Bytes bytes;
  Count least_block;

  // A narrower layer gets a longer block where that fills the page exactly, and is padded where not.
  [[nodiscard]] Count block_of(const CachedLayers& layers) const {
    const Bytes least = layers.bytes * least_block;
    const bool fills = least > Bytes() && bytes.count() % least.count() == 0;
    return !layers.is_state() && fills ? bytes / layers.bytes : least_block;
  }
};

StateMode state_mode(const Serving& serving) {
  const bool by_default = serving.follows(since::kStatePrefixCaching);
  if (!serving.has_state() || !serving.scenario.prefix_caching.value_or(by_default)) return StateMode::kNone;
  return has_mamba2(serving) && !by_default ? StateMode::kAll : StateMode::kAlign;
}

Storage storage_of(const Serving& serving) {
  const std::string_view family = serving.footprint.model->family;
  Count state_bits = serving.options().state_bits;
  if (state_bits == 0 && family == "nemotron_h" && !serving.follows(since::kNemotronStateType)) state_bits = kHalfBits;
  if (state_bits == 0 && is_listed("kimi_linear glm5_next*", family)) state_bits = kFloatBits;
  const bool packs_by_default = !is_server_blackwell(serving.device()) && serving.device().vendor != "amd";
  const bool has_plain_ends = serving.footprint.key_format->name.starts_with("turboquant") && !serving.has_state();
  return {.packs_sparse_latent = packs_by_default || own_options(serving).packs_latent,
          .state_bits = state_bits,
          .extra_convolution = serving.draft().tokens,
          .frees_windows = serving.options().window_pool,
          .plain_ends = has_plain_ends ? kPlainEnds : 0};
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

Count usual_block(const Serving& serving) {
  if (serving.footprint.model->family.starts_with("minimax_m3"))
    return serving.options().block_size.value_or(kSparseBlock);
  const bool is_longer = serving.follows(since::kLongerBlocks) || serving.device().vendor == "intel" ||
                         serving.find_part(Holds::kIndexer) ||
                         (serving.find_part(Holds::kLatent) && serving.has_state());
  return serving.options().block_size.value_or(is_longer ? kLongerBlock : kFirstBlock);
}

// Every page is as large as the largest. The model's attention block grows until its page holds one layer's state.
Page page_of(const Serving& serving, const std::vector<CachedLayers>& all) {
  Bytes token;
  Bytes own_token;
  Bytes indexer;  // has pages of its own
  Bytes state;
  for (const CachedLayers& each : all) {
    Bytes& widest = each.is_state() ? state : token;
    widest = std::max(widest, each.bytes);
    if (!each.is_state() && !each.is_draft) own_token = std::max(own_token, each.bytes);
    indexer = std::max(indexer, each.indexer);
  }
  if (token == Bytes()) return {std::max(state, Bytes(1)), serving.context};
  Count multiple = usual_block(serving);
  if (serving.find_part(Holds::kLatent) && serving.follows(since::kLongLatentBlocks))
    multiple = std::max(multiple, kLatentBlockBesideState);
  if (is_server_blackwell(serving.device()) && serving.follows(since::kLongerBlocks))
    multiple = std::max(multiple, kLongerBlock);
  if (state_mode(serving) == StateMode::kAll) multiple = kMambaChunk;
  const Bytes aligned =
      (serving.follows(since::kDraftWindowsApart) || own_token == Bytes() ? token : own_token) - indexer;
  const Count block = std::max(usual_block(serving), round_up(ceil_div(state.count(), aligned.count()), multiple));
  return {token * block, block};
}

// Layers share a block table if they keep the same tokens in blocks of one length.
void merge_alike(const Page& page, std::vector<CachedLayers>& all) {
  std::vector<CachedLayers> merged;
  for (const CachedLayers& each : all) {
    const auto same = std::ranges::find_if(merged, [&](const CachedLayers& other) {
      return other.keeps == each.keeps && other.span == each.span && page.block_of(other) == page.block_of(each);
    });
    if (same == merged.end()) {
      merged.push_back(each);
      continue;
    }
    same->here += each.here;
    same->in_model += each.in_model;
    same->is_draft &= each.is_draft;
  }
  all = std::move(merged);
}

Count group_size(const Serving& serving, std::vector<CachedLayers> all) {
  if (serving.follows(since::kDraftWindowsApart))
    std::erase_if(all, [](const CachedLayers& each) { return each.is_draft && each.keeps == Keeps::kWindow; });
  const auto [rarest, commonest] = std::ranges::minmax(all, {}, &CachedLayers::in_model);
  const double within = serving.follows(since::kGroupsPadToHalf)      ? kPadsToHalf
                        : serving.follows(since::kGroupsPadToQuarter) ? kPadsToQuarter
                                                                      : 1;
  return commonest.in_model.real() < rarest.in_model.real() * within ? commonest.in_model : rarest.in_model;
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
  // Where a request's tokens are spread, the state at the last whole block lags behind the one before the newest.
  const bool lags = serving.layout().dcp > 1 && serving.follows(since::kLaggingState);
  const Count states = serving.draft().tokens + (mode != StateMode::kAlign ? 1 : lags ? 3 : 2);
  const bool has_checkpoint = mode == StateMode::kAlign &&
                              serving.follows(has_mamba2(serving) ? since::kMambaCheckpoint : since::kStateCheckpoint);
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
  const Page page = page_of(serving, all);
  merge_alike(page, all);
  const Count size = group_size(serving, all);

  Paging paging{.block_tokens = page.least_block};
  Count padding;
  for (const CachedLayers& layers : all) {
    const Count groups = ceil_div(layers.in_model, size);
    paging.groups += groups;
    paging.block_bytes = std::max(paging.block_bytes, page.bytes * ceil_div(layers.here, groups));
    padding += groups * size - layers.in_model;
  }
  // A stage whose layers cache nothing sets no limit, so long as its weights fit.
  paging.block_bytes = std::max(paging.block_bytes, Bytes(1));

  for (const CachedLayers& layers : all) {
    const Count groups = ceil_div(layers.in_model, size);
    const Count block = page.block_of(layers);
    const Held held = blocks_held(serving, layers, block, in_flight);
    paging.admitted += held.admitted * groups;
    paging.decoding += held.decoding * groups;
    add_to_batching(serving, layers, block, paging.block_bytes * groups, held.decoding, paging.batching);
  }
  // A pooled indexer keeps its unfinished pool in a block of its own.
  if (const CachePart* indexer = serving.find_part(Holds::kIndexer); indexer != nullptr && indexer->stride > 1) {
    paging.admitted += 1;
    paging.decoding += 1;
    paging.batching.fixed += paging.block_bytes;
  }
  const bool has_attention = !std::ranges::all_of(all, &CachedLayers::is_state);
  paging.batching.page_tokens = has_attention ? paging.block_tokens * serving.layout().dcp : 1;
  paging.printed = paging.admitted;
  if (working != nullptr && all.size() > 1) {
    working->add(cat(plural(paging.groups, "group"), " of ", plural(size, "layer"),
                     padding > 0 ? cat(", ", padding, " of them padding,") : "", " share pages of ",
                     working->exact(page.bytes)));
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
  const Count steps = serving.follows(since::kTwoStepsInFlight) ? overlapping : 1;
  const bool is_compressed = serving.facts().pages_compressed && !serving.scenario.window;
  const auto page = !is_compressed                           ? page_groups
                    : shares_cache(*serving.footprint.model) ? page_shared_cache
                                                             : page_compressed_layers;
  Paging paging = page(serving, stage, flags.batch_tokens * steps, working);
  paging.batching.step_tokens = flags.batch_tokens;
  return paging;
}

}  // namespace kvcalc::vllm
