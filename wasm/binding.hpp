#pragma once

#include <emscripten/bind.h>

#include <array>
#include <string>

#include "api/handlers.hpp"

namespace kvcalc {

// Gives JavaScript respond() for a list of routes. embind fills a std::string from a Uint8Array byte for byte.
template <const auto& kRoutes, const Parts& (*kParts)()>
void bind_routes() {
  emscripten::function(
      "respond", +[](const std::string& request, const std::string& bytes) {
        return respond_from(kRoutes, kParts(), request, bytes);
      });
}

}  // namespace kvcalc
