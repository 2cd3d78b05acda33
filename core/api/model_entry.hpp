// From a request's entry for a model, through the readers, to a Model.
#pragma once

#include "base/json.hpp"
#include "model/model.hpp"
#include "scenario/settings.hpp"

namespace kvcalc {

// A preset's id, {preset} or {name, config}, with the overrides and the draft that the settings give it.
Result<Model> read_model_entry(JsonView entry, const Settings& settings);

// {name, config} alone, which links no presets.
Result<Model> read_config_entry(JsonView entry, const Settings& settings);

}  // namespace kvcalc
