// What llama.cpp takes on a device beside weights and caches.
#pragma once

#include "engine/llamacpp/companions.hpp"

namespace kvcalc::llamacpp {

struct Server;

struct Buffers {
  Bytes compute;     // the graph's activations for one micro-batch, as the log prints it
  Bytes companions;  // the same for the draft and the encoders
  Bytes scratch;     // one layer's cache unpacked to 16 bits for flash attention
  Bytes driver;
  Bytes low;  // all together, at the ends of their honest range
  Bytes high;

  [[nodiscard]] Bytes total() const { return compute + companions + scratch + driver; }
};

Buffers buffers_of(const Server& server, std::size_t device, const Cells& cells);

}  // namespace kvcalc::llamacpp
