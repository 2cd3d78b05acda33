// How vLLM's hybrid cache manager groups layers and counts blocks (v1/core/kv_cache_utils.py).
#pragma once

#include "engine/vllm/vllm.hpp"

namespace kvcalc::vllm {

struct Paging {
  Bytes block_bytes;   // of one block, on each device of this stage
  Count block_tokens;  // the shortest block of any group
  Count groups;
  Count admitted;  // the blocks that one request of full length needs to start
  Count printed;   // those that the printed concurrency divides by
  Count decoding;  // those that it holds once its prompt is in
  Batching batching;
};

// The blocks of one group.
struct Held {
  Count admitted;
  Count decoding;
};

Held window_blocks(Count window, Count block, Count context, Count in_flight);

Paging page_compressed_layers(const Serving& serving, const Stage& stage, Count in_flight, Working* working);

Paging page_shared_cache(const Serving& serving, const Stage& stage, Count in_flight, Working* working);

Paging page_layers(const Serving& serving, const Stage& stage, const Flags& flags, Working* working);

}  // namespace kvcalc::vllm
