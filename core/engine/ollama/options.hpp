#pragma once

#include <optional>
#include <string>
#include <string_view>

#include "scenario/scenario.hpp"

namespace kvcalc::ollama {

// Ollama's own settings. The others are llama.cpp's, in LlamaCppOptions.
struct Options {
  std::optional<Count> slot_context;  // num_ctx. 0: Ollama's default; unset: what the requests need
  std::string model;                  // a tag, or a GGUF file
};

// Whether the user gave one of llama.cpp's settings whose default is another in Ollama.
bool is_stated(const Scenario& scenario, std::string_view setting);

}  // namespace kvcalc::ollama
