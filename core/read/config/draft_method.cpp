#include "read/config/draft_method.hpp"

#include <string>

namespace kvcalc {
namespace {

constexpr Count kDeepestEagle = 4;

std::string_view method_named_in(std::string_view text) {
  for (const std::string_view method : {"dspark", "dflash", "eagle3", "eagle"}) {
    if (text.contains(method)) return method;
  }
  return text.contains("draftmodel") ? "dflash" : "";
}

}  // namespace

std::string_view draft_method_of(JsonView config, std::string_view model_name) {
  const std::string class_name = lowercase(config["architectures"].at(0).text());
  const std::string labels =
      cat(class_name, " ", config["speculators_model_type"].text(), " ", config["model_type"].text(), " ",
          config["dflash_config"]["projector_type"].text(), config["dflash_config"] ? " dflash" : "");
  const std::string_view labelled = method_named_in(labels);
  if (!labelled.empty() && !labelled.starts_with("eagle")) return labelled;

  // NVIDIA's Eagle is a whole vision model, so a head must be shallow too.
  const std::optional<Count> layers = draft_layers_of(config)["num_hidden_layers"].count();
  if (!layers || *layers > kDeepestEagle) return "";
  if (labelled == "eagle3" || config["draft_vocab_size"]) return "eagle3";
  return labelled.empty() ? method_named_in(lowercase(model_name)) : labelled;
}

JsonView draft_layers_of(JsonView config) {
  for (const std::string_view key : {"transformer_layer_config", "model"}) {
    if (config[key].is_object()) return config[key];
  }
  return config;
}

}  // namespace kvcalc
