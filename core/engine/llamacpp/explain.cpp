#include "engine/llamacpp/explain.hpp"

#include <algorithm>

#include "engine/llamacpp/llamacpp.hpp"

namespace kvcalc::llamacpp {
namespace {

using Holds = CachePart::Holds;

void show_caches(const Server& server, const Load& load, const Cells& cells, Working& working) {
  const Footprint& footprint = server.footprint;
  const bool shared = cells.streams < cells.slots;
  working.add(
      cat(plural(cells.slots, "slot"), shared ? " sharing " : " of ", cells.per_stream, " cells, a multiple of 256"));
  for (const Cache& cache : load.holding->caches.attention) {
    const CachePart& part = *cache.part;
    const std::string values = cache.values > 0 ? cat(" + ", cache.values, " V as ", cache.value_format->name) : "";
    const std::string window = cache.window == 0 ? ""
                                                 : cat(" (a window of ", cache.window, shared ? " for each slot" : "",
                                                       ", and a micro-batch of ", cells.ubatch, ")");
    working.add(
        cat(plural(cache.layers, cache.of_draft ? "draft layer" : "layer"), " × (", cache.keys,
            part.holds == Holds::kIndexer ? " indexer" : "", " K as ", cache.key_format->name, values, " = ",
            cache.cell.count(), " B) × ", cache.cells_per_stream(cells), " cells", window,
            cells.streams > 1 ? cat(" × ", cells.streams, " slots") : "", " = ", working.exact(cache.bytes(cells))),
        {&footprint.architecture.depth, &part.heads, &part.key_width, &part.value_width, &part.span});
  }
  if (load.state == Bytes()) return;
  working.add(cat(working.exact(load.holding->caches.state), " of state at 32 bits × ", plural(cells.slots, "slot"),
                  " = ", working.exact(load.state)));
}

void show_pool(const Server& server, const Load& load, Working& working) {
  if (server.scenario.kv_pool) return working.add(cat("The measured pool: ", working.exact(load.pool)));
  std::string sum = working.size(load.memory);
  const auto less = [&](Bytes bytes, std::string_view what) {
    if (bytes > Bytes()) sum += cat(" − ", working.size(bytes), what);
  };
  less(load.holding->weights, " of weights");
  less(load.buffers.compute, " of compute buffer");
  less(load.buffers.companions, " of compute buffer for the draft and encoders");
  less(load.buffers.scratch, " to unpack a layer's cache");
  less(load.buffers.driver, " for the driver");
  less(load.holding->expert_cache, " to cache experts");
  less(load.kept - load.holding->expert_cache, " of reserve and overhead");
  working.add(cat(sum, " = ", working.exact(load.pool), " for the cache"));
}

// Where the flags, not memory, decide how many requests there are.
std::string limit_of(const Server& server, const Cells& cells, Count context, Count per_pool) {
  const auto& options = server.options;
  if (server.fullest(cells).spare() < Bytes()) return "";
  const Count wanted = ceil_div(server.scenario.users, server.footprint.layout.pools());
  if (per_pool == kMostSlots) return cat("llama.cpp serves at most ", kMostSlots, " requests at once.");
  if (per_pool == options.slots) return cat("llama.cpp is started with ", plural(per_pool, "slot"), " (-np).");
  if (!options.total_context) return "";
  const std::string advice =
      per_pool < wanted ? cat(" They need -c ", digits(padded(context) * std::max(wanted, cells.streams)), ".") : "";
  return cat("llama.cpp is started with ", cells.per_stream, " tokens ",
             cells.streams < cells.slots ? "for its slots to share" : "for each slot", " (-c).", advice);
}

void note_departures(const Server& server, std::vector<std::string>& notes) {
  bool has_window = false;
  bool has_indexer = false;
  for (const LayerKind& kind : server.footprint.model->architecture.kinds) {
    for (const CachePart& part : kind.parts) {
      has_window |= part.span.value > 0;
      has_indexer |= part.holds == Holds::kIndexer;
    }
  }
  if (has_window && server.rules.known.has(GgufArchitecture::kIgnoresWindow)) {
    notes.emplace_back("llama.cpp ignores this model's sliding window, and caches the whole context.");
  }
  if (has_indexer && !server.rules.build.caches_indexers) {
    notes.emplace_back("This build runs sparse attention as dense and caches no indexer keys; build 10256 does.");
  }
  if (server.footprint.model->gguf.whole_heads) {
    notes.emplace_back("This GGUF file has llama.cpp cache whole heads, not the model's smaller latent.");
  }
}

void note_weights(const Server& server, const Offloaded& offloaded, const Working& working,
                  std::vector<std::string>& notes) {
  const Footprint& footprint = server.footprint;
  const Scenario& scenario = server.scenario;
  if (offloaded.total() > Bytes()) {
    const bool unchecked = !scenario.host.memory && scenario.device.shared == Bytes();
    notes.push_back(cat("System memory holds ", working.size(offloaded.total() - offloaded.cache), " of weights",
                        offloaded.cache > Bytes() ? cat(" and ", working.size(offloaded.cache), " of cache") : "",
                        " as well.", unchecked ? " Give its size (ram) to have that checked." : ""));
  }
  if (footprint.served.towers > Bytes() && !loads_encoders(*footprint.model, server.options)) {
    notes.push_back(cat("The vision and audio encoders (", working.size(footprint.served.towers),
                        ") are not loaded. To read images or sound, turn mmproj on."));
  }
  const std::string_view format = footprint.resolved.weight_format;
  if (!footprint.model->gguf_architecture.empty() || scenario.weights || format.empty()) return;
  notes.push_back(cat("The weights are worked out as ", format, ". Give the GGUF file for its exact size."));
}

void show_split(const Server& server, const Cells& cells, std::size_t fullest, Working& working) {
  for (std::size_t device = 0; device < server.placement.devices.size(); ++device) {
    if (device != fullest && server.scenario.unlike_devices.empty()) continue;
    const Load load = server.load(device, cells);
    const std::string_view name =
        server.scenario.unlike_devices.empty() ? "" : server.scenario.device_of_stage(device).name;
    working.add(cat("Device ", static_cast<int>(device) + 1, " of ", count_of(server.placement.devices),
                    name.empty() ? "" : cat(" (", name, ")"), device == fullest ? " is the fullest, with " : " has ",
                    plural(load.holding->layers, "layer"), load.holding->has_output ? " and the output." : "."));
  }
}

std::vector<Figure> figures_of(const Server& server, const Cells& cells) {
  const Caches& host = server.placement.host.caches;
  Bytes weights;
  Bytes cache = host.attention_bytes(cells);
  Bytes state = host.state * cells.slots;
  Bytes compute;
  for (std::size_t device = 0; device < server.placement.devices.size(); ++device) {
    const Load load = server.load(device, cells);
    weights += load.holding->weights;
    cache += load.cache;
    state += load.state;
    compute = std::max(compute, load.buffers.compute);
  }
  std::vector<Figure> figures;
  for (const auto& [label, size] :
       {std::pair(kWeightsFigure, weights), {kCacheFigure, cache}, {kStateFigure, state}, {kComputeFigure, compute}}) {
    if (size > Bytes()) figures.push_back({label, Figure::Unit::kBytes, size.real()});
  }
  figures.push_back(
      {kContextFigure, Figure::Unit::kCount, (cells.per_stream * (server.options.unified ? 1 : cells.slots)).real()});
  return figures;
}

}  // namespace

void explain(const Server& server, const Cells& cells, Count context, Plan& plan, Working& working) {
  const Load load = server.fullest(cells);
  if (server.placement.devices.size() > 1) show_split(server, cells, load.device, working);
  show_caches(server, load, cells, working);
  plan.figures = figures_of(server, cells);
  note_departures(server, plan.notes);
  if (!server.footprint.weights_known && !server.scenario.kv_pool) return;

  show_pool(server, load, working);
  working.add(
      cat("Room for ", plural(plan.requests / server.footprint.layout.pools(), "request"), " of ", context, " tokens"));
  note_weights(server, plan.offloaded, working, plan.notes);
}

void note_flags(const Server& server, Count context, Plan& plan) {
  const std::string_view checked = server.rules.build.name;
  if (!server.footprint.resolved.version.ends_with(checked.substr(checked.starts_with('v') ? 1 : 0))) {
    plan.notes.push_back(cat("This version was not checked. It is sized by the rules of ", checked, "."));
  }
  if (!server.footprint.weights_known && !server.scenario.kv_pool) return;
  const Cells cells = server.cells_for_users(context);
  std::string limit = limit_of(server, cells, context, plan.requests / server.footprint.layout.pools());
  if (!limit.empty()) plan.notes.push_back(std::move(limit));
  if (!server.devices_hold(cells, false) && !server.options.gpu_layers) {
    plan.notes.emplace_back(
        "Unless --fit is off, llama-server would shorten an unset context, then move layers to "
        "system memory and run more slowly.");
  }
}

}  // namespace kvcalc::llamacpp
