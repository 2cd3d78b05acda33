// llama.cpp's layer split: which layers, with their caches, each device holds and which stay in system memory.
#pragma once

#include <vector>

#include "engine/llamacpp/caches.hpp"

namespace kvcalc::llamacpp {

struct Holding {
  Count layers;
  bool has_output = false;
  Bytes weights;
  Bytes encoders;      // part of the weights
  Bytes expert_cache;  // --moe-cache-mib
  Caches caches;
};

struct Placement {
  std::vector<Holding> devices;
  Holding host;
  Bytes host_experts;      // these two are part of the host's weights
  Bytes host_tables;       // embeddings and encoders, which a new token hardly reads
  Count expert_layers;     // whose experts alone are in system memory
  Bytes staged;            // the largest matrix that a prompt has copied from there to the first device
  bool pipelined = false;  // several micro-batches are in flight, each with its own inputs
};

// A model's layers, and then its output, as llama.cpp deals them out.
class Blocks {
 public:
  // Its arguments must outlive it.
  Blocks(const Footprint& footprint, const Scenario& scenario, const Rules& rules, const LlamaCppOptions& options);

  [[nodiscard]] Count count() const;
  [[nodiscard]] Count on_devices() const;  // the last so many

  // Adds a block to the holding that gets it, and to the host what the options keep back.
  void add(Count block, Holding& holder, Placement& placement) const;

  // `shares` is -ts: a share of the layers for each device.
  [[nodiscard]] Placement place(const std::vector<double>& shares) const;

 private:
  [[nodiscard]] const ServedWeights& weights() const { return apportioned_ ? *apportioned_ : footprint_.served; }
  void add_layer(std::size_t layer, Holding& holder, Placement& placement) const;
  void add_output(Holding& holder, Placement& placement) const;

  const Footprint& footprint_;
  const Scenario& scenario_;
  const Rules& rules_;
  const LlamaCppOptions& options_;
  CacheRules caches_;
  std::optional<ServedWeights> apportioned_;  // stated weights, by layer
};

// The shares that the user gave, or equal ones.
Result<std::vector<double>> stated_shares(const Footprint& footprint, const LlamaCppOptions& options);

}  // namespace kvcalc::llamacpp
