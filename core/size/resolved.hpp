#pragma once

#include <optional>
#include <string>
#include <string_view>

#include "scenario/scenario.hpp"

namespace kvcalc {

// What is settled before anything is sized: the user's choices, with an engine's defaults where they made none.
struct Resolved {
  std::string version = {};                 // the engine's
  const CacheFormat* key_format = nullptr;  // null: the model's 16-bit type
  std::string_view weight_format = {};      // empty: as stored
  std::optional<int> device_case = {};  // set where the defaults depend on the device; devices that agree get the same
  Options derived = {};                 // what the engine works out once, so that each plan need not
};

inline Resolved as_stated(const Scenario& scenario) {
  return {
      .version = scenario.engine_version, .key_format = scenario.key_format, .weight_format = scenario.weight_format};
}

}  // namespace kvcalc
