#include "read/config/tensors.hpp"

#include <algorithm>
#include <memory>
#include <utility>

#include "read/config/blocks.hpp"

namespace kvcalc {
namespace {

using Role = Tensor::Role;

constexpr Count kMostParameters = 1'000'000'000'000'000;

Role role_named(std::string_view name) {
  int index = 0;
  for (std::string_view names = kRoleNames; !names.empty(); ++index) {
    if (take_until(names, ' ') == name) return static_cast<Role>(index);
  }
  return Role::kSmall;
}

class TensorLister {
 public:
  explicit TensorLister(Weights& weights) : names_(std::make_shared<ModuleNames>()) { weights.names = names_; }

  // Two sizes make the matrix of a linear layer. One size is anything else: a norm, a table, a convolution.
  void list(Scope& scope, std::string_view block, std::vector<Tensor>& tensors) {
    for (BlockItem& item : unfold(scope, block)) {
      const bool matrix = item.sizes.size() == 2;
      const Role role = role_named(item.role);
      const Role vector_role = role == Role::kTower || role == Role::kExpert ? role : Role::kSmall;
      Tensor tensor{.module = names_->emplace_front(std::move(item.name)),
                    .role = matrix ? role : vector_role,
                    .rows = scope.whole(item.sizes[0].value),
                    .columns = matrix ? scope.whole(item.sizes[1].value) : 1,
                    .copies = item.copies,
                    .linear = matrix && role != Role::kEmbedding};
      if (tensor.parameters() == 0) continue;
      tensors.push_back(tensor);
      if (item.biased) tensors.push_back({tensor.module, vector_role, Tensor::kNoLayer, tensor.rows, 1, item.copies});
    }
  }

 private:
  std::shared_ptr<ModuleNames> names_;
};

void note_widths(Scope& decoder, Architecture& architecture) {
  if (!decoder.holds("Feeds")) return;
  if (decoder.holds("Dense")) {
    architecture.mlp_width = std::max(architecture.mlp_width, decoder.size("MlpWidth").value);
  }
  if (!decoder.holds("Sparse")) return;
  architecture.expert_width = decoder.size("ExpertWidth").value;
  architecture.experts = decoder.size("Experts").value;
  architecture.active_experts = decoder.count("ActiveExperts");
  if (architecture.active_experts > architecture.experts) {
    decoder.fail(cat(decoder.size("ActiveExperts").key, " is ", architecture.active_experts, ", but there are only ",
                     architecture.experts, " experts. Correct it in the config."));
  }
}

void list_layers(Scope& decoder, TensorLister& lister, Model& model) {
  LayerSorter sorter(decoder);
  std::vector<std::vector<Tensor>> kinds;
  for (int layer = 0; layer < model.architecture.depth.value; ++layer) {
    const std::size_t kind = sorter.kind_of(layer);
    if (kind == kinds.size()) {
      lister.list(decoder, "Layer", kinds.emplace_back());
      note_widths(decoder, model.architecture);
    }
    for (Tensor tensor : kinds[kind]) {
      tensor.layer = layer;
      model.weights.tensors.push_back(tensor);
    }
  }
  decoder.enter_layer(Scope::kNoLayer);
}

}  // namespace

void read_tensors(Scope& decoder, Scope& wrapper, Model& model) {
  Weights& weights = model.weights;
  model.architecture.hidden_size = decoder.size("Hidden").value;
  model.architecture.vocabulary = decoder.size("Vocabulary").value;

  // A wrapper may rename the decoder's modules and has the last word on tying.
  wrapper.bindings = {{"TextWidth", decoder.evaluate("Hidden")}, {"TextTied", decoder.evaluate("Tied")}};
  for (const std::string_view name : {"Prefix", "Head", "Tied"}) {
    const Value value = wrapper.evaluate(name);
    if (!value.is_none()) decoder.bindings.push_back({name, value});
  }
  weights.tied_head = decoder.holds("Tied");
  weights.layer_prefix = decoder.word("Prefix");
  append_item(weights.layer_prefix, cat(decoder.word("Stack"), "."), ".");

  TensorLister lister(weights);
  lister.list(decoder, "Ends", weights.tensors);
  list_layers(decoder, lister, model);
  lister.list(wrapper, "Towers", weights.tensors);

  Count parameters = 0;
  for (const Tensor& tensor : weights.tensors) parameters += tensor.parameters();
  if (parameters > kMostParameters) {
    decoder.fail(cat("The config's sizes come to more than ", kMostParameters, " parameters. Check them for a typo."));
  }
}

}  // namespace kvcalc
