#pragma once

#include <memory>
#include <string>
#include <string_view>
#include <vector>

#include "model/model.hpp"
#include "scenario/settings.hpp"

namespace kvcalc {

struct OwnFile;
struct WrittenLaunch;

// A model, with the settings that are facts about it alone: its stated weights, its file, its draft.
struct GivenModel {
  Model model;
  Settings own = {};
};

// The models and settings that an answer is about.
struct Question {
  std::vector<Model> models;           // with distinct names; only the list of what can run has none
  std::vector<Settings> own_settings;  // of each model; a lone model's are in `settings` too
  Settings settings;                   // a launch command's, with the user's own on top
  Scenario scenario;                   // read from `settings`
  Engines engines;
  bool takes_typical_from_lengths = false;  // `typical` in the settings was worked out, not given
  std::shared_ptr<const OwnFile> file;      // the command or deployment file to hand back, if there is one
  // Null in a module that writes no launch.
  Result<WrittenLaunch> (*write_out)(const Question&, const Settings& changes) = nullptr;
  std::vector<std::string> notes;
  std::vector<std::string> warnings;
  std::vector<std::string> guesses;  // memory that was asked for and is not counted

  // The scenario of one of `models`, or of any other model, with some settings changed.
  [[nodiscard]] Result<Scenario> scenario_for(const Model& model, const Settings& changes = {}) const;
  [[nodiscard]] Settings settings_for(const Model& model) const;

  // Clears a measured speed that does not hold for `changed`.
  [[nodiscard]] Settings lapses_in(const Scenario& changed) const;

  // For an answer about several lengths.
  [[nodiscard]] std::vector<Count> contexts() const;

  // For an answer about one deployment: the grid's chosen or first length, else the engine's or the model's own.
  [[nodiscard]] Count context() const;
};

// `view` is a word of kEveryView. Those about one deployment keep the first model alone, and say so.
Result<Question> make_question(std::vector<GivenModel> models, Settings settings, Engines engines,
                               std::string_view view);

}  // namespace kvcalc
