// What the weights cost one device for a token.
#pragma once

#include "engine/deployment.hpp"

namespace kvcalc::speed {

// Matrices that are multiplied alike. Bytes and operations are summed over the stages of a pipeline.
struct Matrices {
  enum class Type {
    kWide,
    kFp8,
    kFp4,
    kWidened,      // unpacked for the arithmetic
    kSuperBlocks,  // likewise, with scales that are packed too: GGUF's K and IQ types
  };

  double bytes = 0;
  double flops = 0;  // to pass one token through them all
  Type type = Type::kWide;
};

struct WeightWork {
  Matrices dense;         // those that every token passes; the head's bytes too
  Matrices experts;       // this device's share of all routed experts
  double head_flops = 0;  // of a prompt, only the last token needs the head
  double head_bytes = 0;
  double active_share = 1;  // of the experts, for one token
  double layers = 0;        // one with only attention, a recurrence or an MLP counts as half
  double expert_layers = 0;
  double bits = 16;  // for each parameter, over the whole model
};

WeightWork weight_work(const Deployment& deployment);

}  // namespace kvcalc::speed
