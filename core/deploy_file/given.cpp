#include "deploy_file/given.hpp"
#include "read/ollama_tags.hpp"

#include <algorithm>
#include <utility>

#include "read/preset_match.hpp"
#include "read/presets.hpp"

namespace kvcalc {
namespace {

bool is_hub_id(std::string_view name) {
  return std::ranges::count(name, '/') == 1 && name.find_first_of("./~") != 0 && !mentions(name, "$ \\ < : .gguf");
}

std::string_view preset_of(JsonView entry) {
  return full_preset_id(entry.is_text() ? entry.text() : entry["preset"].text());
}

// The setting that holds the name of the engine's own file, from which it reads the type of the weights itself.
std::string_view file_setting(const Launch& launch) {
  for (const std::string_view name : {"gguf-file", "ollama-model", "mlx-model"}) {
    if (!launch.settings[name].empty()) return name;
  }
  return "";
}

std::optional<PresetMatch> match_name(const Launch& launch, std::string_view served_name) {
  if (const std::optional<OllamaTag> tag = find_ollama_tag(launch.settings["ollama-model"]))
    return PresetMatch{tag->preset};
  std::optional<PresetMatch> match = match_preset(launch.model);
  if (!match) match = match_preset(launch.settings["gguf-file"]);
  if (match || is_hub_id(launch.model)) return match;
  // Any model may be served under a well-known name.
  match = match_preset(served_name);
  if (match) match->same_checkpoint = false;
  return match;
}

// With its line ends and its indent.
std::string_view whole_text(const Settings& given, std::string_view name) {
  return std::ranges::find(given.entries(), name, &Settings::Entry::name)->text;
}

// A model that is given as qwen3:32b is the preset as Ollama has it.
GivenLaunch launch_of_tag(std::string_view name, const OllamaTag& tag, std::string_view engine) {
  GivenLaunch read{.launch = {.model = std::string(tag.preset)}, .stands_for_models = true};
  const std::optional<PresetMatch> typed =
      match_preset(cat(tag.preset, name.substr(std::min(name.rfind('-'), name.size()))));
  const std::string_view type = typed && !typed->weight_type.empty() ? typed->weight_type : tag.usual_type;
  if (engine.empty() || engine == "ollama") {
    read.launch.settings.set("engine", "ollama").set("ollama-model", name);
  } else {
    read.launch.settings.set("weight-dtype", type);
  }
  read.notes.push_back(cat(in_quotes(name), " is sized as ", tag.preset, "."));
  return read;
}

std::string take_weight_type(const PresetMatch& match, Launch& launch) {
  if (match.weight_type.empty()) return "";
  if (!file_setting(launch).empty()) return cat(" with ", match.weight_type, " weights");
  if (!launch.settings["weight-dtype"].empty()) return "";
  if (!read_scenario(Settings().set("weight-dtype", match.weight_type))) {
    launch.unmodelled.push_back(cat("the checkpoint's ", match.weight_type, " weights"));
    return "";
  }
  launch.settings.set("weight-dtype", match.weight_type);
  return cat(" with ", match.weight_type, " weights");
}

}  // namespace

Result<> settle_model(GivenLaunch& given, std::string_view served_name, JsonView models) {
  Launch& launch = given.launch;
  const std::string name = in_quotes(launch.model.empty() ? served_name : launch.model);
  const std::optional<PresetMatch> match = match_name(launch, served_name);
  if (launch.model.empty()) launch.model = served_name;
  const JsonView chosen = models.at(0);
  const std::string_view preset = preset_of(chosen);
  if (match && (!chosen || preset == match->id)) {
    const std::string said = cat(name, " is sized as ", match->id, take_weight_type(*match, launch));
    if (!match->same_checkpoint) {
      given.guesses.push_back(cat(said, ", by its name. Give its own config or file to be sure."));
    } else if (launch.model != match->id) {
      given.notes.push_back(cat(said, ", by its name."));
    }
    launch.model = match->id;
  } else if (!chosen && !launch.model.empty() && !is_hub_id(launch.model)) {
    return Refusal(
        Error{cat("The name ", name,
                  " does not tell which model it is. Give the model too: a preset, its config.json or its file."),
              Error::Code::kUnknownModel});
  } else if (chosen && !launch.model.empty() && launch.model != preset && launch.model != chosen["name"].text()) {
    const std::string_view sized = preset.empty() ? "the model that was given" : preset;
    if (match && !preset.empty() && !file_setting(launch).empty()) {
      launch.settings.set(file_setting(launch), "");  // another model's file
      take_weight_type(*match, launch);
    }
    given.warnings.push_back(cat("Your launch or log is for ", name, ", but this answer is for ", sized, "."));
  }
  return {};
}

Result<GivenLaunch> read_given_launch(const Settings& given, JsonView models, JsonView parsed_yaml) {
  const std::string_view lone = models.size() == 1 && given["command"].empty() ? models.at(0).text() : "";
  const std::optional<OllamaTag> tag = lone.contains(':') ? find_ollama_tag(lone) : std::nullopt;
  if (tag) return launch_of_tag(lone, *tag, given["engine"]);
  GivenLaunch read;
  for (const std::string_view setting : {"command", "source"}) {
    if (given[setting].empty()) continue;
    OwnFile file = KVCALC_TRY(read_own_file(whole_text(given, setting), given, parsed_yaml));
    KVCALC_TRY(choose_server(file, given["server"]));
    ServerLaunch server = KVCALC_TRY(launch_of(file, file.server()));
    read.file = std::make_shared<const OwnFile>(std::move(file));
    GivenLaunch own{.launch = std::move(server.launch), .warnings = std::move(server.warnings)};
    KVCALC_TRY(settle_model(own, server.served_name, models));
    if (own.launch.model.empty() && models.size() > 0)
      own.notes.emplace_back("Your launch names no model, so it is sized with the one chosen.");
    read.notes = std::move(own.notes);
    read.warnings = std::move(own.warnings);
    read.guesses = std::move(own.guesses);
    if (setting == "source") continue;
    read.launch = std::move(own.launch);
    read.overruled = std::move(server.overruled);
    read.lacks_gpus = server.lacks_gpus;
  }
  return read;
}

}  // namespace kvcalc
