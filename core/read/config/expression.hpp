// The expressions of the families' rules. Their text is the project's own: a config supplies values, never syntax.
#pragma once

#include <string_view>
#include <vector>

#include "read/config/scope.hpp"

namespace kvcalc {

Value evaluate_expression(std::string_view text, Scope& scope);

// The rules and keys that an expression names, in every branch. A fault of syntax is refused.
Result<std::vector<std::string_view>> names_in(std::string_view text);

}  // namespace kvcalc
