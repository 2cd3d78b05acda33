#include "read/presets.hpp"

#include <algorithm>

namespace kvcalc {
namespace {

// One line for each preset: its id, a space and its model document. Written by scripts/presets/.
constexpr std::string_view kPresets =
#include "data/presets.txt.inc"
    ;

struct Line {
  std::string_view id;
  std::string_view document;
};

const std::vector<Line>& lines() {
  static const std::vector<Line> all = [] {
    std::vector<Line> listed;
    for (std::string_view line : split(trim(kPresets), '\n')) listed.push_back({take_until(line, ' '), line});
    return listed;
  }();
  return all;
}

std::string_view without_owner(std::string_view id) { return id.substr(id.find('/') + 1); }

// The Hub ignores case, and people leave out the owner. Of two with one name, the older keeps it.
const Line* find_line(std::string_view id) {
  const std::string wanted = lowercase(id);
  const bool has_owner = id.contains('/');
  const Line* found = nullptr;
  for (const Line& line : lines()) {
    const std::string_view name = has_owner ? line.id : without_owner(line.id);
    if (name.size() == wanted.size() && lowercase(name) == wanted) found = &line;
  }
  return found;
}

}  // namespace

const std::vector<Preset>& presets() {
  static const std::vector<Preset> all = [] {
    std::vector<Preset> listed;
    for (const Line& line : lines()) {
      const Json document = Json::parse(line.document).value_or(Json());
      const auto text = [&](std::string_view key) { return std::string(document[key].text()); };
      listed.push_back({line.id, text("kvcalc_released"), text("kvcalc_quantised_from"), text("kvcalc_draft_for")});
    }
    return listed;
  }();
  return all;
}

std::vector<std::string_view> preset_ids() {
  std::vector<std::string_view> ids;
  ids.reserve(lines().size());
  for (const Line& line : lines()) ids.push_back(line.id);
  return ids;
}

std::string_view full_preset_id(std::string_view id) {
  const Line* line = find_line(id);
  return line == nullptr ? id : line->id;
}

Result<Json> preset_document(std::string_view id) {
  if (const Line* line = find_line(id)) return Json::parse(line->document);
  std::vector<std::string_view> names = preset_ids();
  if (!id.contains('/')) {
    for (std::string_view& name : names) name = without_owner(name);
  }
  std::ranges::stable_sort(names, {}, &std::string_view::size);  // a model before its quantised copies
  Refusal refusal = refuse(in_quotes(id), " is not a preset.", did_you_mean(id, names));
  if (Error& error = refusal.error(); error.code == Error::Code::kRefused) {
    error.code = Error::Code::kUnknownModel;
    error.subject = id;
  }
  return refusal;
}

}  // namespace kvcalc
