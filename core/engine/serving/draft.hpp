// What speculative decoding adds to a model: its own prediction layers, or a separate draft.
#pragma once

#include <string>
#include <string_view>
#include <vector>

#include "engine/serving/options.hpp"
#include "model/model.hpp"
#include "size/served_weights.hpp"

namespace kvcalc {

// As vLLM spells them.
inline constexpr std::string_view kDraftMethods = "mtp ngram ngram_gpu suffix eagle eagle3 dflash dspark draft_model";

struct Draft {
  struct Layers {
    CachePart part;
    Count count;
  };

  std::string_view method = {};  // empty without speculative decoding
  Count tokens = 0;              // guessed ahead in each step
  Count own_layers = 0;          // like the model's, and in its checkpoint

  // Of a separate draft.
  bool is_separate = false;
  std::string name = {};  // for a command; empty if it has none
  std::vector<Layers> layers = {};
  Spread weights = {};

  Count borrowed_tables = 0;  // of the model's embedding and head, those that it uses in place of its own
  std::string guess = {};     // a whole sentence, if it was sized without a config

  [[nodiscard]] bool runs_a_model() const { return is_separate || own_layers > 0; }
};

Draft resolve_draft(const Model& model, const EngineOptions& options);

}  // namespace kvcalc
