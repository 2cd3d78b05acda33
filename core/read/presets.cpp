#include "read/presets.hpp"

namespace kvcalc {
namespace {

// One line for each preset: its id, a space and its model document. Written by scripts/presets/.
constexpr std::string_view kPresets =
#include "data/presets.txt.inc"
    ;

std::string_view without_owner(std::string_view id) { return id.substr(id.find('/') + 1); }

}  // namespace

const std::vector<Preset>& presets() {
  static const std::vector<Preset> all = [] {
    std::vector<Preset> listed;
    for (std::string_view line : split(trim(kPresets), '\n')) {
      const std::string_view id = take_until(line, ' ');
      const Json document = Json::parse(line).value_or(Json());
      const auto text = [&](std::string_view key) { return std::string(document[key].text()); };
      listed.push_back({id, text("kvcalc_released"), text("kvcalc_quantised_from"), text("kvcalc_draft_for")});
    }
    return listed;
  }();
  return all;
}

std::vector<std::string_view> preset_ids() {
  std::vector<std::string_view> ids = split(trim(kPresets), '\n');
  for (std::string_view& line : ids) line = line.substr(0, line.find(' '));
  return ids;
}

std::string_view full_preset_id(std::string_view id) {
  // The Hub ignores case, and people leave out the owner. Of two with one name, the older keeps it.
  const std::string wanted = lowercase(id);
  std::string_view found = id;
  for (const std::string_view known : preset_ids()) {
    const std::string_view name = id.contains('/') ? known : without_owner(known);
    if (name.size() == wanted.size() && lowercase(name) == wanted) found = known;
  }
  return found;
}

Result<Json> preset_document(std::string_view id) {
  const std::string_view wanted = full_preset_id(id);
  for (std::string_view lines = kPresets; !lines.empty();) {
    std::string_view line = take_until(lines, '\n');
    if (take_until(line, ' ') == wanted) return Json::parse(line);
  }
  std::vector<std::string_view> names = preset_ids();
  if (!id.contains('/')) {
    for (std::string_view& name : names) name = without_owner(name);
  }
  Refusal refusal = refuse(in_quotes(id), " is not a preset.", did_you_mean(id, names));
  if (Error& error = refusal.error(); error.code == Error::Code::kRefused) {
    error.code = Error::Code::kUnknownModel;
    error.subject = id;
  }
  return refusal;
}

}  // namespace kvcalc
