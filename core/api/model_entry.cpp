#include "api/model_entry.hpp"

#include <map>
#include <memory>

#include "api/handlers.hpp"
#include "model/written_model.hpp"
#include "read/document.hpp"
#include "read/layer_table.hpp"
#include "read/ollama_tags.hpp"
#include "read/overrides.hpp"
#include "read/preset_match.hpp"
#include "read/presets.hpp"
#include "size/served_weights.hpp"

namespace kvcalc {
namespace {

constexpr std::size_t kMostRemembered = 64;

Result<Model> read_named(Json document, std::string_view name, const Settings& settings) {
  const std::string_view overrides = settings["hf-overrides"];
  if (!overrides.empty()) document = KVCALC_TRY(with_overrides(document, overrides));
  Model model = KVCALC_TRY(read_model(document, name.substr(0, kLongestName)));
  if (const JsonView table = document[kLayerTableKey]) KVCALC_TRY(apply_layer_table(table, model));
  if (const Count parameters = count_parameters(model).total; model.name.empty()) {
    model.name = cat(model.model_type.empty() ? "model" : model.model_type.substr(0, kLongestName),
                     parameters > 0 ? cat(" ", rounded(parameters.real() / 1e9), "B") : "");
  }
  return model;
}

// A tag such as qwen3:32b names a type of weights too, which an engine's default or the user's setting must stand for.
Result<std::string_view> preset_named(std::string_view name, const Settings& settings) {
  const std::optional<OllamaTag> tag = name.contains(':') ? find_ollama_tag(name) : std::nullopt;
  if (!tag) return full_preset_id(name);
  const std::string type = match_preset(name).value_or(PresetMatch()).weight_type;
  const bool is_usual = type == tag->usual_type;
  if (type.empty() || !settings["weight-dtype"].empty() || (is_usual && !settings["engine"].empty()))
    return tag->preset;
  return refuse(in_quotes(name), " is Ollama's name for ", tag->preset, " with ", type, " weights. Set ",
                is_usual ? "engine to ollama, or " : "", "weight-dtype to ", type, ".");
}

Result<Model> read_preset(std::string_view name, const Settings& settings) {
  const std::string_view id = KVCALC_TRY(preset_named(name, settings));
  if (!settings["hf-overrides"].empty()) return read_named(KVCALC_TRY(preset_document(id)), id, settings);
  // Each edit asks about the same few presets again, and reading one is a third of its grid.
  thread_local std::map<std::string_view, Model> recent;
  if (const auto found = recent.find(id); found != recent.end()) return found->second;
  if (recent.size() == kMostRemembered) recent.clear();
  Model model = KVCALC_TRY(read_named(KVCALC_TRY(preset_document(id)), id, settings));
  return recent[id] = std::move(model);
}

// A draft that is named by a path has no config here, and is left to the engine's rule for its method.
Result<> attach_draft(std::string_view draft, Model& model) {
  const bool is_config = draft.starts_with('{');
  if (!is_config && !preset_document(draft)) return {};
  Result<Model> read = read_model_entry(is_config ? Json::object({{"config", draft}}) : Json(draft), {});
  if (!read) return refuse_setting("draft-model", "In the draft model: ", read.error().message);
  model.draft = std::make_shared<const Model>(*std::move(read));
  return {};
}

}  // namespace

Result<Model> read_config_entry(JsonView entry, const Settings& settings) {
  if (!entry["config"]) return refuse("A model is a preset's id, or {name, config}.");
  return read_named(KVCALC_TRY(reduce_config(entry["config"])), entry["name"].text(), settings);
}

Result<Model> read_model_entry(JsonView entry, const Settings& settings) {
  const JsonView id = entry["preset"] ? entry["preset"] : entry;
  Model model = KVCALC_TRY(id.is_text() ? read_preset(id.text(), settings) : read_config_entry(entry, settings));
  if (!settings["draft-model"].empty()) KVCALC_TRY(attach_draft(settings["draft-model"], model));
  return model;
}

Result<Json> ask_write_model(const Request& request) {
  return write_model(KVCALC_TRY(request.parts.read_model(request.body["model"], {})));
}

}  // namespace kvcalc
