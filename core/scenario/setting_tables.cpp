// Looking settings up, over the shared tables and the engines' own.
#include <algorithm>
#include <array>

#include "answer/compare_options.hpp"
#include "engine/engine.hpp"
#include "model/weight_format.hpp"
#include "scenario/setting.hpp"
#include "scenario/targets.hpp"
#include "speed/settings.hpp"

namespace kvcalc {
namespace {

auto shared_tables() {
  return std::array{basic_settings(), target_settings(),  hardware_settings(),
                    speed_settings(), traffic_settings(), compare_settings()};
}

}  // namespace

std::vector<const Setting*> settings_in(std::span<const Setting> table, std::string_view except) {
  std::vector<const Setting*> settings;
  for (const Setting& setting : table) {
    if (!has_word(except, setting.name)) settings.push_back(&setting);
  }
  return settings;
}

std::vector<const Setting*> all_settings(Engines known) {
  std::vector<const Setting*> all;
  for (const std::span<const Setting> table : shared_tables()) {
    for (const Setting& setting : table) all.push_back(&setting);
  }
  for (const Engine* engine : known) {
    for (const Setting* setting : engine->settings()) {
      if (std::ranges::find(all, setting->name, &Setting::name) == all.end()) all.push_back(setting);
    }
  }
  return all;
}

const Setting* find_shared_setting(std::string_view name) {
  for (const std::span<const Setting> table : shared_tables()) {
    if (const auto found = std::ranges::find(table, name, &Setting::name); found != table.end()) return &*found;
  }
  return nullptr;
}

const Setting* find_engine_setting(const Engine& engine, std::string_view name) {
  const std::vector<const Setting*> own = engine.settings();
  const auto found = std::ranges::find(own, name, &Setting::name);
  return found == own.end() ? nullptr : *found;
}

Result<const Setting*> find_setting(std::string_view name, Engines known) {
  if (const Setting* setting = find_shared_setting(name)) return setting;
  for (const Engine* engine : known) {
    if (const Setting* setting = find_engine_setting(*engine, name)) return setting;
  }
  std::vector<std::string_view> names;
  for (const Setting* setting : all_settings(known)) names.push_back(setting->name);
  return refuse_setting(name, "There is no setting ", in_quotes(name), ".", did_you_mean(name, names));
}

std::vector<std::string_view> choices_of(const Setting& setting, Engines known) {
  using enum Setting::Unit;
  std::vector<std::string_view> choices = split(setting.unit == kSwitch ? "on off" : setting.choices, ' ');
  if (setting.unit == kCacheFormat) {
    for (const CacheFormat& format : cache_formats()) choices.push_back(format.name);
  } else if (setting.unit == kWeightFormat) {
    for (const std::string_view name : weight_format_names()) choices.push_back(name);
  } else if (setting.unit == kDevice) {
    for (const Device& device : devices()) choices.push_back(device.id);
  } else if (setting.unit == kEngine) {
    for (const Engine* engine : known) choices.push_back(engine->id);
    choices.emplace_back("none");
  }
  return choices;
}

}  // namespace kvcalc
