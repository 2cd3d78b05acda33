#include "scenario/link.hpp"

#include "api/handlers.hpp"
#include "engine/engine.hpp"
#include "engine/launch.hpp"

namespace kvcalc {

Result<Json> ask_read_link(const Request& request) {
  Json fields = Json::array();
  for (const auto& [name, value] : KVCALC_TRY(read_link(request.bytes))) {
    fields.push(Json::object({{"name", name}, {"value", value}}));
  }
  return fields;
}

Result<Json> ask_write_link(const Request& request) {
  std::vector<LinkField> fields;
  for (const JsonView field : request.body["fields"].items()) {
    // A short id could come to mean another owner's model.
    const std::string_view name = field["name"].text();
    const std::string_view value = field["value"].text();
    fields.push_back({std::string(name), std::string(name == "model" ? request.parts.full_preset_id(value) : value)});
  }
  // The newest version moves on, so the one in force now is written out.
  Settings settings = KVCALC_TRY(read_settings(request.body["settings"]));
  if (!settings["command"].empty()) {
    const Result<GivenLaunch> read = request.parts.read_launch(settings, request.body["models"], request.body["yaml"]);
    if (!read && read.error().code == Error::Code::kNeedsYaml) return Refusal(read.error());
    if (read && !read->launch.settings["engine-version"].empty()) return write_link(fields);
    if (read && settings["engine"].empty()) settings.set("engine", read->launch.settings["engine"]);
  }
  const Result<Scenario> scenario = read_scenario(Settings().set("engine", settings["engine"]), request.parts.engines);
  if (scenario && scenario->engine != nullptr && settings["engine-version"].empty()) {
    fields.push_back({"engine-version", std::string(scenario->engine->newest_version)});
  }
  return write_link(fields);
}

}  // namespace kvcalc
