#include "read/safetensors/checkpoint.hpp"

#include <algorithm>
#include <cmath>
#include <map>
#include <tuple>

#include "read/document.hpp"
#include "read/safetensors/placement.hpp"
#include "read/storage/scheme.hpp"
#include "read/storage/summary.hpp"

namespace kvcalc {
namespace {

using Role = Tensor::Role;

struct Checkpoint {
  std::vector<Tensor> tensors;
  std::map<std::string, Bytes, std::less<>> bytes_by_type;
  bool packed = false;

  [[nodiscard]] std::string main_type() const {
    return std::ranges::max_element(bytes_by_type, {}, [](const auto& type) { return type.second; })->first;
  }
};

// The bits of a weight inside an integer tensor: the fewest that the config's scheme has.
double packed_bits_of(const Scheme& scheme) {
  float bits = scheme.experts.value_or(scheme.packing).bits;
  for (const Scheme::Rule& rule : scheme.rules) bits = bits < 8 ? bits : std::min(bits, rule.packing.bits);
  return std::min(bits, 8.0F);
}

Result<Checkpoint> read_checkpoint(std::string_view headers, const Model& model, double packed_bits) {
  Checkpoint checkpoint;
  std::map<std::tuple<int, Role, std::string_view, Count>, Tensor> merged;
  KVCALC_TRY(read_safetensors_headers(headers, [&](const StoredTensor& stored) {
    const std::optional<Tensor> tensor = place_tensor(stored, model, packed_bits);
    if (!tensor) return;
    checkpoint.bytes_by_type[std::string(stored.dtype)] += stored.bytes;
    checkpoint.packed = checkpoint.packed || (is_packed(stored) && tensor->rows > 0);
    const auto [sum, first] =
        merged.try_emplace({tensor->layer, tensor->role, tensor->module, tensor->columns}, *tensor);
    if (first) return;
    sum->second.rows += tensor->rows;
    sum->second.stored += tensor->stored;
  }));
  const Count experts = model.architecture.experts;
  for (auto& [key, tensor] : merged) {
    if (tensor.role == Role::kExpert && experts > 0 && tensor.rows % experts == 0) {
      tensor.rows = tensor.rows / experts;
      tensor.copies = experts;
    }
    checkpoint.tensors.push_back(tensor);
  }
  return checkpoint;
}

Result<> check_layers(const Checkpoint& checkpoint, const Model& model) {
  std::vector<bool> held(static_cast<std::size_t>(model.architecture.depth.value.value()));
  for (const Tensor& tensor : checkpoint.tensors) {
    if (tensor.layer != Tensor::kNoLayer) held[static_cast<std::size_t>(tensor.layer)] = true;
  }
  // With no list of tensors to say which layers have any, the last one stands for all.
  int missing = held.empty() || !held.back() ? static_cast<int>(held.size()) - 1 : Tensor::kNoLayer;
  for (const Tensor& tensor : model.weights.tensors) {
    if (tensor.layer != Tensor::kNoLayer && !held[static_cast<std::size_t>(tensor.layer)]) missing = tensor.layer;
  }
  if (missing == Tensor::kNoLayer && !checkpoint.tensors.empty()) return {};
  return refuse("The safetensors files hold nothing of layer ", missing,
                ": a shard is missing, or they are another model's. Give all of them, or config.json alone.");
}

Count parameters_outside_towers(const std::vector<Tensor>& tensors) {
  Count parameters = 0;
  for (const Tensor& tensor : tensors) parameters += tensor.role == Role::kTower ? 0 : tensor.parameters();
  return parameters;
}

// Keeps the config's shapes, and shares the checkpoint's bytes out among them: each layer's experts, the rest of each
// layer, the towers, the head and the embeddings come to what the headers say.
void take_bytes(const Checkpoint& checkpoint, std::vector<Tensor>& tensors) {
  struct Share {
    Bytes estimated;
    Bytes stored;
  };
  const bool experts_found = std::ranges::count(checkpoint.tensors, Role::kExpert, &Tensor::role) > 0;
  std::map<std::pair<int, Role>, Share> shares;
  const auto share_of = [&](const Tensor& tensor) -> Share& {
    const Role role = tensor.role;
    if (role == Role::kEmbedding || role == Role::kHead || role == Role::kTower)
      return shares[{Tensor::kNoLayer, role}];
    return shares[{tensor.layer, role == Role::kExpert && experts_found ? role : Role::kMlp}];
  };
  for (const Tensor& tensor : checkpoint.tensors) share_of(tensor).stored += tensor.stored;
  // A text-only export leaves out the towers that its config still describes, and a tied one the head.
  std::erase_if(tensors, [&](const Tensor& tensor) {
    return (tensor.role == Role::kTower || tensor.role == Role::kHead) && share_of(tensor).stored == Bytes();
  });
  for (const Tensor& tensor : tensors) share_of(tensor).estimated += tensor.stored;
  for (Tensor& tensor : tensors) {
    Share& left = share_of(tensor);
    const Bytes estimate = tensor.stored;
    tensor.stored =
        estimate == left.estimated ? left.stored : scaled(left.stored, estimate.real() / left.estimated.real());
    left.estimated -= estimate;
    left.stored -= tensor.stored;
  }
  for (const auto& [place, left] : shares) {
    if (left.stored == Bytes()) continue;
    tensors.push_back({.role = place.second, .layer = place.first, .rows = 0, .stored = left.stored});
  }
}

}  // namespace

Result<Json> summarise_checkpoint(JsonView document, std::string_view headers) {
  Model model = KVCALC_TRY(read_model(document));
  const Scheme scheme = KVCALC_TRY(read_scheme(document));
  const Checkpoint checkpoint = KVCALC_TRY(read_checkpoint(headers, model, packed_bits_of(scheme)));
  KVCALC_TRY(check_layers(checkpoint, model));

  // A config's shapes say more than a header's (which rows of a fused matrix are keys), where the two agree.
  Weights& weights = model.weights;
  const double counted = parameters_outside_towers(weights.tensors).real();
  const double found = parameters_outside_towers(checkpoint.tensors).real();
  if (counted > 0 && (checkpoint.packed || std::abs(found - counted) < counted / 1000)) {
    take_bytes(checkpoint, weights.tensors);
  } else {
    weights.tensors = checkpoint.tensors;
  }
  weights.tied_head = std::ranges::count(checkpoint.tensors, Role::kHead, &Tensor::role) == 0;
  const std::string type = checkpoint.main_type();
  weights.float32 = type == "F32";
  if (scheme.name.empty() || !scheme.doubt.empty()) {
    weights.format = type == "F32" ? "fp32" : type == "F16" ? "fp16" : lowercase(type.substr(0, 16));
  }
  return summarise_weights(weights);
}

}  // namespace kvcalc
