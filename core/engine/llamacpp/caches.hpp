// What llama.cpp caches for a layer, which is not always what the model needs.
#pragma once

#include <vector>

#include "engine/llamacpp/rules.hpp"
#include "size/footprint.hpp"

namespace kvcalc::llamacpp {

// The caches that a context is created with.
struct Cells {
  Count slots;
  Count streams;     // each has cells of its own: one if unified, else one for each slot
  Count per_stream;  // in a layer that keeps everything
  Count ubatch;
};

struct Cache {
  const CachePart* part;
  Count keys;    // elements in a cell
  Count values;  // likewise
  Count window;  // 0 if it keeps everything
  const CacheFormat* key_format;
  const CacheFormat* value_format;
  Count stride = 1;  // tokens for each cell
  Bytes cell = key_format->bytes(keys) + value_format->bytes(values);
  Count layers = 1;
  bool of_draft = false;

  [[nodiscard]] Count cells_per_stream(const Cells& cells) const;
  [[nodiscard]] Bytes bytes(const Cells& cells) const {
    return cell * cells_per_stream(cells) * cells.streams * layers;
  }
};

// Of some layers. Caches that are alike are counted together.
struct Caches {
  std::vector<Cache> attention;
  Bytes state;  // for each slot

  [[nodiscard]] Bytes attention_bytes(const Cells& cells) const;
  [[nodiscard]] Bytes bytes(const Cells& cells) const { return attention_bytes(cells) + state * cells.slots; }
};

class CacheRules {
 public:
  CacheRules(const Footprint& footprint, const Scenario& scenario, const Rules& rules, const LlamaCppOptions& options);

  // Refuses what llama.cpp refuses at start-up.
  [[nodiscard]] Result<> check() const;
  void add_layer(std::size_t layer, Caches& caches) const;

 private:
  [[nodiscard]] GgufConversion::Heads heads_of(const CachePart& part) const;
  [[nodiscard]] Count window_of(const CachePart& part, std::size_t layer) const;
  [[nodiscard]] Result<> check_blocks(const GgufConversion::Heads& heads) const;

  const Footprint& footprint_;
  const Scenario& scenario_;
  const Rules& rules_;
  const LlamaCppOptions& options_;
  Count model_window_;
  Count widest_values_;
};

Count padded(Count cells);

}  // namespace kvcalc::llamacpp
