#pragma once

#include <string>
#include <string_view>
#include <vector>

#include "base/json.hpp"

namespace kvcalc {

struct Preset {
  std::string_view id;
  std::string released;        // YYYY-MM-DD
  std::string quantised_from;  // the preset that this is a quantised copy of, if any
  std::string draft_for;       // the preset that this draft head was trained for; it cannot be served alone
};

// Both list the newest first.
const std::vector<Preset>& presets();
std::vector<std::string_view> preset_ids();

// qwen3-8b gives Qwen/Qwen3-8B. What is no preset comes back as it is.
std::string_view full_preset_id(std::string_view id);

// The preset's model document. An id that is none is refused with Error::Code::kUnknownModel.
Result<Json> preset_document(std::string_view id);

}  // namespace kvcalc
