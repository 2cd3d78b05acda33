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
    const std::string values = cache.values > 0 ? cat(" + ", cache.values, " V as ", footprint.value_format->name) : "";
    const std::string window = cache.window == 0 ? ""
                                                 : cat(" (a window of ", cache.window, shared ? " for each slot" : "",
                                                       ", and a micro-batch of ", cells.ubatch, ")");
    working.add(
        cat(plural(cache.layers, "layer"), " × (", cache.keys, part.holds == Holds::kIndexer ? " indexer" : "",
            " K as ", footprint.key_format->name, values, " = ", cache.cell.count(), " B) × ",
            cache.cells_per_stream(cells), " cells", window,
            cells.streams > 1 ? cat(" × ", cells.streams, " slots") : "", " = ", working.exact(cache.bytes(cells))),
        {&footprint.architecture.depth, &part.heads, &part.key_width, &part.value_width, &part.span});
  }
  if (load.state == Bytes()) return;
  working.add(cat(working.exact(load.holding->caches.state), " of state at 32 bits × ", plural(cells.slots, "slot"),
                  " = ", working.exact(load.state)));
}

void show_pool(const Server& server, const Load& load, Working& working) {
  if (server.scenario.kv_pool) return working.add(cat("The measured pool: ", working.exact(load.pool)));
  std::string sum = working.size(server.scenario.device.memory);
  const auto less = [&](Bytes bytes, std::string_view what) {
    if (bytes > Bytes()) sum += cat(" − ", working.size(bytes), what);
  };
  less(load.holding->weights, " of weights");
  less(load.buffers.compute, " of compute buffer");
  less(load.buffers.scratch, " to unpack a layer's cache");
  less(load.buffers.driver, " for the driver");
  less(load.kept, " of reserve and overhead");
  working.add(cat(sum, " = ", working.exact(load.pool), " for the cache"));
}

// Where the flags, not memory, decide how many requests there are.
std::string limit_of(const Server& server, const Cells& cells, Count context, Count per_pool) {
  const auto& options = server.scenario.options<LlamaCppOptions>();
  if (server.fullest(cells).spare() < Bytes()) return "";
  const Count wanted = ceil_div(server.scenario.users, server.footprint.layout.pools());
  if (per_pool == kMostSlots) return "llama.cpp serves at most 256 requests at once.";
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
  if (const std::string checked = digits(server.rules.build.number);
      !server.footprint.resolved.version.ends_with(checked)) {
    notes.push_back(cat("This build was not checked. It is sized by the rules of build ", checked, "."));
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

void note_weights(const Server& server, const Cells& cells, const Working& working, std::vector<std::string>& notes) {
  const Scenario& scenario = server.scenario;
  const Holding& host = server.placement.host;
  const Bytes host_cache = host.caches.attention_bytes(cells) + host.caches.state * cells.slots;
  if (host.weights + host_cache > Bytes()) {
    notes.push_back(cat("System memory holds ", working.size(host.weights), " of weights",
                        host_cache > Bytes() ? cat(" and ", working.size(host_cache), " of cache") : "",
                        " as well. Whether it has room is not checked."));
  }
  if (server.footprint.served.towers > Bytes()) {
    notes.push_back(cat("The vision and audio towers (", working.size(server.footprint.served.towers),
                        ") are left out: llama.cpp loads them from a separate mmproj file."));
  }
  if (!server.footprint.model->gguf_architecture.empty() || scenario.weights ||
      server.footprint.resolved.weight_format.empty())
    return;
  const std::string type = type_in_name(scenario.options<LlamaCppOptions>().file);
  notes.push_back(cat(
      "The weights are worked out as ", server.footprint.resolved.weight_format,
      type.empty() || type == server.footprint.resolved.weight_format ? "" : cat(", though the file named is ", type),
      ". Give the GGUF file for its exact size."));
}

std::vector<Figure> figures_of(const Server& server, const Cells& cells) {
  const Caches& host = server.placement.host.caches;
  Bytes weights;
  Bytes cache = host.attention_bytes(cells);
  Bytes state = host.state * cells.slots;
  Bytes compute;
  for (const Holding& device : server.placement.devices) {
    const Load load = server.load(device, cells);
    weights += device.weights;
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
      {kContextFigure, Figure::Unit::kCount,
       (cells.per_stream * (server.scenario.options<LlamaCppOptions>().unified ? 1 : cells.slots)).real()});
  return figures;
}

}  // namespace

void explain(const Server& server, const Cells& cells, Count context, Plan& plan, Working& working) {
  const Load load = server.fullest(cells);
  const std::vector<Holding>& devices = server.placement.devices;
  if (devices.size() > 1) {
    working.add(cat("Device ", static_cast<int>(load.holding - devices.data()) + 1, " of ", count_of(devices),
                    " is the fullest, with ", plural(load.holding->layers, "layer"),
                    load.holding->has_output ? " and the output." : "."));
  }
  show_caches(server, load, cells, working);
  plan.figures = figures_of(server, cells);
  note_departures(server, plan.notes);
  if (!server.footprint.weights_known && !server.scenario.kv_pool) return;

  const Count per_pool = plan.requests / server.footprint.layout.pools();
  show_pool(server, load, working);
  if (std::string limit = limit_of(server, cells, context, per_pool); !limit.empty())
    plan.notes.push_back(std::move(limit));
  working.add(cat("Room for ", plural(per_pool, "request"), " of ", context, " tokens"));
  note_weights(server, cells, working, plan.notes);
  if (load.spare() < Bytes() && !server.scenario.options<LlamaCppOptions>().gpu_layers) {
    plan.notes.emplace_back(
        "Unless --fit is off, llama-server would shorten an unset context, then move layers to "
        "system memory and run more slowly.");
  }
}

}  // namespace kvcalc::llamacpp
