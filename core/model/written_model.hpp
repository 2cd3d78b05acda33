// A Model written down as JSON, origins included, so that it can be sized where there is no reader.
// The form follows the structs and is not stable: only the build that wrote it may read it.
#pragma once

#include "base/json.hpp"
#include "model/model.hpp"

namespace kvcalc {

Json write_model(const Model& model);
Result<Model> read_written_model(JsonView written);

}  // namespace kvcalc
