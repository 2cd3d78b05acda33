#include "read/overrides.hpp"

#include "read/config_text.hpp"
#include "read/document.hpp"
#include "read/gguf/document.hpp"
#include "read/storage/summary.hpp"

namespace kvcalc {
namespace {

constexpr std::string_view kNestedConfigs =
    "text_config llm_config language_config thinker_config vision_config audio_config";

Json overlaid(JsonView section, JsonView changes, bool is_nested) {
  Json result(section);
  for (const auto& [key, value] : changes.members()) {
    // transformers keeps the two names as one setting.
    const bool is_rope = has_word("rope_scaling rope_parameters", key);
    const Json rope = is_rope ? result.take(key == "rope_scaling" ? "rope_parameters" : "rope_scaling") : Json();
    const JsonView old = section[key] ? section[key] : rope.view();
    const bool merges = value.is_object() && old.is_object() && (is_nested || has_word(kNestedConfigs, key));
    result.set(key, merges ? overlaid(old, value, true) : Json(value));
  }
  return result;
}

}  // namespace

Result<Json> with_overrides(JsonView document, std::string_view overrides) {
  if (document[kGgufKey].is_object()) return refuse("A GGUF file has no config to override. Give the config.json.");
  const Result<Json> changes = parse_config_text(overrides);
  if (!changes) return refuse("The overrides ", in_quotes(overrides), " are not one JSON object. Check their quotes.");
  Json changed = overlaid(document, *changes, false);

  // Measured weights hold only while the tensors are those that were measured.
  Json summary = changed.take(kWeightsKey);
  changed = KVCALC_TRY(document_of(std::move(changed)));
  if (!summary.view()) return changed;
  Json original(document);
  original.take(kWeightsKey);
  const Model before = KVCALC_TRY(read_model(original));
  const Model after = KVCALC_TRY(read_model(changed));
  const auto bytes_of = [](const Model& model) {
    Bytes total;
    for (const Tensor& tensor : model.weights.tensors) total += tensor.stored;
    return total;
  };
  if (bytes_of(before) == bytes_of(after)) changed.set(kWeightsKey, std::move(summary));
  return changed;
}

}  // namespace kvcalc
