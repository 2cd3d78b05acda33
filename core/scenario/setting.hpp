// The table of settings. Validation, flags, link keys, the page's fields, TypeScript types and docs all come from it.
#pragma once

#include <span>
#include <string>
#include <string_view>
#include <vector>

#include "base/result.hpp"
#include "engine/engines.hpp"
#include "scenario/scenario.hpp"

namespace kvcalc {

// What was typed, parsed by the setting's unit and within its range.
struct SettingValue {
  std::string_view text;           // a choice's own spelling, which outlives the call; else as typed
  Count count;                     // kCount, kTokens; bytes for kSize
  double number = 0;               // kShare, kNumber
  std::vector<Count> list;         // kList
  bool on = false;                 // kSwitch
  const Engine* engine = nullptr;  // kEngine; null for none
  std::string problem;             // set it to refuse: a sentence that says what the setting takes

  [[nodiscard]] Bytes size() const { return Bytes(count); }
};

// The answers that a setting can act in. "fit" is the part of Plan that is about one deployment, and "models"
// is Plan with no model: the list of those that can run.
inline constexpr std::string_view kEveryView = "capacity model fit plan traffic models";
inline constexpr std::string_view kViewsOfDeployments = "capacity fit plan traffic models";

struct Setting {
  enum class Owner {
    kScenario,
    kModel,  // a fact about one model, which goes when the model does
    kRun,    // a measurement, which lapses when the model, engine, layout or devices change
    kEmbed,  // how an embed is shown; it does not follow a reader to the full page
  };

  enum class Unit {
    kCount,
    kTokens,  // 32k
    kList,    // of counts or tokens
    kSize,    // 80GB
    kShare,   // 0.9 or 90%
    kNumber,
    kPrice,   // $2.50
    kSwitch,  // on or off; the command takes the bare flag as on
    kChoice,  // one of `choices`
    kCacheFormat,
    kWeightFormat,
    kDevice,  // `apply` looks it up
    kEngine,
    kText,
  };

  std::string_view name;
  std::string_view label;  // on the page
  std::string_view group;  // "requests", "cache", "weights", "memory", "layout", "engine", "traffic", "view"
  Unit unit;
  double least;
  double most;
  std::string_view fallback;  // the default, for people
  std::string_view help;
  void (*apply)(Scenario& scenario, SettingValue& value);
  std::string_view choices = {};  // with spaces between
  std::string_view views = kViewsOfDeployments;
  Owner owner = Owner::kScenario;
};

// The tables that need no engine.
std::span<const Setting> basic_settings();
std::span<const Setting> hardware_settings();
std::span<const Setting> traffic_settings();

// For an engine's row: a table, less the settings named.
std::vector<const Setting*> settings_in(std::span<const Setting> table, std::string_view except = {});

std::vector<const Setting*> all_settings(Engines known = engines());
Result<const Setting*> find_setting(std::string_view name, Engines known = engines());
const Setting* find_shared_setting(std::string_view name);                        // null if there is none
const Setting* find_engine_setting(const Engine& engine, std::string_view name);  // likewise
std::vector<std::string_view> choices_of(const Setting& setting, Engines known = engines());

// For a setting's `apply`: null, with the value's problem set, if there is no such device.
const Device* listed_device(std::string_view name, SettingValue& value);

}  // namespace kvcalc
