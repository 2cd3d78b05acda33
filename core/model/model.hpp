#pragma once

#include <algorithm>
#include <memory>
#include <optional>
#include <string>
#include <vector>

#include "model/architecture.hpp"
#include "model/weights.hpp"

namespace kvcalc {

// What a GGUF file settles for llama.cpp, beyond the model's own design.
struct GgufConversion {
  struct Heads {
    Count count;
    Count key_width;
    Count value_width;
  };

  std::optional<Heads> whole_heads;    // cached in place of a latent, by older conversions
  std::optional<Count> window_period;  // one layer in so many does not slide
  Bytes draft_weights;                 // the layers for multi-token prediction
};

struct Model {
  std::string name;
  std::string model_type;         // the file's own
  std::string family;             // the model_type of the decoder that was read
  std::string gguf_architecture;  // empty unless read from a GGUF file
  GgufConversion gguf;
  Architecture architecture;
  Weights weights;

  std::string dtype = "bf16";  // its 16-bit type: "bf16" or "fp16"
  std::string cache_scheme;    // "fp8" where the checkpoint asks engines for a quantised cache

  Fact context;                // the longest that the config allows; 0 if it names none
  Count native_context = 0;    // from the model card, for presets
  Count extended_context = 0;  // from the model card: the longest with RoPE scaling
  std::string released;        // YYYY-MM-DD, for presets; empty where it is not known

  // "eagle", "eagle3", "dflash" or "dspark" for a draft head, which reads another model's hidden
  // states and cannot be served alone. Empty for a whole model, even one that is used as a draft.
  std::string draft_method;
  std::shared_ptr<const Model> draft;  // a separate draft model that is served beside this one

  // Whole sentences. Any guess makes the answer's confidence "assumed".
  std::vector<std::string> cache_guesses;
  std::vector<std::string> weight_guesses;  // these fall away when the user states the weights
  std::vector<std::string> notes;           // worth knowing, but no guess

  [[nodiscard]] Count longest_context() const { return std::max(context.value, native_context); }  // without scaling
};

}  // namespace kvcalc
