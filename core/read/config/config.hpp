#pragma once

#include "base/json.hpp"
#include "model/model.hpp"

namespace kvcalc {

// A parsed config.json to layers and tensor shapes. How the tensors are stored is read separately.
// The name only tells a first-generation EAGLE head, whose config is that of a whole model.
Result<Model> read_config(JsonView config, std::string_view name = {});

}  // namespace kvcalc
