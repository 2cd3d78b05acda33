#pragma once

#include <string>
#include <string_view>

namespace kvcalc::deploy_file {

// The hunks of a unified diff, with a line of context, for texts that differ in a few places.
std::string diff_of(std::string_view before, std::string_view after);

}  // namespace kvcalc::deploy_file
