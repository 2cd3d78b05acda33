#include "read/gguf/tensors.hpp"

#include <algorithm>
#include <set>

#include "base/units.hpp"
#include "model/architecture.hpp"

namespace kvcalc {
namespace {

using Role = Tensor::Role;

struct BlockType {
  std::uint16_t id;
  std::uint16_t elements;
  std::uint16_t bytes;
};

// ggml's tensor types (ggml.h, v0.9.0), by id.
constexpr auto kBlockTypes = std::to_array<BlockType>({
    {0, 1, 4},      {1, 1, 2},      {2, 32, 18},   {3, 32, 20},    {6, 32, 22},    {7, 32, 24},
    {8, 32, 34},    {9, 32, 36},    {10, 256, 84}, {11, 256, 110}, {12, 256, 144}, {13, 256, 176},
    {14, 256, 210}, {15, 256, 292}, {16, 256, 66}, {17, 256, 74},  {18, 256, 98},  {19, 256, 50},
    {20, 32, 18},   {21, 256, 110}, {22, 256, 82}, {23, 256, 136}, {24, 1, 1},     {25, 1, 2},
    {26, 1, 4},     {27, 1, 8},     {28, 1, 8},    {29, 256, 56},  {30, 1, 2},     {34, 256, 54},
    {35, 256, 66},  {39, 32, 17},   {40, 64, 36},  {41, 128, 18},  {42, 64, 18},   {43, 1, 1},
});

// The names of general.file_type, in order from 0.
constexpr std::string_view kFileTypes =
    "F32 F16 Q4_0 Q4_1    Q8_0 Q5_0 Q5_1 Q2_K Q3_K_S Q3_K_M Q3_K_L Q4_K_S Q4_K_M Q5_K_S Q5_K_M Q6_K IQ2_XXS IQ2_XS "
    "Q2_K_S IQ3_XS IQ3_XXS IQ1_S IQ4_NL IQ3_S IQ3_M IQ2_S IQ2_M IQ4_XS IQ1_M BF16    TQ1_0 TQ2_0 MXFP4 NVFP4 Q1_0 Q2_0 "
    "F8_E4M3";

struct RoleRule {
  std::string_view parts_of_name;
  Role role;
};

// For matrices. The first rule with a part that the name holds decides.
constexpr auto kRoleRules = std::to_array<RoleRule>({
    {"token_embd.", Role::kEmbedding},
    {"exps.", Role::kExpert},
    {"norm ffn_gate_tid2eid conv1d shortconv.conv ssm_a. ssm_d. lerp", Role::kSmall},
    {"ffn_gate_inp", Role::kRouter},
    {"attn_q_a. attn_kv_a attn_kv. indexer compressor", Role::kLatent},
    {"attn_k. attn_v.", Role::kKeyValue},
    {"attn_", Role::kAttention},
    {"ssm_ shortconv time_mix", Role::kMixer},
    {"ffn_ channel_mix", Role::kMlp},
});

Role role_of(std::string_view module, bool is_matrix) {
  if (module == "output.weight") return Role::kHead;
  if (module.starts_with("v.") || module.starts_with("mm.") || module.starts_with("a.")) return Role::kTower;
  for (auto [parts, role] : kRoleRules) {
    while (is_matrix && !parts.empty()) {
      if (module.contains(take_until(parts, ' '))) return role;
    }
  }
  return Role::kSmall;
}

Result<Tensor> place(const GgufTensor& entry) {
  const auto& [columns, rows, depth, stacks] = entry.dimensions;
  Tensor tensor{.module = entry.name, .rows = entry.elements()};
  if (tensor.module.starts_with("blk.")) {
    take_until(tensor.module, '.');
    const Count layer = parse_tokens(take_until(tensor.module, '.')).value_or(kMostLayers);
    if (layer >= kMostLayers)
      return refuse("The tensor ", in_quotes(entry.name), " is in no layer up to 4,096, the limit.");
    tensor.layer = static_cast<int>(layer.value());
  }
  const bool is_matrix = rows > 1 && columns > 1;
  tensor.role = role_of(tensor.module, is_matrix);
  if (!is_matrix) return tensor;

  tensor.linear = tensor.role != Role::kEmbedding && tensor.module.ends_with(".weight");
  tensor.columns = columns;
  tensor.copies = tensor.role == Role::kExpert ? depth * stacks : 1;
  tensor.rows = tensor.role == Role::kExpert ? rows : rows * depth * stacks;
  return tensor;
}

// Forks and later builds add types. Tensors lie end to end, so the offsets tell how large such a one is.
Result<Bytes> size_by_offsets(std::span<const GgufHeader> parts, const GgufHeader& part, std::size_t index) {
  const GgufTensor& tensor = part.tensors[index];
  const auto gap = [](const GgufHeader& header, std::size_t at) {
    return Bytes(at + 1 < header.tensors.size() ? header.tensors[at + 1].offset - header.tensors[at].offset : 0);
  };
  if (index + 1 < part.tensors.size()) {
    if (gap(part, index) > Bytes()) return gap(part, index);
  } else {
    for (const GgufHeader& other : parts) {
      for (std::size_t at = 0; at < other.tensors.size(); ++at) {
        const GgufTensor& alike = other.tensors[at];
        if (alike.type != tensor.type || alike.elements() == 0 || gap(other, at) <= Bytes()) continue;
        return scaled(gap(other, at), tensor.elements().real() / alike.elements().real());
      }
    }
  }
  return refuse("The tensor ", in_quotes(tensor.name), " has the unknown type ", Count(tensor.type),
                ". Give the model's config.json, and state the weights.");
}

Result<Bytes> stored_size(std::span<const GgufHeader> parts, const GgufHeader& part, std::size_t index) {
  const GgufTensor& tensor = part.tensors[index];
  const auto type = std::ranges::find(kBlockTypes, tensor.type, &BlockType::id);
  if (type == kBlockTypes.end()) return size_by_offsets(parts, part, index);
  if (tensor.dimensions[0] % type->elements != 0) {
    return refuse("The rows of the tensor ", in_quotes(tensor.name),
                  " are not whole blocks of its type. The file may be damaged; download it again.");
  }
  return Bytes(tensor.elements() / type->elements * type->bytes);
}

std::string format_name(JsonView keys) {
  const std::vector<std::string_view> names = split(kFileTypes, ' ');
  const Count index = keys["general.file_type"].count().value_or(-1);
  return std::string(trim(cat("GGUF ", index >= 0 && index < count_of(names) ? names[index.value()] : "")));
}

}  // namespace

bool holds_encoders(const GgufHeader& part) { return part.keys["general.architecture"].text() == "clip"; }

Result<Weights> gguf_weights(std::span<const GgufHeader> parts) {
  Weights weights{.tied_head = true, .format = format_name(parts.front().keys)};
  std::set<std::string_view> seen;
  for (const GgufHeader& part : parts) {
    for (std::size_t index = 0; index < part.tensors.size(); ++index) {
      const GgufTensor& entry = part.tensors[index];
      if (!seen.insert(entry.name).second) {
        return refuse("The tensor ", in_quotes(entry.name), " appears twice. Give the files of one model, each once.");
      }
      Tensor& tensor = weights.tensors.emplace_back(KVCALC_TRY(place(entry)));
      tensor.stored = KVCALC_TRY(stored_size(parts, part, index));
      if (holds_encoders(part)) tensor.role = Role::kTower;
      if (tensor.role == Role::kHead) weights.tied_head = false;
    }
  }
  return weights;
}

}  // namespace kvcalc
