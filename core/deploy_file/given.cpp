#include "deploy_file/given.hpp"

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

// An engine that loads a GGUF file reads the type from its name itself.
std::string take_weight_type(const PresetMatch& match, Launch& launch) {
  if (match.weight_type.empty()) return "";
  if (!launch.settings["gguf-file"].empty()) return cat(" with ", match.weight_type, " weights");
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
  std::optional<PresetMatch> match = match_preset(launch.model);
  if (!match) match = match_preset(launch.settings["gguf-file"]);
  if (!match && !is_hub_id(launch.model)) match = match_preset(served_name);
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
    if (match && !preset.empty() && !launch.settings["gguf-file"].empty()) {
      launch.settings.set("gguf-file", "");  // another model's file
      take_weight_type(*match, launch);
    }
    given.warnings.push_back(cat("It serves ", name, ". This answer is for ", sized, "."));
  }
  return {};
}

Result<GivenLaunch> read_given_launch(const Settings& given, JsonView models, JsonView parsed_yaml) {
  GivenLaunch read;
  for (const std::string_view setting : {"command", "source"}) {
    if (given[setting].empty()) continue;
    OwnFile file = KVCALC_TRY(read_own_file(given[setting], given, parsed_yaml));
    KVCALC_TRY(choose_server(file, given["server"]));
    ServerLaunch server = KVCALC_TRY(launch_of(file, file.server()));
    read.file = std::make_shared<const OwnFile>(std::move(file));
    GivenLaunch own{.launch = std::move(server.launch), .warnings = std::move(server.warnings)};
    KVCALC_TRY(settle_model(own, server.served_name, models));
    read.notes = std::move(own.notes);
    read.warnings = std::move(own.warnings);
    read.guesses = std::move(own.guesses);
    if (setting == "source") continue;
    read.launch = std::move(own.launch);
    read.lacks_gpus = server.lacks_gpus;
  }
  return read;
}

}  // namespace kvcalc
