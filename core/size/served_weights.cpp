#include "size/served_weights.hpp"

#include <algorithm>
#include <array>

#include "model/weight_format.hpp"

namespace kvcalc {
namespace {

using Role = Tensor::Role;

bool is_copied(Role role) { return role == Role::kLatent || role == Role::kRouter || role == Role::kSmall; }

Bytes& share_of(Spread& spread, Role role) {
  if (role == Role::kKeyValue) return spread.by_kv_head;
  if (role == Role::kExpert) return spread.experts;
  return is_copied(role) ? spread.copied : spread.split;
}

Arithmetic arithmetic_of(const Model& model) {
  Arithmetic arithmetic;
  std::vector<std::array<bool, 2>> halves(model.architecture.layers.size());
  for (const Tensor& tensor : model.weights.tensors) {
    const double count = tensor.rows.real() * tensor.columns.real() * tensor.copies.real();
    const Role role = tensor.role;
    arithmetic.all += count;
    if (tensor.layer < 0) continue;
    const bool is_mlp = role == Role::kMlp || role == Role::kExpert || role == Role::kRouter;
    if (tensor.layer < std::ssize(halves) && role != Role::kSmall)
      halves[static_cast<std::size_t>(tensor.layer)][is_mlp ? 1 : 0] = true;
    if (role == Role::kTower || role == Role::kEmbedding) continue;
    (role == Role::kExpert ? arithmetic.experts : is_copied(role) ? arithmetic.copied : arithmetic.split) += count;
  }
  for (const auto& [mixes, has_mlp] : halves) arithmetic.whole_layers += mixes && has_mlp ? 1 : 0.5;
  return arithmetic;
}

}  // namespace

ServedWeights serve_weights(const Model& model, std::string_view format, std::optional<Bytes> stated) {
  const Weights& weights = model.weights;
  ServedWeights served{.layers = std::vector<Spread>(model.architecture.layers.size()),
                       .arithmetic = arithmetic_of(model)};
  served.known = stated || !weights.tensors.empty();
  if (stated) {
    served.total = *stated;
    return served;
  }

  if (format.empty() && weights.float32) format = "bf16";
  const std::vector<Bytes> resized = format.empty() ? std::vector<Bytes>() : requantised(weights, format);
  for (std::size_t index = 0; index < weights.tensors.size(); ++index) {
    const Tensor& tensor = weights.tensors[index];
    const Bytes bytes = resized.empty() ? tensor.stored : resized[index];
    const bool in_layer = tensor.layer >= 0 && !served.layers.empty();
    Spread& spread = in_layer ? served.layers[std::min<std::size_t>(tensor.layer, served.layers.size() - 1)]
                     : tensor.role == Role::kEmbedding || tensor.role == Role::kTower ? served.first_stage
                                                                                      : served.last_stage;
    share_of(spread, tensor.role) += bytes;
    if (tensor.role == Role::kMlp && tensor.linear) spread.dense_mlp += bytes;
    served.total += bytes;
    if (tensor.role == Role::kTower) served.towers += bytes;
    if (tensor.role == Role::kEmbedding && weights.tied_head && served.tied_head == Bytes()) served.tied_head = bytes;
  }
  return served;
}

ParameterCounts count_parameters(const Model& model) {
  ParameterCounts counts;
  Count routed;
  Count embedded;
  for (const Tensor& tensor : model.weights.tensors) {
    counts.total += tensor.parameters();
    counts.stored += tensor.stored;
    if (tensor.role != Role::kTower) counts.text += tensor.parameters();
    if (tensor.role == Role::kExpert) routed += tensor.parameters();
    if (tensor.role == Role::kEmbedding) embedded += tensor.parameters();
  }
  const Architecture& shape = model.architecture;
  const Count idle_experts = std::max<Count>(shape.experts - shape.active_experts, 0);
  counts.active = shape.experts > 0 ? counts.text - routed / shape.experts * idle_experts : counts.text;
  // Model cards count the token table as active, but not the larger per-layer or n-gram tables beside it.
  const Count token_table = shape.vocabulary * shape.hidden_size;
  if (token_table > 0 && embedded > token_table * 2) counts.active = counts.active - (embedded - token_table);
  return counts;
}

}  // namespace kvcalc
