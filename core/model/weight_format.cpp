#include "model/weight_format.hpp"

#include <algorithm>
#include <array>

#include "base/text.hpp"
#include "model/packing.hpp"
#include "model/weight_format_gguf.hpp"

namespace kvcalc {
namespace {

using Role = Tensor::Role;

struct Format {
  // kMlpsOfMixtures: in a mixture of experts attention stays at 16 bits, as most published checkpoints have it.
  enum class Reach { kLayers, kMlpsOfMixtures, kMlx, kEverything };

  std::string_view name;
  Packing packing;
  Reach reach = Reach::kLayers;
};
using Reach = Format::Reach;

constexpr int kMlxGroup = 64;
constexpr double kMostMxfp4Bits = 4.3;

constexpr auto kFormats = std::to_array<Format>({
    {"bf16", {16}},
    {"fp8", kChannelInt8},
    {"int8", {8, 128, 16}},
    {"int4", {4, 128, 16}},
    {"nvfp4", kNvfp4, Reach::kMlpsOfMixtures},
    {"mxfp4", kMxfp4, Reach::kMlpsOfMixtures},
    {"awq", awq_packing(4, 128)},
    {"gptq", gptq_packing(4, 128)},
    {"nf4", kNestedNf4},
    {"fp16", {16}},
    {"fp32", {32}, Reach::kEverything},
    {"mlx8", mlx_packing(8, kMlxGroup), Reach::kMlx},
    {"mlx6", mlx_packing(6, kMlxGroup), Reach::kMlx},
    {"mlx5", mlx_packing(5, kMlxGroup), Reach::kMlx},
    {"mlx4", mlx_packing(4, kMlxGroup), Reach::kMlx},
    {"mlx3", mlx_packing(3, kMlxGroup), Reach::kMlx},
    {"mlx2", mlx_packing(2, kMlxGroup), Reach::kMlx},
});

const Format* find_format(std::string_view name) {
  const auto found = std::ranges::find(kFormats, name, &Format::name);
  return found == kFormats.end() ? nullptr : &*found;
}

bool reaches(Reach reach, const Tensor& tensor, bool has_experts) {
  if (reach == Reach::kMlpsOfMixtures && has_experts && tensor.role != Role::kExpert && tensor.role != Role::kMlp)
    return false;
  if (reach != Reach::kMlx) return reach == Reach::kEverything || is_layer_matrix(tensor);
  return tensor.role != Role::kTower && (tensor.linear || tensor.role == Role::kEmbedding) &&
         tensor.columns % kMlxGroup == 0;
}

}  // namespace

std::span<const std::string_view> weight_format_names() {
  static const std::vector<std::string_view> names = [] {
    std::vector<std::string_view> all;
    all.reserve(kFormats.size() + gguf_mix_names().size());
    for (const Format& format : kFormats) all.push_back(format.name);
    all.insert(std::ranges::find_if(all, is_mlx_format), gguf_mix_names().begin(), gguf_mix_names().end());
    return all;
  }();
  return names;
}

bool is_gguf_mix(std::string_view name) { return std::ranges::count(gguf_mix_names(), name) > 0; }

bool is_mlx_format(std::string_view name) {
  const Format* format = find_format(name);
  return format != nullptr && format->reach == Reach::kMlx;
}

bool has_mxfp4_experts(const Weights& weights) {
  return lowercase(weights.format).contains("mxfp4") && std::ranges::any_of(weights.tensors, [](const Tensor& tensor) {
           return tensor.role == Role::kExpert && tensor.linear &&
                  tensor.stored.real() * 8 <= tensor.parameters().real() * kMostMxfp4Bits;
         });
}

std::vector<Bytes> requantised(const Weights& weights, std::string_view name) {
  if (is_gguf_mix(name)) return in_gguf_mix(weights, name);
  const Format* found = find_format(name);
  const Format& format = found != nullptr ? *found : kFormats.front();
  const bool keeps_experts = format.reach == Reach::kMlx && has_mxfp4_experts(weights);
  const bool has_experts = std::ranges::count(weights.tensors, Role::kExpert, &Tensor::role) > 0;
  std::vector<Bytes> sizes;
  sizes.reserve(weights.tensors.size());
  for (const Tensor& tensor : weights.tensors) {
    const Packing packing = reaches(format.reach, tensor, has_experts) ? format.packing : Packing{};
    sizes.push_back(keeps_experts && tensor.role == Role::kExpert ? tensor.stored : packing.bytes(tensor));
  }
  return sizes;
}

}  // namespace kvcalc
