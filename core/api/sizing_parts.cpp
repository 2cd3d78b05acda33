#include "api/module.hpp"
#include "model/written_model.hpp"

namespace kvcalc {
namespace {

// The settings that change how a model is read.
constexpr std::string_view kReadersSettings = "hf-overrides draft-model";

Result<Model> read_written_entry(JsonView entry, const Settings& settings) {
  for (const std::string_view name : split(kReadersSettings, ' ')) {
    if (!settings[name].empty()) return refuse_setting(name, "This module has no reader of models.");
  }
  return read_written_model(entry["written"]);
}

Result<GivenLaunch> refuse_launch(const Settings& /*given*/, JsonView /*models*/, JsonView /*parsed_yaml*/) {
  return refuse_setting("command", "This module has no reader of commands.");
}

// The host has found the preset's file by its full id.
std::string_view as_given(std::string_view id) { return id; }

}  // namespace

const Parts& sizing_parts() {
  static constexpr Parts kParts{{}, read_written_entry, refuse_launch, as_given};
  return kParts;
}

}  // namespace kvcalc
