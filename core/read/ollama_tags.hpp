// The presets by their names in Ollama's library.
#pragma once

#include <optional>
#include <string_view>

namespace kvcalc {

struct OllamaTag {
  std::string_view tag;  // qwen3:32b
  std::string_view preset;
  std::string_view usual_type;  // of the weights, where the tag names none; empty for as they are published
  std::string_view stem;        // of its tags that name a type: llama3.1:8b-instruct. Empty if it has none
};

// As people write it: qwen3, qwen3:32b, qwen3:32b-q8_0, registry.ollama.ai/library/qwen3:latest.
std::optional<OllamaTag> find_ollama_tag(std::string_view name);

std::optional<OllamaTag> ollama_tag_of(std::string_view preset);

}  // namespace kvcalc
