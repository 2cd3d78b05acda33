// Telling a draft head for speculative decoding from a whole model. Its model_type is that of its layers.
#pragma once

#include <string_view>

#include "base/json.hpp"

namespace kvcalc {

// "eagle", "eagle3", "dflash" or "dspark"; empty for a whole model.
std::string_view draft_method_of(JsonView config, std::string_view model_name);

// The object of a draft head's config that describes its layers.
JsonView draft_layers_of(JsonView config);

}  // namespace kvcalc
