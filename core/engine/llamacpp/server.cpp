#include "engine/llamacpp/server.hpp"

#include <algorithm>

namespace kvcalc::llamacpp {

Cells Server::cells(Count requests, Count context) const {
  const auto& options = scenario.options<LlamaCppOptions>();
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

Load Server::load(const Holding& device, const Cells& cells) const {
  Load load{.holding = &device,
            .cache = device.caches.attention_bytes(cells),
            .state = device.caches.state * cells.slots,
            .buffers = buffers_of(footprint, scenario, rules, placement, device, cells),
            .kept = scenario.reserve.value_or(scenario.device.system) + footprint.stages.front().overhead};
  load.pool = scenario.kv_pool.value_or(scenario.device.memory - device.weights - load.buffers.total() - load.kept);
  return load;
}

Load Server::fullest(const Cells& cells) const {
  std::optional<Load> fullest;
  for (const Holding& device : placement.devices) {
    const Load next = load(device, cells);
    if (!fullest || next.spare() < fullest->spare() || next.spare().overflowed()) fullest = next;
  }
  return *fullest;
}

Result<Server> start_server(const Footprint& footprint, const Scenario& scenario) {
  const auto& options = scenario.options<LlamaCppOptions>();
  if (options.slots > kMostSlots) {
    return refuse_setting("slots", "llama.cpp serves at most ", kMostSlots, " slots. Use fewer, or more replicas.");
  }
  if (options.total_context == 0 && footprint.model->context.value == 0) {
    return refuse_setting("ctx-size", "This model names no context of its own. Give one with -c or ctx-size.");
  }
  const Rules rules = KVCALC_TRY(rules_for(footprint, scenario));
  return Server{footprint, scenario, rules, KVCALC_TRY(place_layers(footprint, scenario, rules))};
}

}  // namespace kvcalc::llamacpp
