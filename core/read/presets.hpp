#pragma once

#include <string_view>
#include <vector>

#include "base/json.hpp"

namespace kvcalc {

// The popular models first.
std::vector<std::string_view> preset_ids();

// qwen3-8b gives Qwen/Qwen3-8B. What is no preset comes back as it is.
std::string_view full_preset_id(std::string_view id);

// The preset's model document. An id that is none is refused with Error::Code::kUnknownModel.
Result<Json> preset_document(std::string_view id);

}  // namespace kvcalc
