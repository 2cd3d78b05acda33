// Every figure here was read from src/llama-quant.cpp of llama.cpp v0.9.0, and is checked against its dry run.
#include "model/weight_format_gguf.hpp"

#include <algorithm>
#include <array>
#include <map>

#include "base/text.hpp"
#include "model/packing.hpp"
#include "model/weight_format.hpp"

namespace kvcalc {
namespace {

using Role = Tensor::Role;

// One of ggml's block types.
struct Type {
  float bits = 0;  // for each weight, scales included; 0 in a mix for "as the base type"
  int block = 1;
  float narrow_bits = 0;  // of the type with blocks of 32 that replaces it where rows are not whole blocks

  friend bool operator==(const Type&, const Type&) = default;
};

constexpr int kSmallBlock = 32;
constexpr Type kF32{32};
constexpr Type kF16{16};
constexpr Type kQ80{8.5, 32};
constexpr Type kQ51{6, 32};
constexpr Type kQ50{5.5, 32};
constexpr Type kQ41{5, 32};
constexpr Type kQ40{4.5, 32};  // IQ4_NL too
constexpr Type kMx4{4.25, 32};
constexpr Type kQ20{2.25, 64, kQ40.bits};
constexpr Type kQ10{1.125, 128, kQ40.bits};
constexpr Type kQ6K{6.5625, 256, kQ80.bits};
constexpr Type kQ5K{5.5, 256, kQ51.bits};
constexpr Type kQ4K{4.5, 256, kQ50.bits};
constexpr Type small_type(float bits) { return {bits, 256, kQ40.bits}; }
constexpr Type kIq4Xs = small_type(4.25);
constexpr Type kQ3K = small_type(3.4375);  // IQ3_S too
constexpr Type kIq3Xxs = small_type(3.0625);
constexpr Type kQ2K = small_type(2.625);
constexpr Type kIq2S = small_type(2.5625);
constexpr Type kIq2Xs = small_type(2.3125);
constexpr Type kIq2Xxs = small_type(2.0625);  // TQ2_0 too
constexpr Type kIq1M = small_type(1.75);
constexpr Type kTq10 = small_type(1.6875);
constexpr Type kIq1S = small_type(1.5625);

// Which of a model's layers, or of its matrices of one kind, get more bits.
enum class Layers { kAll, kFirstTwo, kFirstFour, kFirstSixteenth, kFirstEighth, kOuterEighths, kFavoured };

bool is_among(Layers layers, int index, int count) {
  const int eighth = count / 8;
  const bool outer = index < eighth || index >= 7 * count / 8;
  switch (layers) {
    case Layers::kAll:
      return true;
    case Layers::kFirstTwo:
      return index < 2;
    case Layers::kFirstFour:
      return index < 4;
    case Layers::kFirstSixteenth:
      return index < count / 16;
    case Layers::kFirstEighth:
      return index < eighth;
    case Layers::kOuterEighths:
      return outer;
    case Layers::kFavoured:
      break;
  }
  return outer || (index - eighth) % 3 == 2;
}

struct Choice {
  Type type = {};
  Layers layers = Layers::kAll;
  Type otherwise = {};

  [[nodiscard]] Type at(int index, int count) const { return is_among(layers, index, count) ? type : otherwise; }
};

struct Mix {
  std::string_view name;
  Type base;
  Type head = kQ6K;
  Type embedding = {};
  Type query_and_key = {};
  Choice value = {};
  Type grouped_value = {};  // where four or more query heads share a KV head
  Type output = {};
  Choice up = {};
  Choice down = {};
  Type experts = {};
  bool tiny = false;  // under three bits, with rules of its own for mixtures of experts
};

using enum Layers;

constexpr Mix tiny_mix(std::string_view name, Type base, Type better, Type output = {}) {
  return {.name = name,
          .base = base,
          .head = kQ5K,
          .embedding = better,
          .value = {better},
          .grouped_value = kQ4K,
          .output = output,
          .down = {better, kFirstEighth},
          .tiny = true};
}

constexpr auto kMixes = std::to_array<Mix>({
    {.name = "q8_0", .base = kQ80, .head = kQ80},
    {.name = "q6_k", .base = kQ6K},
    {.name = "q5_1", .base = kQ51},
    {.name = "q5_k_m", .base = kQ5K, .value = {kQ6K, kFavoured}, .down = {kQ6K, kFavoured}},
    {.name = "q5_k_s", .base = kQ5K},
    {.name = "q5_0", .base = kQ50},
    {.name = "q4_1", .base = kQ41},
    {.name = "q4_k_m", .base = kQ4K, .value = {kQ6K, kFavoured}, .down = {kQ6K, kFavoured}},
    {.name = "q4_k_s", .base = kQ4K, .value = {kQ5K, kFirstFour}, .down = {kQ5K, kFirstEighth}},
    {.name = "iq4_nl", .base = kQ40, .grouped_value = kQ5K},
    {.name = "q4_0", .base = kQ40},
    {.name = "mxfp4_moe", .base = kQ80, .head = kQ80, .experts = kMx4},
    {.name = "iq4_xs", .base = kIq4Xs, .grouped_value = kQ5K},
    {.name = "q3_k_l", .base = kQ3K, .value = {kQ5K}, .output = kQ5K, .down = {kQ5K}},
    {.name = "q3_k_m",
     .base = kQ3K,
     .value = {kQ5K, kFirstTwo, kQ4K},
     .output = kQ4K,
     .down = {kQ5K, kFirstSixteenth, kQ4K}},
    {.name = "iq3_m", .base = kQ3K, .value = {kQ4K}, .output = kQ4K, .down = {kQ4K, kFirstEighth}},
    {.name = "iq3_s", .base = kQ3K, .grouped_value = kQ4K},
    {.name = "q3_k_s", .base = kQ3K},
    {.name = "iq3_xs",
     .base = kQ3K,
     .query_and_key = kIq3Xxs,
     .grouped_value = kQ4K,
     .up = {kQ3K, kOuterEighths, kIq3Xxs}},
    {.name = "iq3_xxs",
     .base = kIq3Xxs,
     .head = kQ5K,
     .embedding = kQ3K,
     .query_and_key = kIq2S,
     .grouped_value = kQ4K,
     .output = kQ3K},
    {.name = "q2_k", .base = kQ2K, .value = {kQ3K}, .grouped_value = kQ4K, .output = kQ3K, .down = {kQ3K}},
    {.name = "q2_k_s", .base = kQ2K, .grouped_value = kQ4K, .down = {kQ4K, kFirstEighth}},
    tiny_mix("iq2_m", kIq2S, kQ3K, kQ3K),
    tiny_mix("iq2_s", kIq2Xs, kQ3K, kQ3K),
    {.name = "q2_0", .base = kQ20, .embedding = kQ4K},
    tiny_mix("iq2_xs", kIq2Xs, kQ2K),
    {.name = "tq2_0", .base = kIq2Xxs, .embedding = kQ4K},
    tiny_mix("iq2_xxs", kIq2Xxs, kQ2K),
    {.name = "tq1_0", .base = kTq10, .embedding = kQ4K},
    tiny_mix("iq1_m", kIq1M, kQ2K, kIq2Xxs),
    tiny_mix("iq1_s", kIq1S, kQ2K, kIq2Xxs),
    {.name = "q1_0", .base = kQ10},
});

// llama-quantize knows Mixtral by its experts, and the 70B models by their layers.
constexpr Count kMixtralExperts = 8;
constexpr int kLayersOf70B = 80;
constexpr Count kGroupedHeads = 4;
constexpr Count kManyExperts = 4;
constexpr std::string_view kRaisedForMixtral =
    "q2_k iq3_xs iq3_xxs q3_k_s q3_k_m iq4_nl q4_k_s q4_k_m iq3_s iq3_m iq4_xs";
constexpr std::size_t kMostNames = 64;  // that are remembered
constexpr std::string_view kNeverQuantised = "altup laurel per_layer_model_proj";

// What a matrix's name says of it.
struct Named {
  Projection projection = Projection::kOther;
  bool never_quantised = false;
};

Named read_name(const Tensor& tensor) {
  // A linear-attention layer's one matrix for queries, keys and values counts as its values.
  const bool in_mixer = tensor.role == Role::kMixer && tensor.module.contains("qkv");
  return {in_mixer ? Projection::kValue : projection_of(tensor), mentions(tensor.module, kNeverQuantised)};
}

// For each tensor. Every layer repeats the same few names, so each is read once.
std::vector<Named> read_names(const Weights& weights) {
  std::vector<const Tensor*> firsts;
  std::vector<Named> names(weights.tensors.size());
  for (std::size_t index = 0; index < names.size(); ++index) {
    const Tensor& tensor = weights.tensors[index];
    if (!is_layer_matrix(tensor)) continue;
    const auto first = std::ranges::find_if(
        firsts, [&](const Tensor* other) { return other->role == tensor.role && other->module == tensor.module; });
    const bool is_new = first == firsts.end();
    names[index] = is_new ? read_name(tensor) : names[static_cast<std::size_t>(*first - weights.tensors.data())];
    if (is_new && firsts.size() < kMostNames) firsts.push_back(&tensor);
  }
  return names;
}

class Mixer {
 public:
  Mixer(const Weights& weights, const std::vector<Named>& names, const Mix& mix)
      : mix_(mix), tied_head_(weights.tied_head), keeps_experts_(has_mxfp4_experts(weights)) {
    Count query_width;
    Count value_width;
    Count fused_width;
    for (std::size_t index = 0; index < names.size(); ++index) {
      const Tensor& tensor = weights.tensors[index];
      const Projection projection = names[index].projection;
      const bool is_value = projection == Projection::kValue;
      layers_ = std::max(layers_, tensor.layer + 1);
      if (tensor.role == Role::kExpert) experts_ = tensor.copies;
      if (is_value) values_before_[tensor.layer] = 0;
      if (projection == Projection::kDown) downs_before_[{tensor.layer, tensor.role != Role::kExpert}] = 0;
      if (is_value && tensor.role == Role::kKeyValue) value_width = tensor.rows;
      if (is_value && tensor.role == Role::kAttention) fused_width = tensor.rows;
      if (projection == Projection::kOutput) query_width = tensor.columns;
    }
    if (value_width == 0) value_width = (fused_width - query_width) / 2;
    grouped_ = query_width >= value_width * kGroupedHeads || (mix.tiny && experts_ >= kManyExperts);
    is_70b_ = layers_ == kLayersOf70B && experts_ == 0 && query_width > value_width;
    for (int index = 0; auto& [layer, before] : values_before_) before = index++;
    for (int index = 0; auto& [place, before] : downs_before_) before = index++;
  }

  [[nodiscard]] Bytes bytes(const Tensor& tensor, Named name) const {
    if (keeps_experts_ && tensor.role == Role::kExpert && tensor.linear) return tensor.stored;
    const Type type = type_of(tensor, name);
    const bool whole_blocks = tensor.columns % type.block == 0;
    const float narrow_bits = tensor.columns % kSmallBlock == 0 ? type.narrow_bits : kF16.bits;
    return Packing{whole_blocks ? type.bits : narrow_bits}.bytes(tensor);
  }

 private:
  [[nodiscard]] Type or_base(Type type) const { return type.bits > 0 ? type : mix_.base; }

  [[nodiscard]] Type type_of(const Tensor& tensor, Named name) const {
    if (tensor.role == Role::kTower) return kF16;
    if (tensor.role == Role::kHead || (tensor.role == Role::kEmbedding && tied_head_)) {
      return tensor.columns % mix_.base.block == 0 ? mix_.head : kQ80;
    }
    if (tensor.role == Role::kEmbedding) return or_base(mix_.embedding);
    if (!is_layer_matrix(tensor)) return kF32;
    if (name.never_quantised) return kF16;
    if (mix_.experts.bits > 0) return tensor.role == Role::kExpert ? mix_.experts : mix_.base;
    switch (name.projection) {
      case Projection::kValue:
        return value_type(tensor);
      case Projection::kDown:
        return down_type(tensor);
      case Projection::kOutput:
        if (experts_ != kMixtralExperts) return or_base(mix_.output);
        return mix_.tiny || has_word(kRaisedForMixtral, mix_.name) ? kQ5K : mix_.base;
      case Projection::kOther:
        break;
    }
    if (tensor.role == Role::kKeyValue && experts_ == kMixtralExperts) return mix_.tiny ? kQ4K : kQ80;
    if (tensor.role == Role::kKeyValue || tensor.role == Role::kAttention) return or_base(mix_.query_and_key);
    const bool is_up = tensor.role == Role::kMlp || tensor.role == Role::kExpert;
    return is_up ? or_base(mix_.up.at(tensor.layer, layers_)) : mix_.base;
  }

  [[nodiscard]] Type value_type(const Tensor& tensor) const {
    const int count = static_cast<int>(values_before_.size());
    const Type type = grouped_ && mix_.grouped_value.bits > 0
                          ? mix_.grouped_value
                          : or_base(mix_.value.at(values_before_.find(tensor.layer)->second, count));
    if (mix_.tiny) return type;
    if (experts_ == kMixtralExperts) return kQ80;
    return is_70b_ && (type == kQ4K || (type == kQ3K && mix_.name.starts_with('q'))) ? kQ5K : type;
  }

  [[nodiscard]] Type down_type(const Tensor& tensor) const {
    // The tiny mixes count matrices, of which a layer with a shared expert has two.
    const int index =
        mix_.tiny ? downs_before_.find({tensor.layer, tensor.role != Role::kExpert})->second : tensor.layer;
    const bool raised = mix_.name == "iq3_m" && experts_ == kMixtralExperts && is_among(kFavoured, index, layers_);
    return raised ? kQ4K : or_base(mix_.down.at(index, layers_));
  }

  const Mix& mix_;
  bool tied_head_;
  bool keeps_experts_;
  int layers_ = 0;
  Count experts_ = 0;
  bool grouped_ = false;
  bool is_70b_ = false;
  std::map<int, int> values_before_;                  // by layer
  std::map<std::pair<int, bool>, int> downs_before_;  // by layer, the routed experts' first
};

}  // namespace

std::span<const std::string_view> gguf_mix_names() {
  static constexpr auto kNames = [] {
    std::array<std::string_view, kMixes.size()> names;
    std::ranges::transform(kMixes, names.begin(), &Mix::name);
    return names;
  }();
  return kNames;
}

std::vector<Bytes> in_gguf_mix(const Weights& weights, std::string_view name) {
  const std::vector<Named> names = read_names(weights);
  const Mixer mixer(weights, names, *std::ranges::find(kMixes, name, &Mix::name));
  std::vector<Bytes> sizes;
  sizes.reserve(weights.tensors.size());
  for (const Tensor& tensor : weights.tensors) sizes.push_back(mixer.bytes(tensor, names[sizes.size()]));
  return sizes;
}

}  // namespace kvcalc
