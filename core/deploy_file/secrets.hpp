#pragma once

#include <string>
#include <string_view>

namespace kvcalc {

// The text with the values of its tokens, keys and passwords blanked out, for a link that others may open.
std::string without_secrets(std::string_view text);

}  // namespace kvcalc
