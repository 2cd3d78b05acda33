// The functions that expressions may call.
#pragma once

#include <cstddef>
#include <span>
#include <string_view>

#include "read/config/scope.hpp"

namespace kvcalc {

struct Function {
  std::string_view name;
  std::size_t arguments;
  Value (*call)(Scope& scope, std::span<const Value> arguments);  // none of them is missing
};

const Function* find_function(std::string_view name);

}  // namespace kvcalc
