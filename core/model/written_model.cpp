#include "model/written_model.hpp"

#include <algorithm>
#include <cstdint>
#include <memory>
#include <optional>
#include <string>
#include <string_view>
#include <tuple>
#include <type_traits>
#include <vector>

namespace kvcalc {
namespace {

// A struct is written as the list of its fields. Each is named in a structured binding, so that a field which is
// added to the struct and not to its list fails to compile.
#define KVCALC_FIELDS(Type, ...)                          \
  template <typename T>                                   \
    requires std::is_same_v<std::remove_const_t<T>, Type> \
  auto fields_of(T& value) {                              \
    auto& [__VA_ARGS__] = value;                          \
    return std::tie(__VA_ARGS__);                         \
  }

KVCALC_FIELDS(Fact, number, origin, key)
KVCALC_FIELDS(CachePart, holds, keeps, heads, key_width, value_width, span, stride, state_bits, groups, group_channels)
KVCALC_FIELDS(LayerKind, name, parts, query_heads, attended_tokens)
KVCALC_FIELDS(Architecture, kinds, layers, depth, draft_layers, hidden_size, vocabulary, mlp_width, expert_width,
              experts, active_experts)
KVCALC_FIELDS(Tensor, name, role, layer, rows, columns, copies, linear, stored)
KVCALC_FIELDS(Weights, tensors, layer_prefix, names, tied_head, format, float32, scale_block)
KVCALC_FIELDS(GgufConversion::Heads, count, key_width, value_width)
KVCALC_FIELDS(GgufConversion, whole_heads, window_period, draft_weights)
KVCALC_FIELDS(Model, name, model_type, family, gguf_architecture, gguf, architecture, weights, dtype, cache_scheme,
              context, native_context, extended_context, released, draft_method, draft, cache_guesses, weight_guesses,
              notes)

template <typename T>
concept Struct = requires(T& value) { fields_of(value); };

template <typename T>
concept Whole = std::is_enum_v<T> || std::is_integral_v<T>;

constexpr std::size_t kMostTensors = std::size_t{1} << 20;

struct Writer {
  static Json write(Count value) { return value; }
  static Json write(Bytes value) { return value; }
  static Json write(double value) { return value; }
  static Json write(std::string_view text) { return text; }
  static Json write(const std::shared_ptr<const ModuleNames>& /*names*/) { return {}; }
  static Json write(const std::shared_ptr<const Model>& model) { return model ? write(*model) : Json(); }

  template <Whole T>
  static Json write(T value) {
    return Count(static_cast<std::int64_t>(value));
  }

  template <typename T>
  static Json write(const std::optional<T>& value) {
    return value ? write(*value) : Json();
  }

  template <typename T>
  static Json write(const std::vector<T>& items) {
    Json list = Json::array();
    for (const T& item : items) list.push(write(item));
    return list;
  }

  template <Struct T>
  static Json write(const T& value) {
    Json list = Json::array();
    std::apply([&](const auto&... fields) { (list.push(write(fields)), ...); }, fields_of(value));
    return list;
  }

  // Most layers hold the same tensors, so each distinct set is written once: [sets, [layer, set, layer, set, …]].
  static Json write(const std::vector<Tensor>& tensors) {
    Json sets = Json::array();
    Json uses = Json::array();
    std::vector<std::string> known;
    for (auto next = tensors.begin(); next != tensors.end();) {
      const int layer = next->layer;
      Json set = Json::array();
      for (; next != tensors.end() && next->layer == layer; ++next) {
        Tensor tensor = *next;
        tensor.layer = 0;
        set.push(write(tensor));
      }
      std::string text = set.dump();
      const auto index = static_cast<std::size_t>(std::ranges::find(known, text) - known.begin());
      if (index == known.size()) {
        known.push_back(std::move(text));
        sets.push(std::move(set));
      }
      uses.push(layer).push(write(index));
    }
    Json both = Json::array();
    both.push(std::move(sets)).push(std::move(uses));
    return both;
  }
};

class Reader {
 public:
  bool is_sound = true;

  void read(JsonView json, Count& value) {
    is_sound = is_sound && json.count();
    value = json.count().value_or(0);
  }
  void read(JsonView json, Bytes& value) { value = Bytes(read_as<Count>(json)); }
  void read(JsonView /*json*/, std::shared_ptr<const ModuleNames>& names) { names = names_; }
  void read(JsonView json, std::string_view& text) { text = names_->emplace_front(json.text()); }
  static void read(JsonView json, std::string& text) { text = json.text(); }
  static void read(JsonView json, double& value) { value = json.number().value_or(0); }

  void read(JsonView json, std::shared_ptr<const Model>& model) {
    if (json) model = std::make_shared<const Model>(read_as<Model>(json));
  }

  template <Whole T>
  void read(JsonView json, T& value) {
    value = static_cast<T>(read_as<Count>(json).value());
  }

  template <typename T>
  void read(JsonView json, std::optional<T>& value) {
    if (json) value = read_as<T>(json);
  }

  template <typename T>
  void read(JsonView json, std::vector<T>& items) {
    for (const JsonView item : json.items()) items.push_back(read_as<T>(item));
  }

  template <Struct T>
  void read(JsonView json, T& value) {
    std::size_t index = 0;
    std::apply([&](auto&... fields) { (read(json.at(index++), fields), ...); }, fields_of(value));
    is_sound = is_sound && index == json.size();
  }

  void read(JsonView json, std::vector<Tensor>& tensors) {
    std::vector<std::vector<Tensor>> sets;
    for (const JsonView set : json.at(0).items()) read<Tensor>(set, sets.emplace_back());
    const JsonView uses = json.at(1);
    for (std::size_t at = 0; at < uses.size(); at += 2) {
      const int layer = read_as<int>(uses.at(at));
      const auto index = read_as<std::size_t>(uses.at(at + 1));
      is_sound = is_sound && index < sets.size() && tensors.size() < kMostTensors;
      if (!is_sound) return;
      for (const Tensor& tensor : sets[index]) tensors.emplace_back(tensor).layer = layer;
    }
  }

  template <typename T>
  T read_as(JsonView json) {
    T value{};
    read(json, value);
    return value;
  }

 private:
  std::shared_ptr<ModuleNames> names_ = std::make_shared<ModuleNames>();
};

bool has_sound_indices(const Model& model) {
  const Architecture& architecture = model.architecture;
  const auto is_a_kind = [&](std::size_t kind) { return kind < architecture.kinds.size(); };
  const auto is_in_a_layer = [&](const Tensor& tensor) {
    return tensor.layer >= Tensor::kNoLayer && tensor.layer < count_of(architecture.layers);
  };
  return !architecture.layers.empty() && std::ranges::all_of(architecture.layers, is_a_kind) &&
         std::ranges::all_of(model.weights.tensors, is_in_a_layer) && (!model.draft || has_sound_indices(*model.draft));
}

}  // namespace

Json write_model(const Model& model) { return Writer::write(model); }

Result<Model> read_written_model(JsonView written) {
  Reader reader;
  auto model = reader.read_as<Model>(written);
  if (!reader.is_sound || !has_sound_indices(model))
    return refuse("This model was not written by this build of kvcalc.");
  return model;
}

}  // namespace kvcalc
