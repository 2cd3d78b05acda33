#include "engine/serving/overhead.hpp"

#include <algorithm>

namespace kvcalc {
namespace {

using Holds = CachePart::Holds;

// Read from vLLM's source.
constexpr Count kHalfBytes = 2;
constexpr Count kFloatBytes = 4;
constexpr Count kLatentPrefillChunk = 65'536;
constexpr Count kExpandedHeadWidth = 256;  // a key without its rotary part, and a value
constexpr Count kSparseKernelHeads = 64;   // FlashMLA pads a rank's queries to so many

// Fitted to logs.
constexpr Count kHiddenCopies = 4;         // alive around a layer
constexpr Count kSampledHiddenCopies = 2;  // and beside the logits
constexpr Count kMlpCopies = 3;            // gate, up and their product
constexpr Factors kPeak{0.6, 1.15};
constexpr GibRange kLibraryWorkspace{0.05, 0, 0.5};  // cuBLAS's, and what compiling leaves behind
constexpr GibRange kEncoderPeak{0.5, 0, 2};
constexpr GibRange kSwitchedCollectives{1.85, 0.4, 3};
constexpr GibRange kSwitchedAmdCollectives{1.85, 0.4, 10};
constexpr GibRange kLinkedCollectives{0.55, 0.1, 2};  // over NVLink, without the switch's multicast
constexpr GibRange kBusCollectives{0.3, 0, 1.3};
constexpr GibRange kBusAmdCollectives{0.05, 0, 1.3};
constexpr GibRange kHostShare{2.5, 0, 5};

// Two buffers, each as wide as the wider of an expert's input and output, for every token and chosen expert.
Bytes expert_workspace(const Serving& serving, Count tokens) {
  const Architecture& architecture = serving.architecture();
  const Count width = architecture.expert_width / (serving.spreads_whole_experts() ? 1 : serving.layout().tp);
  const Count input = serving.facts().expert_input;
  const Count row = std::max(width * 2, input) + std::max(width, input);
  return Bytes(tokens * serving.layout().dp * architecture.active_experts * row * kHalfBytes);
}

// A latent is expanded to keys and values, a chunk of the context at a time. Sparse attention instead widens each
// query, and its result, to the latent.
Bytes latent_attention(const Serving& serving, Count tokens) {
  Count heads;
  Count width;
  for (const LayerKind& kind : serving.architecture().kinds) {
    heads = std::max(heads, kind.query_heads / serving.layout().tp);
    for (const CachePart& part : kind.parts) width = std::max(width, part.is_attention() ? part.key_width.value : 0);
  }
  if (serving.find_part(Holds::kIndexer) && (serving.find_part(Holds::kLatent) || serving.facts().pages_compressed))
    return Bytes(tokens * round_up(heads, kSparseKernelHeads) * width * 2 * kHalfBytes);
  return serving.find_part(Holds::kLatent) ? Bytes(kLatentPrefillChunk * heads * kExpandedHeadWidth * kHalfBytes)
                                           : Bytes();
}

}  // namespace

Activations activations(const Serving& serving, const Stage& stage, const Step& step) {
  const Architecture& architecture = serving.architecture();
  const Count element = serving.weight_format() == "fp32" ? kFloatBytes : kHalfBytes;
  const Bytes hidden(step.tokens * architecture.hidden_size * element);
  const Bytes experts = expert_workspace(serving, std::min(step.tokens, step.expert_tokens.value_or(step.tokens)));
  const Bytes mlp(step.tokens * architecture.mlp_width / serving.layout().tp * kMlpCopies * element);
  const Bytes widest = std::max({mlp, latent_attention(serving, step.tokens), step.keeps_experts ? Bytes() : experts});
  const Bytes sampler =
      serving.is_last(stage) ? step.logits * architecture.vocabulary + hidden * kSampledHiddenCopies : Bytes();

  Activations found{
      .kept = Estimate::around(step.keeps_experts ? experts : Bytes(), kPeak) + Estimate::of(kLibraryWorkspace),
      .peak = Estimate::around(std::max(hidden * kHiddenCopies + widest, sampler), kPeak),
  };
  if (serving.runs_encoders() && serving.is_first(stage) && step.encodes) found.peak += Estimate::of(kEncoderPeak);
  return found;
}

Estimate communication(const Serving& serving, bool multicasts) {
  if (serving.layout().tp * (serving.architecture().experts > 0 ? serving.layout().dp : 1) == 1) return {};
  const bool is_amd = serving.device().vendor == "amd";
  const bool has_switch = is_switched(serving.device());
  if (is_amd) return Estimate::of(has_switch ? kSwitchedAmdCollectives : kBusAmdCollectives);
  if (has_switch && multicasts) return Estimate::of(kSwitchedCollectives);
  return Estimate::of(has_switch || serving.device().link > 0 ? kLinkedCollectives : kBusCollectives);
}

Estimate host_share(const Device& device) { return device.system > Bytes() ? Estimate::of(kHostShare) : Estimate{}; }

void set_pool(const Serving& serving, const Stage& stage, const Estimate& weights, const Estimate& runtime,
              const Estimate& pool, Plan& plan, Working* working) {
  const Scenario& scenario = serving.scenario;
  plan.memory = serving.device().memory;
  plan.weights = weights.typical;
  plan.runtime = runtime.typical + stage.overhead;
  if (scenario.kv_pool) {
    plan.pool = *scenario.kv_pool;
    if (working != nullptr) working->add(cat("The measured pool: ", working->exact(plan.pool)));
    return;
  }
  // The user's reserve costs only what the engine would not leave free anyway.
  const Bytes left_free = plan.memory - weights.typical - runtime.typical - pool.typical;
  const Bytes reserved = scenario.reserve ? std::max(*scenario.reserve - left_free, Bytes()) : Bytes();
  const Estimate net = pool - Estimate::exact(stage.overhead + reserved);
  plan.runtime += reserved;
  plan.pool = net.typical;
  plan.pool_low = std::max(net.low, Bytes());
  plan.pool_high = std::max(net.high, Bytes());
  if (working == nullptr) return;
  const Bytes own = stage.overhead + reserved;
  working->add(cat(own > Bytes() ? cat("Less ", working->size(own), " of your own overhead and reserve, the") : "The",
                   " pool is ", working->size(net.typical), "; logs suggest ", working->size(*plan.pool_low), " to ",
                   working->size(*plan.pool_high)));
}

}  // namespace kvcalc
