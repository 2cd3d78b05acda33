// Which rows read a config, and which of its objects holds the decoder.
#pragma once

#include <string>
#include <string_view>

#include "base/json.hpp"
#include "read/config/rules.hpp"

namespace kvcalc {

struct Family {
  std::string_view name;  // of the decoder's row
  JsonView section;       // the decoder's keys
  Rules decoder;
  Rules wrapper;                  // none for a model of text alone
  std::string guess;              // how the row was chosen, unless by model_type
  std::string_view draft_method;  // of a draft head, whose row is laid over the decoder's

  static constexpr std::string_view kUnknown = "unknown";
};

Family family_of(JsonView config, std::string_view model_name);

}  // namespace kvcalc
