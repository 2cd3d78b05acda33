#pragma once

#include <string_view>

#include "base/json.hpp"

namespace kvcalc {

// A model document with the JSON object of vLLM's --hf-overrides, or SGLang's --json-model-override-args, laid over it.
// As in vLLM, a key replaces the config's, and only a nested config (text_config…) is merged.
Result<Json> with_overrides(JsonView document, std::string_view overrides);

}  // namespace kvcalc
