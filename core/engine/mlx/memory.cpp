#include "engine/mlx/memory.hpp"

#include <algorithm>
#include <array>

#include "engine/mlx/families.hpp"

namespace kvcalc::mlx {
namespace {

using Holds = CachePart::Holds;
using Keeps = CachePart::Keeps;

// Read from mlx-lm's cache.py, and from the Metal kernels of MLX 0.32.
constexpr Count kGrowthStep = 256;
constexpr Bytes kHalf{2};
constexpr Bytes kFloat{4};
constexpr std::array<Count, 5> kFusedHeadSizes{64, 72, 80, 96, 128};

// Measured on the CPU back end: the copies of a layer's scores that are alive at once.
constexpr double kScoreCopies = 1.1;
constexpr double kQuantisedScoreCopies = 2.15;

// Fitted to the peak memory in mlx-lm's BENCHMARKS.md: the 16-bit copies of a step's widest tensor.
constexpr Count kActivationCopies = 16;

Count cached_elements(const Model& model, const CachePart& part, Count heads) {
  if (part.holds == Holds::kIndexer) return part.entry_elements() * (caches_indexer_twice(model) ? 2 : 1);
  if (part.holds != Holds::kLatent || !caches_whole_heads(model)) return part.entry_elements();
  // Each head's keys and values, as the up-projection makes them from the latent.
  for (const Tensor& tensor : model.weights.tensors) {
    if (tensor.linear && tensor.module.contains("kv_b_proj"))
      return tensor.rows + heads * (part.key_width.value - tensor.columns);
  }
  return part.entry_elements();
}

bool is_fused(const Footprint& footprint, const CachePart& part) {
  return footprint.key_format->block_elements == 1 && !has_own_attention(*footprint.model) &&
         part.key_width.value == part.value_width.value &&
         std::ranges::count(kFusedHeadSizes, part.key_width.value) > 0;
}

class Counter {
 public:
  Counter(const Footprint& footprint, Count context, Count prompt_step, Working* working)
      : footprint_(footprint), model_(*footprint.model), context_(context), step_(prompt_step), working_(working) {}

  void add_state(const CachePart& part, Count layers) {
    const bool is_half = part.holds == Holds::kConvolution || has_16_bit_state(model_);
    held.state += (is_half ? kHalf : kFloat) * part.entry_elements() * layers;
  }

  void add_cache(const LayerKind& kind, const CachePart& part, Count layers) {
    const bool slides =
        part.keeps != Keeps::kEverything && (keeps_windows(model_) || part.span.origin == Fact::Origin::kUser);
    const Count span = slides ? part.span.value + (part.keeps == Keeps::kChunk ? kGrowthStep : 0) : 0;
    const Count whole = round_up(ceil_div(context_, part.stride), kGrowthStep);
    const Count entries = slides ? std::min(whole, span) : whole;
    const Count elements = cached_elements(model_, part, kind.query_heads);
    const Bytes token =
        (part.is_attention() && !slides ? footprint_.key_format->bytes(elements) : kHalf * elements) * layers;
    held.cache += token * entries;
    held.batching.ramps.push_back({token.real() / part.stride.real(), span});

    const Count in_step = std::min(whole, entries + step_);
    held.overhang += token * (in_step - entries);
    if (part.is_attention() && !is_fused(footprint_, part)) {
      const double copies = footprint_.key_format->block_elements > 1 ? kQuantisedScoreCopies : kScoreCopies;
      held.scores = std::max(held.scores, scaled(kHalf * kind.query_heads * step_ * in_step, copies));
    }
    if (working_ == nullptr) return;
    working_->add(cat(plural(layers, "layer"), " × ", elements, " elements = ", working_->exact(token), " a token × ",
                      entries, entries == whole ? " tokens, a multiple of 256 = " : " tokens (its window) = ",
                      working_->exact(token * entries)),
                  {&footprint_.architecture.depth, &part.heads, &part.key_width, &part.value_width, &part.span});
  }

  Held held;

 private:
  const Footprint& footprint_;
  const Model& model_;
  Count context_;
  Count step_;
  Working* working_;
};

}  // namespace

Held held_by_request(const Footprint& footprint, Count context, Count prompt_step, Working* working) {
  const Architecture& architecture = footprint.architecture;
  const std::vector<Count> layers = layers_by_kind(architecture);
  Counter counter(footprint, context, prompt_step, working);
  for (std::size_t index = 0; index < layers.size(); ++index) {
    for (const CachePart& part : architecture.kinds[index].parts) {
      if (part.is_state()) {
        counter.add_state(part, layers[index]);
      } else if (layers[index] > 0) {
        const bool in_all = part.holds == Holds::kIndexer && indexes_every_layer(*footprint.model);
        counter.add_cache(architecture.kinds[index], part, in_all ? count_of(architecture.layers) : layers[index]);
      }
    }
  }
  if (working != nullptr && counter.held.state > Bytes()) {
    working->add(cat(working->exact(counter.held.state), " of recurrent state"));
  }
  return std::move(counter.held);
}

Bytes activations(const Architecture& architecture, Count prompt_step) {
  // Each chosen expert has its own copy of a token's input as well as its inner layer.
  const Count routed = architecture.active_experts * (architecture.expert_width + architecture.hidden_size) / 2;
  return kHalf * std::max({architecture.mlp_width, routed, architecture.hidden_size}) * prompt_step * kActivationCopies;
}

}  // namespace kvcalc::mlx
