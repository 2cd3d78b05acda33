#include "engine/serving/overhead.hpp"

#include <algorithm>

namespace kvcalc {
namespace {

using Holds = CachePart::Holds;

constexpr Count kLatentPrefillChunk = 65'536;

// One row of cosines and sines for each position that the model allows.
Bytes rotary_table(const Serving& serving, Count element_bytes) {
  const CachePart* keys = serving.find_part(Holds::kKeysAndValues);
  const Count width = keys ? keys->key_width.value : serving.find_part(Holds::kLatent) ? 64 : 0;
  return Bytes(serving.footprint.model->context.value * width * element_bytes);
}

// MXFP4 kernels round each expert's matrices up: 2,880 × 2,880 becomes 3,072 × 2,944.
Bytes expert_padding(const Serving& serving, const Stage& stage) {
  const Architecture& architecture = serving.architecture();
  if (!serving.weight_format().empty() || !serving.footprint.model->weights.format.starts_with("MXFP4")) return {};
  const Count ranks = serving.layout().tp * serving.layout().dp;
  const bool whole = serving.spreads_whole_experts();
  const Count width = ceil_div(architecture.expert_width, whole ? 1 : ranks);
  const Count tile = serving.device().vendor == "amd" || is_server_blackwell(serving.device()) ? 256 : 128;
  const Count added =
      round_up(architecture.hidden_size, 256) * round_up(width, tile) - architecture.hidden_size * width;
  return Bytes(added * 3 * ceil_div(architecture.experts, whole ? ranks : 1) * layer_count(stage) * 17 / 32);
}

Bytes encoder_weights(const Serving& serving) {
  Bytes stored;
  for (const Tensor& tensor : serving.footprint.model->weights.tensors) {
    if (tensor.role == Tensor::Role::kTower) stored += std::min(tensor.stored, Bytes(tensor.parameters() * 2));
  }
  return stored / serving.layout().tp;
}

// Two buffers, each as wide as the wider of an expert's input and output, for every token and chosen expert.
Bytes expert_workspace(const Serving& serving, Count tokens) {
  const Architecture& architecture = serving.architecture();
  const Count width = architecture.expert_width / (serving.spreads_whole_experts() ? 1 : serving.layout().tp);
  const Count input = serving.facts().expert_input;
  const Count row = std::max(width * 2, input) + std::max(width, input);
  return Bytes(tokens * serving.layout().dp * architecture.active_experts * row * 2);
}

// A latent is expanded to keys and values, a chunk of the context at a time.
Bytes latent_expansion(const Serving& serving) {
  if (!serving.find_part(Holds::kLatent) || serving.find_part(Holds::kIndexer)) return {};
  Count heads;
  for (const LayerKind& kind : serving.architecture().kinds) heads = std::max(heads, kind.query_heads);
  return Bytes(kLatentPrefillChunk * (heads / serving.layout().tp) * 256 * 2);
}

}  // namespace

Estimate Estimate::gib(double typical, double low, double high) {
  return {scaled(kGiB, typical), scaled(kGiB, low), scaled(kGiB, high)};
}

Estimate Estimate::around(Bytes typical, double low_factor, double high_factor) {
  return {typical, scaled(typical, low_factor), scaled(typical, high_factor)};
}

Estimate operator+(const Estimate& left, const Estimate& right) {
  return {left.typical + right.typical, left.low + right.low, left.high + right.high};
}

Estimate operator-(const Estimate& left, const Estimate& right) {
  return {left.typical - right.typical, left.low - right.high, left.high - right.low};
}

Estimate Estimate::times(double factor) const {
  return {scaled(typical, factor), scaled(low, factor), scaled(high, factor)};
}

Count layer_count(const Stage& stage) {
  Count layers;
  for (const Count count : stage.layers) layers += count;
  return layers;
}

Estimate loaded_weights(const Serving& serving, const Stage& stage, Count rotary_bytes) {
  if (serving.scenario.weights || !serving.footprint.weights_known) return Estimate::exact(stage.weights);
  Estimate weights = Estimate::around(stage.weights, 1, is_unquantised(*serving.footprint.model) ? 1.005 : 1.02);
  weights += Estimate::around(rotary_table(serving, rotary_bytes) + expert_padding(serving, stage), 0.5, 1.2);
  if (serving.is_last(stage)) {
    // Draft layers are often left at 16 bits in a quantised checkpoint.
    weights += Estimate::around(stage.weights / layer_count(stage) * serving.draft_layers(), 0.5, 3);
  }
  const bool drops_encoders = serving.options().text_only && serving.scenario.engine->id != "trtllm";
  return drops_encoders && serving.is_first(stage) ? weights - Estimate::exact(encoder_weights(serving)) : weights;
}

Estimate activations(const Serving& serving, const Stage& stage, Count tokens, Bytes logits, bool keeps_experts) {
  const Architecture& architecture = serving.architecture();
  const Count element = serving.weight_format() == "fp32" ? 4 : 2;
  const Bytes hidden(tokens * architecture.hidden_size * element);
  const Bytes experts = expert_workspace(serving, tokens);
  const Bytes mlp(tokens * architecture.mlp_width / serving.layout().tp * 3 * element);
  const Bytes forward = hidden * 4 + std::max({mlp, latent_expansion(serving), keeps_experts ? Bytes() : experts});
  const Bytes sampler = serving.is_last(stage) ? logits * architecture.vocabulary + hidden * 2 : Bytes();

  Estimate peak = Estimate::around(std::max(forward, sampler) + (keeps_experts ? experts : Bytes()), 0.6, 1.15);
  peak += Estimate::gib(0.05, 0, 0.5);  // cuBLAS's workspace, and what compiling leaves behind
  if (serving.runs_encoders() && serving.is_first(stage)) peak += Estimate::gib(0.5, 0, 2);
  return peak;
}

Estimate communication(const Serving& serving) {
  if (serving.layout().tp * (serving.architecture().experts > 0 ? serving.layout().dp : 1) == 1) return {};
  const bool is_amd = serving.device().vendor == "amd";
  return is_switched(serving.device()) ? Estimate::gib(1.85, 0.4, is_amd ? 10 : 2.5)
                                       : Estimate::gib(is_amd ? 0.05 : 0.3, 0, 1.3);
}

Estimate host_share(const Device& device) { return device.system > Bytes() ? Estimate::gib(2.5, 0, 5) : Estimate{}; }

void set_pool(const Serving& serving, const Stage& stage, const Estimate& weights, const Estimate& runtime,
              const Estimate& pool, Plan& plan, Working* working) {
  const Scenario& scenario = serving.scenario;
  plan.memory = scenario.device.memory;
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
  plan.pool_low = net.low;
  plan.pool_high = net.high;
  if (working == nullptr) return;
  const Bytes own = stage.overhead + reserved;
  working->add(cat(own > Bytes() ? cat("Less ", working->size(own), " of your own overhead and reserve, the") : "The",
                   " pool is ", working->size(net.typical), "; logs suggest ", working->size(net.low), " to ",
                   working->size(net.high)));
}

}  // namespace kvcalc
