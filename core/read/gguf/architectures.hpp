// What llama.cpp knows of each architecture beyond the keys in its files.
#pragma once

#include <cstdint>
#include <string_view>

#include "model/model.hpp"

namespace kvcalc {

struct GgufArchitecture {
  enum Trait : std::uint32_t {
    kNoCache = 1 << 0,         // an encoder or a diffusion model
    kCompanion = 1 << 1,       // a projector or a draft model, which runs beside another
    kEncoderDecoder = 1 << 2,  // only its decoder's self-attention is cached
    kLatent = 1 << 3,          // latent attention, even in files that have llama.cpp cache whole heads
    kWholeHeads = 1 << 4,      // and llama.cpp never caches the latent
    kOnlyState = 1 << 5,
    kStateBesideAttention = 1 << 6,  // in every layer
    kDeltaNet = 1 << 7,              // attention in every fourth layer, unless the file gives another interval
    kOneMixerOrMlp = 1 << 8,         // a layer with an MLP has nothing else
    kFirstIsFull = 1 << 9,           // of each period; otherwise the last is
    kReadsList = 1 << 10,            // llama.cpp follows a sliding_window_pattern that is a list
    kAllSlide = 1 << 11,             // a stated window applies to every attention layer
    kIgnoresWindow = 1 << 12,        // llama.cpp keeps the whole context all the same
    kFixedWindow = 1 << 13,          // llama.cpp uses `window`, whichever is stated
    kAlwaysWindow = 1 << 14,         // `window` applies when none is stated
    kChunked = 1 << 15,
    kSlidesAt64Layers = 1 << 16,
    kTwentyCached = 1 << 17,    // later layers share the caches of the first twenty
    kSharesIndexers = 1 << 18,  // from a context of 1M on, in all but every fourth layer
    kDenseLead = 1 << 19,       // no indexer in the leading dense layers; llama.cpp gives the others a value row too
    kCompressed = 1 << 20,
    kNoFlashAttention = 1 << 21,
    kLoadsDrafts = 1 << 22,  // its layers for multi-token prediction take memory though they are not used
    kAfter9222 = 1 << 23,
    kAfter10256 = 1 << 24,
    kLightning = 1 << 25,      // linear attention with no convolution, in all but every eighth layer
    kListsIndexers = 1 << 26,  // a file may say which layers have one of their own
  };

  std::string_view names;         // of general.architecture, with spaces between
  std::string_view config_types;  // the values of model_type that convert to them
  std::uint32_t traits = 0;
  int period = 0;  // one layer in so many keeps the whole context, and the others slide
  int window = 0;
  int pooled_rows = 0;  // of an indexer that pools its keys: llama.cpp keeps so many rows for every token

  [[nodiscard]] bool has(Trait trait) const { return (traits & trait) != 0; }
  [[nodiscard]] bool slides(Count layer, Count its_period) const {
    return its_period == 0 || (has(kFirstIsFull) ? layer : layer + 1) % its_period != 0;
  }
};

// Each gives null for one that llama.cpp does not know.
const GgufArchitecture* find_gguf_architecture(std::string_view name);
const GgufArchitecture* gguf_architecture_of(const Model& model);

// Whether models of that architecture are published with an mmproj file.
bool may_have_encoders(std::string_view name);

}  // namespace kvcalc
