#include "engine/llamacpp/buffers.hpp"

#include <algorithm>

#include "engine/llamacpp/server.hpp"

namespace kvcalc::llamacpp {
namespace {

// Read from the source.
constexpr Count kCopiesInFlight = 4;  // GGML_SCHED_MAX_COPIES
constexpr Count kFloatBytes = 4;
constexpr Count kHalfBytes = 2;
constexpr Bytes kFitMargin{1024 << 20};  // what --fit keeps free, which is taken as the most that a driver needs

// Fitted to logs. The driver's context and kernels are what llama.cpp's own breakdown calls unaccounted.
constexpr Bytes kDriver{400 << 20};
constexpr Bytes kLeastDriver{160 << 20};
constexpr double kLeastCompute = 0.8;
constexpr double kMostCompute = 1.3;
constexpr Count kQueryCopies = 3;  // the tensors of each width that are alive at a step's peak
constexpr Count kMlpCopies = 3;
constexpr Count kExpertOutputCopies = 2;
constexpr Count kHiddenCopies = 2;
constexpr Count kHiddenCopiesInMlp = 4;

// Neither read nor fitted: an allowance for an encoder's activations, which follow the size of its largest image.
constexpr Bytes kEncoderCompute{256 << 20};
constexpr Bytes kMostEncoderCompute{1024 << 20};

// The allocator reuses memory between a graph's steps, so the buffer is the largest step's. All are in 32-bit floats
// for one token of the micro-batch.
struct Steps {
  Count attention;
  Count mlp;
  Count logits;
  Count held;  // through all of them
};

Steps steps_of(const Architecture& architecture, const Rules& rules, bool pipelined, const Cells& cells) {
  Count heads;
  Count queries;
  for (const LayerKind& kind : architecture.kinds) {
    heads = std::max(heads, kind.query_heads);
    for (const CachePart& part : kind.parts) {
      if (part.is_attention()) queries = std::max(queries, kind.query_heads * part.key_width.value);
    }
  }
  const Count hidden = architecture.hidden_size;
  const Count row = heads > 0 ? cells.per_stream : 0;
  const Count used_mask = rules.flash_attention ? row / 2 : row;
  const bool is_cast = rules.flash_attention && !rules.build.half_precision_mask;
  const Count input_mask = is_cast ? row : used_mask;
  const Count live_masks = (is_cast ? used_mask : 0) + (pipelined ? 0 : input_mask);
  const Count widest = std::max(architecture.mlp_width, architecture.expert_width * architecture.active_experts);
  const Count expert_outputs = architecture.active_experts * (hidden * kExpertOutputCopies + architecture.expert_width);
  const Count outputs = rules.build.logits_by_slot ? std::min(cells.slots, cells.ubatch) : cells.ubatch;
  return {.attention =
              live_masks + (rules.flash_attention ? 0 : heads * row) + queries * kQueryCopies + hidden * kHiddenCopies,
          .mlp = std::min(live_masks, used_mask) + std::max(widest * kMlpCopies, expert_outputs) +
                 hidden * kHiddenCopiesInMlp,
          .logits = architecture.vocabulary * outputs / cells.ubatch + hidden * kHiddenCopies,
          .held = pipelined ? (input_mask + hidden * kHiddenCopies) * kCopiesInFlight : 0};
}

Bytes compute_buffer(const Steps& steps, bool has_output, Bytes staged, Count ubatch) {
  const Bytes each(ubatch * kFloatBytes);
  return std::max({each * steps.attention, each * steps.mlp + staged, each * (has_output ? steps.logits : 0)}) +
         each * steps.held;
}

Bytes unpacked_layer(const Caches& caches, const Cells& cells) {
  const auto packed = [](const CacheFormat* format, Count elements) {
    return format->block_elements > 1 ? elements : 0;
  };
  Count largest;
  for (const Cache& cache : caches.attention) {
    const Count row = packed(cache.key_format, cache.keys) + packed(cache.value_format, cache.values);
    largest = std::max(largest, row * cache.cells_per_stream(cells) * cells.streams);
  }
  return Bytes(largest * kHalfBytes);
}

}  // namespace

Buffers buffers_of(const Server& server, std::size_t device, const Cells& cells) {
  const Placement& placement = server.placement;
  const Holding& holding = placement.devices[device];
  const auto compute_of = [&](const Footprint& footprint, Bytes staged) {
    const Steps steps = steps_of(footprint.architecture, server.rules, placement.pipelined, cells);
    return compute_buffer(steps, holding.has_output, staged, cells.ubatch);
  };
  Buffers buffers{.compute = compute_of(server.footprint, device == 0 ? placement.staged : Bytes())};
  const Bytes draft = server.draft.footprint ? compute_of(*server.draft.footprint, Bytes()) : Bytes();
  const bool encodes = holding.encoders > Bytes();
  buffers.companions = draft + (encodes ? kEncoderCompute : Bytes());

  // Metal reads a quantised cache as it is, and its driver's memory is outside the working set.
  const bool metal = server.scenario.device_of_stage(device).vendor == "apple";
  if (!metal && server.rules.flash_attention) buffers.scratch = unpacked_layer(holding.caches, cells);
  if (!metal) buffers.driver = kDriver;
  buffers.low = scaled(buffers.compute + draft, kLeastCompute) + (metal ? Bytes() : kLeastDriver);
  buffers.high = scaled(buffers.compute + draft, kMostCompute) + buffers.scratch + (metal ? kDriver : kFitMargin) +
                 (encodes ? kMostEncoderCompute : Bytes());
  return buffers;
}

}  // namespace kvcalc::llamacpp
