#include "engine/llamacpp/server.hpp"

#include <algorithm>

#include "engine/deployment.hpp"
#include "engine/llamacpp/split.hpp"
#include "engine/wired_limit.hpp"

namespace kvcalc::llamacpp {
namespace {

// Where the CPU shares the device's memory, what the host holds past the rest of the machine's comes out of it.
Bytes taken_by_host(const Device& device, Bytes on_host) {
  const Bytes rest = device.system > Bytes() ? Bytes() : device.shared - device.memory - kLeftToSystem;
  return std::max(on_host - std::max(rest, Bytes()), Bytes());
}

}  // namespace

Cells Server::cells(Count requests, Count context) const {
  const Count slots = options.slots.value_or(requests);
  const Count streams = options.unified ? 1 : slots;
  Count asked = options.total_context.value_or(options.unified ? context * requests : padded(context) * slots);
  if (asked == 0) asked = footprint.model->context.value;
  // Compressed caches are never shared, though each slot's is then as long as a shared one.
  return {.slots = slots,
          .streams = rules.known.has(GgufArchitecture::kCompressed) ? slots : streams,
          .per_stream = padded(padded(asked) / streams),
          .ubatch = std::min(options.ubatch, asked)};
}

Cells Server::cells_for_users(Count context) const {
  return cells(std::min(ceil_div(scenario.users, footprint.layout.pools()), kMostSlots), context);
}

Load Server::load(std::size_t device, const Cells& cells) const {
  const Holding& holding = placement.devices[device];
  const Device& card = scenario.device_of_stage(device);
  Load load{.device = device,
            .holding = &holding,
            .memory = card.memory,
            .cache = holding.caches.attention_bytes(cells),
            .state = holding.caches.state * cells.slots,
            .buffers = buffers_of(*this, device, cells),
            .kept = scenario.reserve.value_or(card.system) + footprint.stages.front().overhead + holding.expert_cache};
  if (card.shared > Bytes())
    load.kept += taken_by_host(card, placement.host.weights + placement.host.caches.bytes(cells));
  load.pool = scenario.kv_pool.value_or(card.memory - holding.weights - load.buffers.total() - load.kept);
  return load;
}

Load Server::fullest(const Cells& cells) const {
  Load fullest = load(0, cells);
  for (std::size_t device = 1; device < placement.devices.size(); ++device) {
    const Load next = load(device, cells);
    if (!fullest.spare().overflowed() && (next.spare() < fullest.spare() || next.spare().overflowed())) fullest = next;
  }
  return fullest;
}

Offloaded Server::offloaded(const Cells& cells) const {
  const Holding& host = placement.host;
  const Bytes cache = host.caches.bytes(cells);
  double all_cache = cache.real();
  for (const Holding& device : placement.devices) all_cache += device.caches.bytes(cells).real();
  return {.dense = host.weights - placement.host_experts - placement.host_tables,
          .experts = placement.host_experts,
          .cache = cache,
          .other = placement.host_tables,
          .layers = host.layers,
          .expert_layers = placement.expert_layers,
          .cache_share = all_cache > 0 ? cache.real() / all_cache : 0};
}

bool Server::devices_hold(const Cells& cells, bool sure) const {
  for (std::size_t device = 0; device < placement.devices.size(); ++device) {
    const Load held = load(device, cells);
    const Bytes doubt = sure && !scenario.kv_pool ? held.buffers.high - held.buffers.total() : Bytes();
    if (held.spare().overflowed() || held.spare() < doubt) return false;
  }
  return true;
}

bool Server::host_holds(const Cells& cells) const {
  return !scenario.host.memory || host_overflow(scenario, {.offloaded = offloaded(cells)}) <= Bytes();
}

void Server::place() {
  placement = Blocks(footprint, scenario, rules, options).place(shares);
  place_draft(draft, options, shares, placement);
  place_encoders(footprint, options, placement);
}

void Server::place_to_suit(const Cells& cells) {
  place();
  if (shares.size() == 1) return;
  shares = suited_shares(*this, cells);
  place();
}

Result<Server> start_server(const Footprint& footprint, const Scenario& scenario, const LlamaCppOptions& options,
                            const Build& build, Count context) {
  if (options.slots > kMostSlots) {
    return refuse_setting("slots", "llama.cpp serves at most ", kMostSlots, " slots. Use fewer, or more replicas.");
  }
  if (options.total_context == 0 && footprint.model->context.value == 0) {
    return refuse_setting("ctx-size", "This model names no context of its own. Give one with -c or ctx-size.");
  }
  const Rules rules = KVCALC_TRY(rules_for(*footprint.model, build, options));
  Server server{footprint, scenario, options, rules, KVCALC_TRY(draft_of(footprint, rules, options))};
  server.shares = KVCALC_TRY(stated_shares(footprint, options));
  KVCALC_TRY(CacheRules(footprint, scenario, rules, options).check());
  const Cells cells = server.cells_for_users(context);
  if (cells.per_stream == 0) return refuse_setting("ctx-size", "The context leaves no cells for so many slots.");
  if (scenario.unlike_devices.empty() || !options.shares.empty() || !footprint.layout.stage_layers.empty()) {
    server.place();
  } else {
    server.place_to_suit(cells);
  }
  return server;
}

Result<Server> start_server(const Footprint& footprint, const Scenario& scenario, Count context) {
  return start_server(footprint, scenario, scenario.options<LlamaCppOptions>(),
                      KVCALC_TRY(build_of(footprint.resolved.version)), context);
}

}  // namespace kvcalc::llamacpp
