#include <memory>

#include "api/handlers.hpp"
#include "engine/deployment.hpp"
#include "engine/launch.hpp"
#include "read/document.hpp"
#include "read/layer_table.hpp"
#include "read/overrides.hpp"
#include "read/presets.hpp"

namespace kvcalc {
namespace {

constexpr std::size_t kMostModels = 32;
constexpr std::size_t kMostSettings = 256;
constexpr std::size_t kLongestName = 200;

Result<Model> read_entry(JsonView entry, std::string_view overrides = {}) {
  const JsonView config = entry["config"];
  if (!entry.is_text() && !config) return refuse("A model is a preset's id, or {name, config}.");
  const Json reduced = KVCALC_TRY(entry.is_text() ? preset_document(entry.text()) : reduce_config(config));
  const JsonView given = reduced.view() ? reduced.view() : config;
  const Json overridden = overrides.empty() ? Json() : KVCALC_TRY(with_overrides(given, overrides));
  const JsonView document = overrides.empty() ? given : overridden.view();
  const std::string_view name = entry.is_text() ? full_preset_id(entry.text()) : entry["name"].text();
  Model model = KVCALC_TRY(read_model(document, name.substr(0, kLongestName)));
  if (const JsonView table = document[kLayerTableKey]) KVCALC_TRY(apply_layer_table(table, model));
  if (const Count parameters = count_parameters(model).total; model.name.empty()) {
    model.name = cat(model.model_type.empty() ? "model" : model.model_type.substr(0, kLongestName),
                     parameters > 0 ? cat(" ", rounded(parameters.real() / 1e9), "B") : "");
  }
  return model;
}

// A draft that is named by a path has no config here, and is left to the engine's rule for its method.
Result<> attach_draft(std::string_view draft, Model& model) {
  const bool is_config = draft.starts_with('{');
  if (!is_config && !preset_document(draft)) return {};
  Result<Model> read = read_entry(is_config ? Json::object({{"config", draft}}) : Json(draft));
  if (!read) return refuse_setting("draft-model", "In the draft model: ", read.error().message);
  model.draft = std::make_shared<const Model>(*std::move(read));
  return {};
}

Result<GivenModel> read_given(JsonView entry, const Settings& shared) {
  GivenModel given{.own = KVCALC_TRY(read_settings(entry["settings"]))};
  const auto setting = [&](std::string_view name) { return given.own[name].empty() ? shared[name] : given.own[name]; };
  given.model = KVCALC_TRY(read_entry(entry["preset"] ? entry["preset"] : entry, setting("hf-overrides")));
  if (entry["preset"] && !entry["name"].text().empty()) given.model.name = entry["name"].text().substr(0, kLongestName);
  if (!setting("draft-model").empty()) KVCALC_TRY(attach_draft(setting("draft-model"), given.model));
  return given;
}

}  // namespace

Settings settings_of(const Launch& launch) {
  std::string unmodelled;
  for (const std::string& flag : launch.unmodelled) append_item(unmodelled, flag);
  return Settings(launch.settings).set("unmodelled", unmodelled);
}

Result<Settings> read_settings(JsonView settings) {
  if (settings.size() > kMostSettings) return refuse("There are more settings here than kvcalc has.");
  Settings read;
  for (const auto& [name, value] : settings.members()) {
    if (!value) continue;
    std::string text;
    for (const JsonView item : value.is_array() ? value.items() : std::vector{value}) {
      if (item) append_item(text, item.is_text() ? std::string(item.text()) : item.dump(), ", ");
    }
    read.set(name, text);
  }
  return read;
}

Result<Question> read_question(JsonView body, std::string_view view) {
  const Settings given = KVCALC_TRY(read_settings(body["settings"]));
  Launch launch;
  if (!given["command"].empty()) launch = KVCALC_TRY(read_launch(given["command"]));
  return build_question(launch, given, body["models"], view);
}

Result<Question> build_question(const Launch& launch, const Settings& given, JsonView models, std::string_view view) {
  Settings settings = launch.settings.entries().empty() ? Settings() : settings_of(launch);
  settings.merge(given);
  KVCALC_TRY(read_scenario(settings));  // a bad setting is named before a model is looked for

  Json named_by_command;
  if (!launch.model.empty()) named_by_command.push(launch.model);
  const JsonView entries = models.size() > 0 ? models : named_by_command.view();
  if (entries.size() > kMostModels) return refuse("At most 32 models can be compared at once.");
  std::vector<GivenModel> read;
  for (const JsonView entry : entries.items()) read.push_back(KVCALC_TRY(read_given(entry, settings)));
  if (read.empty()) return refuse("Name a model: a config.json, or a preset such as Qwen/Qwen3-8B.");
  return make_question(std::move(read), std::move(settings), engines(), view);
}

}  // namespace kvcalc
