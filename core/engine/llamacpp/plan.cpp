#include <algorithm>

#include "engine/llamacpp/explain.hpp"
#include "engine/llamacpp/llamacpp.hpp"

namespace kvcalc::llamacpp {
namespace {

Count requests_held(const Cells& cells, Count context) {
  return std::min(cells.slots, cells.per_stream / context * cells.streams);
}

// The most requests that a server which starts can hold. `sure` takes its buffers at the top of their range.
Count most_requests(const Server& server, Count context, bool sure) {
  const auto starts = [&](const Cells& cells) {
    const Load load = server.fullest(cells);
    const Bytes doubt = sure && !server.scenario.kv_pool ? load.buffers.high - load.buffers.total() : Bytes();
    return !load.spare().overflowed() && load.spare() >= doubt;
  };
  Count most = 0;
  for (Count too_many = kMostSlots + 1; too_many - most > 1;) {
    const Count middle = (most + too_many) / 2;
    (starts(server.cells(middle, context)) ? most : too_many) = middle;
  }
  return most == 0 ? 0 : requests_held(server.cells(most, context), context);
}

// Traffic draws on the cells that the flags allocate, and a request that has no slot waits.
Batching batching_of(const Server& server, const Load& load, const Cells& cells, Count requests) {
  const auto& options = server.scenario.options<LlamaCppOptions>();
  Batching batching{.page_tokens = 1, .most_running = options.slots.value_or(requests), .step_tokens = 2048};
  batching.pass_tokens = options.ubatch;
  batching.fixed = load.holding->caches.state;
  for (const Cache& cache : load.holding->caches.attention) {
    batching.ramps.push_back({(cache.cell * cache.layers).real() / cache.part->stride.real(), cache.window});
  }
  const Load allocated = server.load(*load.holding, requests > 0 ? server.cells(requests, cells.per_stream) : cells);
  batching.pool = requests > 0 ? std::min(allocated.cache + allocated.state, load.pool) : Bytes();
  return batching;
}

}  // namespace

Result<Plan> plan(const Footprint& footprint, const Scenario& scenario, Count context, Working* working) {
  const Server server = KVCALC_TRY(start_server(footprint, scenario));
  const Cells cells = server.cells_for_users(context);
  if (cells.per_stream == 0) return refuse_setting("ctx-size", "The context leaves no cells for so many slots.");
  const Load load = server.fullest(cells);
  const Count per_pool = most_requests(server, context, false);
  const Count held = requests_held(cells, context);

  Plan plan{.memory = scenario.device.memory,
            .weights = load.holding->weights,
            .runtime = load.buffers.total() + load.kept,
            .pool = load.pool,
            .request = (load.cache + load.state) / (held > 0 ? held : cells.streams),
            .requests = per_pool * footprint.layout.pools(),
            .kv_tokens = cells.per_stream * cells.streams,
            .allocated_cache = load.cache,
            .allocated_state = load.state,
            .batching = batching_of(server, load, cells, per_pool)};
  if (!scenario.kv_pool) {
    plan.pool_low = load.pool + load.buffers.total() - load.buffers.high;
    plan.pool_high = load.pool + load.buffers.total() - load.buffers.low;
    plan.requests_low = most_requests(server, context, true) * footprint.layout.pools();
  }
  if (working != nullptr) explain(server, cells, context, plan, *working);
  return plan;
}

}  // namespace kvcalc::llamacpp
