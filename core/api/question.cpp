#include "api/handlers.hpp"

namespace kvcalc {
namespace {

constexpr std::size_t kMostModels = 32;
constexpr std::size_t kMostSettings = 256;

Result<GivenModel> read_given(const Parts& parts, JsonView entry, Settings settings) {
  GivenModel given{.own = KVCALC_TRY(read_settings(entry["settings"]))};
  for (const auto& [name, text] : given.own.entries()) {
    if (!text.empty()) settings.set(name, text);
  }
  given.model = KVCALC_TRY(parts.read_model(entry, settings));
  if (entry["preset"] && !entry["name"].text().empty()) given.model.name = entry["name"].text().substr(0, kLongestName);
  return given;
}

}  // namespace

Settings settings_of(const Launch& launch) {
  std::string unmodelled;
  for (const std::string& flag : launch.unmodelled) append_item(unmodelled, flag);
  return Settings(launch.settings).set("unmodelled", unmodelled);
}

void add_reading(const GivenLaunch& read, Question& question) {
  if (read.file) question.file = read.file;
  question.notes.insert(question.notes.end(), read.notes.begin(), read.notes.end());
  question.warnings.insert(question.warnings.end(), read.warnings.begin(), read.warnings.end());
  question.guesses.insert(question.guesses.end(), read.guesses.begin(), read.guesses.end());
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

Result<Question> read_question(const Request& request, std::string_view view) {
  const JsonView body = request.body;
  const Settings given = KVCALC_TRY(read_settings(body["settings"]));
  GivenLaunch read;
  if (!given["command"].empty() || !given["source"].empty() || body["models"].at(0).text().contains(':')) {
    read = KVCALC_TRY(request.parts.read_launch(given, body["models"], body["yaml"]));
  }
  const JsonView models = read.stands_for_models ? JsonView() : body["models"];
  Question question = KVCALC_TRY(build_question(request.parts, read.launch, given, models, view));
  add_reading(read, question);
  return question;
}

Result<Question> build_question(const Parts& parts, const Launch& launch, const Settings& given, JsonView models,
                                std::string_view view) {
  Settings settings = launch.settings.entries().empty() ? Settings() : settings_of(launch);
  settings.merge(given);
  KVCALC_TRY(read_scenario(settings, parts.engines));  // a bad setting is named before a model is looked for

  Json named_by_command;
  if (!launch.model.empty() && view != "models") named_by_command.push(launch.model);
  const JsonView entries = models.size() > 0 ? models : named_by_command.view();
  if (entries.size() > kMostModels) return refuse("At most 32 models can be compared at once.");
  std::vector<GivenModel> read;
  for (const JsonView entry : entries.items()) read.push_back(KVCALC_TRY(read_given(parts, entry, settings)));
  if (read.empty() && view != "models") {
    return refuse("Name a model: a config.json, or a preset such as Qwen/Qwen3-8B.",
                  view == "plan" ? " kvcalc models lists those that run on your hardware." : "");
  }
  Question question = KVCALC_TRY(make_question(std::move(read), std::move(settings), parts.engines, view));
  question.write_out = parts.write_out;
  return question;
}

}  // namespace kvcalc
