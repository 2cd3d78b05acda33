#include "engine/sglang/costs.hpp"

#include <algorithm>
#include <cmath>

#include "engine/serving/layers.hpp"
#include "engine/sglang/defaults.hpp"
#include "engine/sglang/families.hpp"
#include "engine/sglang/options.hpp"
#include "engine/sglang/versions.hpp"
#include "size/cache.hpp"

namespace kvcalc::sglang {
namespace {

using Holds = CachePart::Holds;

constexpr Count kFloatBits = 32;
constexpr Bytes kFloat{4};
constexpr Bytes kHalf{2};

// The others' prediction layers take their cache from what the share leaves free.
constexpr std::string_view kChargedOwnDrafts = "deepseek* kimi_k2 glm4_moe* glm_moe_dsa bailing* hy_v* qwen4_exp*";

Storage storage_of(const Serving& serving) {
  const Count asked = serving.options().state_bits;
  return {.packs_sparse_latent = !is_server_blackwell(serving.device()) && serving.device().vendor != "amd",
          .state_bits = asked > 0 ? asked : kFloatBits,
          .frees_windows = frees_windows(serving)};
}

// Layers that borrow another's choice of tokens had room for an indexer all the same.
void add_unused_indexers(std::vector<CachedLayers>& layers, Working* working) {
  Bytes widest;
  for (const CachedLayers& each : layers) widest = std::max(widest, each.is_full() ? each.bytes : Bytes());
  for (CachedLayers& each : layers) {
    if (!each.is_full() || each.is_draft || each.bytes == widest) continue;
    if (working != nullptr) {
      working->add(cat("This release adds an unused indexer of ", working->exact(widest - each.bytes), " to ",
                       plural(each.here, "layer")));
    }
    each.bytes = widest;
  }
}

// A draft keeps every token. Its layers are charged as if they were the model's, unless it guesses whole blocks.
double draft_token(const Serving& serving, const std::vector<CachedLayers>& layers, Working* working) {
  const bool guesses_blocks = has_word("dflash dspark", serving.draft().method);
  if (!guesses_blocks && !serving.follows(since::kDraftInBudget)) return 0;
  if (serving.draft().own_layers > 0 && !is_family(serving, kChargedOwnDrafts)) return 0;
  Bytes like;
  for (const CachedLayers& each : layers) {
    if (each.is_full() && !each.is_draft) like = std::max(like, each.bytes);
  }
  Bytes charged;
  for (const CachedLayers& each : layers) {
    if (!each.is_draft || each.is_state()) continue;
    const Bytes bytes = guesses_blocks || like == Bytes() ? each.bytes : like;
    charged += bytes * each.here * serving.layout().dcp;
    if (working != nullptr && bytes != each.bytes)
      working->add(cat("SGLang charges each of the draft's layers as one of the model's: ", working->exact(bytes)));
  }
  return charged.real();
}

// An nvfp4 cache is read through a copy of one layer at 8 bits. Only the large Blackwell cards' kernels do without.
double unpacked_token(const Serving& serving) {
  const CachePart* part = serving.find_part(Holds::kKeysAndValues);
  if (part == nullptr || serving.footprint.key_format->name != "nvfp4") return 0;
  if (is_server_blackwell(serving.device()) && attention_backend(serving) == "trtllm_mha") return 0;
  return (heads_on_one_device(*part, serving.layout().tp) * (part->key_width.value + part->value_width.value)).real();
}

// Without recurrent state, every layer gets room: also one that borrows another's cache, or attends to an image.
double with_cacheless(const Serving& serving, const Stage& stage, Working* working) {
  Count cached;
  for (std::size_t index = 0; index < stage.layers.size(); ++index) {
    if (!serving.architecture().kinds[index].parts.empty()) cached += stage.layers[index];
  }
  if (serving.has_state() || cached == 0 || cached == layer_count(stage)) return 1;
  if (working != nullptr)
    working->add(
        cat("SGLang gives the same room to ", plural(layer_count(stage) - cached, "layer"), " that cache nothing"));
  return layer_count(stage).real() / cached.real();
}

// Gemma 4's class does not say which layers a stage holds.
double other_stages(const Serving& serving, const Stage& stage, Working* working) {
  if (serving.layout().pp == 1 || !is_family(serving, "gemma4*")) return 1;
  if (working != nullptr) working->add("SGLang charges each stage of this model for the layers of all");
  return 1 / serving.share_of_layers(stage);
}

// From 1.0, a chain of drafts through Gated DeltaNet keeps each token's update in place of a whole state.
Bytes verified_states(const Serving& serving, const Stage& stage, Bytes state) {
  if (serving.draft().tokens == 0) return {};
  const Count tokens = serving.draft().tokens + 1;
  const bool keeps_updates = serving.follows(since::kOne) && own_options(serving).draft_branches == 1 &&
                             is_family(serving, "qwen3_next qwen3_5* qwen4_exp*");
  // FlashInfer's kernel, which keeps whole states, takes over for a 16-bit state on Blackwell.
  const bool is_flashinfer = is_server_blackwell(serving.device()) && serving.options().state_bits == kHalfBits;
  if (!keeps_updates || is_flashinfer) return state * tokens;
  Bytes updates;
  for (std::size_t index = 0; index < stage.layers.size(); ++index) {
    for (const CachePart& part : serving.architecture().kinds[index].parts) {
      const Count heads = heads_on_one_device(part, serving.layout().tp) * stage.layers[index];
      const Count width = part.key_width.value;
      // A head's state is square, so an update is a key, a value and a gate.
      const Count side = checked::truncate(std::sqrt(width.real()));
      if (part.holds == Holds::kState) updates += kFloat * heads * (side * 2 + 1) * tokens;
      if (part.holds == Holds::kConvolution) updates += kHalf * heads * (tokens + width - 1);
    }
  }
  return updates;
}

}  // namespace

Costs costs_of(const Serving& serving, const Stage& stage, Working* working) {
  if (serving.facts().pages_compressed) return compressed_costs(serving, stage, working);
  std::vector<CachedLayers> layers = cached_layers(serving, stage, storage_of(serving), working);
  if (traits_of(serving).is_sparse_latent && !serving.follows(since::kSharedIndexers))
    add_unused_indexers(layers, working);
  const double draft = draft_token(serving, layers, working);
  std::erase_if(layers, [](const CachedLayers& each) { return each.is_draft; });
  const LayerTotals totals = total_layers(layers);
  const double all_layers = with_cacheless(serving, stage, working) * other_stages(serving, stage, working);
  return {.full = std::round(totals.full.real() * all_layers) + draft + unpacked_token(serving),
          .window = std::round(totals.window.real() * all_layers),
          .span = totals.span,
          .state = totals.state,
          .verified = verified_states(serving, stage, totals.state),
          .page = page_tokens(serving),
          .slots_each = totals.state > Bytes() ? state_slots_per_request(serving) : 0};
}

}  // namespace kvcalc::sglang
