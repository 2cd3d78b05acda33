#include "engine/llamacpp/plan.hpp"

#include <algorithm>

#include "engine/llamacpp/explain.hpp"
#include "engine/llamacpp/file_type.hpp"
#include "engine/llamacpp/row.hpp"

namespace kvcalc::llamacpp {
namespace {

Count requests_held(const Cells& cells, Count context) {
  return std::min(cells.slots, cells.per_stream / context * cells.streams);
}

// The most requests that a server which starts can hold. `sure` takes its buffers at the top of their range.
Count most_requests(const Server& server, Count context, bool sure) {
  Count most = 0;
  for (Count too_many = kMostSlots + 1; too_many - most > 1;) {
    const Count middle = (most + too_many) / 2;
    const Cells cells = server.cells(middle, context);
    (server.devices_hold(cells, sure) && server.host_holds(cells) ? most : too_many) = middle;
  }
  return most == 0 ? 0 : requests_held(server.cells(most, context), context);
}

// Any one holder's caches fill at the rate of all. A device may hold none.
const Caches& telling_caches(const Server& server, const Load& load) {
  const Caches* most = &load.holding->caches;
  const auto is_empty = [&] { return most->attention.empty() && most->state == Bytes(); };
  for (const Holding& device : server.placement.devices) {
    if (is_empty()) most = &device.caches;
  }
  return is_empty() ? server.placement.host.caches : *most;
}

// Traffic draws on the cells that the flags allocate, and a request that has no slot waits.
Batching batching_of(const Server& server, const Load& load, const Cells& cells, Count requests) {
  const LlamaCppOptions& options = server.options;
  const Caches& caches = telling_caches(server, load);
  Batching batching{.page_tokens = 1,
                    .most_running = options.slots.value_or(requests),
                    .step_tokens = std::max(kDefaultBatch, options.ubatch),
                    .pass_tokens = options.ubatch,
                    .draft_tokens = server.draft.footprint ? options.draft_tokens : 0,
                    .fixed = caches.state};
  for (const Cache& cache : caches.attention) {
    batching.ramps.push_back({(cache.cell * cache.layers).real() / cache.stride.real(), cache.window});
  }
  batching.pool = requests > 0 ? caches.bytes(server.cells(requests, cells.per_stream)) : Bytes();
  if (&caches == &load.holding->caches) batching.pool = std::clamp(load.pool, Bytes(), *batching.pool);
  return batching;
}

}  // namespace

Plan plan_server(const Server& server, Count context, Working* working) {
  const Footprint& footprint = server.footprint;
  const Cells cells = server.cells_for_users(context);
  const Load load = server.fullest(cells);
  const Count per_pool = most_requests(server, context, false);
  const Count held = requests_held(cells, context);

  Plan plan{.memory = load.memory,
            .weights = load.holding->weights,
            .runtime = load.buffers.total() + load.kept,
            .pool = load.pool,
            .request = (load.cache + load.state) / (held > 0 ? held : cells.streams),
            .requests = per_pool * footprint.layout.pools(),
            .kv_tokens = cells.per_stream * cells.streams,
            .allocated_cache = load.cache,
            .allocated_state = load.state,
            .batching = batching_of(server, load, cells, per_pool),
            .offloaded = server.offloaded(cells)};
  for (const Holding& device : server.placement.devices) plan.device_layers.push_back(device.layers);
  if (!server.scenario.kv_pool) {
    plan.pool_low = load.pool + load.buffers.total() - load.buffers.high;
    plan.pool_high = load.pool + load.buffers.total() - load.buffers.low;
    plan.requests_low = most_requests(server, context, true) * footprint.layout.pools();
  }
  if (std::string guess = guess_about_type(footprint, server.scenario, server.options.file); !guess.empty()) {
    plan.guesses.push_back(std::move(guess));
  }
  guess_about_companions(footprint, server.options, server.draft, plan.guesses);
  if (server.rules.known.names == "deepseek41" && server.shares.size() > 1) {
    plan.guesses.emplace_back("A compressed cache that layers on two devices share is copied, which is left out.");
  }
  if (working != nullptr) explain(server, cells, context, plan, *working);
  return plan;
}

Result<Plan> plan(const Footprint& footprint, const Scenario& scenario, Count context, Working* working) {
  const Server server = KVCALC_TRY(start_server(footprint, scenario, context));
  Plan made = plan_server(server, context, working);
  if (working != nullptr) note_flags(server, context, made);
  return made;
}

}  // namespace kvcalc::llamacpp
