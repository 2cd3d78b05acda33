// What there is to choose from: settings, engines, devices and presets.
#include <algorithm>
#include <array>

#include "api/handlers.hpp"
#include "engine/engine.hpp"
#include "read/presets.hpp"
#include "scenario/setting.hpp"

namespace kvcalc {
namespace {

Json text_list(const std::vector<std::string_view>& texts) {
  Json list = Json::array();
  for (const std::string_view text : texts) list.push(text);
  return list;
}

// Engines may each have a row of one name, with choices of their own.
std::vector<std::string_view> choices_by_name(std::string_view name, std::span<const Setting* const> all) {
  std::vector<std::string_view> choices;
  for (const Setting* setting : all) {
    if (setting->name != name) continue;
    for (const std::string_view choice : choices_of(*setting)) {
      if (std::ranges::find(choices, choice) == choices.end()) choices.push_back(choice);
    }
  }
  return choices;
}

Json setting_json(const Setting& setting, std::span<const Setting* const> all) {
  constexpr std::array kUnits{"count",  "tokens", "list",   "size",   "share",  "number", "number",
                              "switch", "choice", "choice", "choice", "choice", "choice", "text"};
  constexpr std::array kOwners{"scenario", "model", "run", "embed"};
  std::vector<std::string_view> acts_in;
  for (const Engine* engine : engines()) {
    if (find_engine_setting(*engine, setting.name) != nullptr) acts_in.push_back(engine->id);
  }
  return Json::object({{"name", setting.name},
                       {"label", setting.label},
                       {"group", setting.group},
                       {"unit", kUnits[static_cast<std::size_t>(setting.unit)]},
                       {"least", setting.least},
                       {"most", setting.most},
                       {"fallback", setting.fallback},
                       {"help", setting.help},
                       {"choices", text_list(choices_by_name(setting.name, all))},
                       {"engines", text_list(acts_in)},
                       {"views", text_list(split(setting.views, ' '))},
                       {"owner", kOwners[static_cast<std::size_t>(setting.owner)]}});
}

}  // namespace

Result<Json> ask_preset(const Request& request) { return preset_document(request.body["id"].text()); }

Result<Json> ask_catalog(const Request& /*request*/) {
  Json settings = Json::array();
  const std::vector<const Setting*> all = all_settings();
  for (const Setting* setting : all) {
    const bool is_first_of_name = *std::ranges::find(all, setting->name, &Setting::name) == setting;
    if (is_first_of_name) settings.push(setting_json(*setting, all));
  }
  Json listed = Json::array();
  for (const Device& device : devices()) {
    listed.push(Json::object(
        {{"id", device.id}, {"name", device.name}, {"vendor", device.vendor}, {"memory_bytes", device.memory}}));
  }
  Json servers = Json::array();
  for (const Engine* engine : engines()) servers.push(Json::object({{"id", engine->id}, {"name", engine->name}}));
  return Json::object({{"settings", std::move(settings)},
                       {"engines", std::move(servers)},
                       {"devices", std::move(listed)},
                       {"presets", text_list(preset_ids())}});
}

}  // namespace kvcalc
