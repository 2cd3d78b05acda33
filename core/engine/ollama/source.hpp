// What Ollama is told to run: a tag of its library, or a GGUF file.
#pragma once

#include <string>
#include <string_view>

#include "size/footprint.hpp"

namespace kvcalc::ollama {

// The stated format, or else that of the tag or file. Empty for the weights as they are stored.
Result<std::string_view> served_format(const Model& model, std::string_view stated, std::string_view name);

struct Source {
  std::string name;
  bool is_file = false;
  bool in_library = false;  // whose models come with their encoders
};

// The stated one if it is of the type that is served; else the preset's tag, if there is one of that type.
Source source_of(const Footprint& footprint, const Scenario& scenario);

}  // namespace kvcalc::ollama
