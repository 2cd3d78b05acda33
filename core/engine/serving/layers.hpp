// A stage's layers as a serving engine stores them.
#pragma once

#include <vector>

#include "engine/serving/serving.hpp"

namespace kvcalc {

// Where engines differ in what an entry takes.
struct Storage {
  bool packs_sparse_latent = false;  // an fp8 latent beside an indexer keeps scales, and its rotary part at 16 bits
  Count state_bits = 0;              // 0: as the config says, else 16
  Count extra_convolution = 0;       // past inputs kept for draft tokens
  bool frees_windows = true;         // if not, every attention layer keeps everything
  Count plain_ends = 0;              // layers at each end of the model that stay at 16 bits, whatever the cache type
};

// Layers that take the same room. One with both attention and state counts once as each.
struct CachedLayers {
  CachePart::Keeps keeps;
  Count span;
  Bytes bytes;  // on one device, for one layer: of a token, or of a request's state
  Count here;   // in this stage
  Count in_model;
  bool is_draft = false;
  Bytes indexer = {};  // part of `bytes`

  [[nodiscard]] bool is_state() const { return keeps == CachePart::Keeps::kFixed; }
  [[nodiscard]] bool is_full() const { return keeps == CachePart::Keeps::kEverything; }
  [[nodiscard]] bool is_like(const CachedLayers& other) const {
    return keeps == other.keeps && span == other.span && bytes == other.bytes;
  }
};

std::vector<CachedLayers> cached_layers(const Serving& serving, const Stage& stage, const Storage& storage,
                                        Working* working);

// The sums over a stage, for engines that keep one pool for each. They include the draft's layers.
struct LayerTotals {
  Bytes full;    // a token
  Bytes window;  // a token
  Bytes state;   // a request
  Count span;    // the widest window
  Bytes draft;   // a token: the draft's part of `full` and `window`
};

LayerTotals total_layers(const std::vector<CachedLayers>& layers);

}  // namespace kvcalc
