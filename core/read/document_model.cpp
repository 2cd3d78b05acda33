#include <algorithm>

#include "read/config/config.hpp"
#include "read/document.hpp"
#include "read/gguf/document.hpp"
#include "read/storage/storage.hpp"
#include "read/storage/summary.hpp"

namespace kvcalc {

Result<Model> read_model(JsonView document, std::string_view name) {
  const bool is_gguf = document[kGgufKey].is_object();
  Model model = KVCALC_TRY(is_gguf ? read_gguf_model(document) : read_config(document, name));
  model.name = name;
  if (!is_gguf) KVCALC_TRY(read_storage(document, model));
  if (const JsonView summary = document[kWeightsKey]) {
    model.weights = KVCALC_TRY(read_weight_summary(summary, count_of(model.architecture.layers)));
    model.weight_guesses.clear();
    // The layers were edited after the headers were read.
    const auto is_last = [&](const Tensor& tensor) { return model.architecture.depth.value == tensor.layer + 1; };
    if (!is_gguf && std::ranges::none_of(model.weights.tensors, is_last)) {
      return refuse(kWeightsKey, " is of a model with other layers. Remove it to count the weights from the config.");
    }
  }
  if (document["kvcalc_headers_unread"].text() == "failed") {
    model.weight_guesses.emplace_back(
        "The weights are counted from the config, as their files' headers could not be read from the Hub. Look the "
        "model up again, or give its folder.");
  } else if (document["kvcalc_headers_unread"]) {
    model.notes.emplace_back("The weights are counted from the config, as not all of their files' headers were read.");
  }
  model.native_context = document["kvcalc_card"].at(0).count().value_or(0);
  model.extended_context = document["kvcalc_card"].at(1).count().value_or(0);
  model.released = document["kvcalc_released"].text();
  return model;
}

}  // namespace kvcalc
