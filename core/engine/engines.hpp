// The list of serving engines. Code that is handed a list, and never calls engines(), links none of them.
#pragma once

#include <span>
#include <string_view>
#include <vector>

#include "model/cache_format.hpp"

namespace kvcalc {

struct Engine;
using Engines = std::span<const Engine* const>;

Engines engines();

struct EngineName {
  std::string_view id;
  std::string_view name;
};

std::vector<EngineName> engines_offering(const CacheFormat& format);  // none for research code

}  // namespace kvcalc
