// What SGLang charges for a token and for a request (srt/model_executor/pool_configurator.py).
#pragma once

#include "engine/serving/serving.hpp"

namespace kvcalc::sglang {

// In bytes, on one device. Compressed entries make some of them fractions.
struct Costs {
  double full = 0;    // a token in the full layers' pool
  double window = 0;  // a token in the window layers'
  Count span;         // the widest window
  Bytes state;        // a slot of recurrent state
  Bytes verified;     // the states that a running request keeps while its draft is checked
  Bytes fixed;        // taken before any token
  Count page;         // in tokens
  Count slots_each;   // of state, for a request
};

Costs costs_of(const Serving& serving, const Stage& stage, Working* working);
Costs compressed_costs(const Serving& serving, const Stage& stage, Working* working);

}  // namespace kvcalc::sglang
