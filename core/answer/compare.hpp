// The Model view's figures: each model whole, on no device, and the order of a comparison.
#pragma once

#include <optional>
#include <span>
#include <vector>

#include "answer/compare_options.hpp"
#include "answer/question.hpp"
#include "size/cache_growth.hpp"

namespace kvcalc {

// What most sets a model's cache apart. A model with several of these counts as the last.
enum class CacheDesign { kFull, kWindows, kLatent, kRecurrent };

CacheDesign design_of(const LayerKind& kind);

struct Inspected {
  Scenario scenario;
  Footprint footprint;
  ParameterCounts parameters;
  CacheGrowth growth;
  CacheDesign design = CacheDesign::kFull;

  [[nodiscard]] const Model& model() const { return *footprint.model; }
  [[nodiscard]] bool counted() const { return !model().weights.tensors.empty(); }
  [[nodiscard]] Bytes request(Count context) const;
};

// In the question's order.
Result<std::vector<Inspected>> inspect_models(const Question& question);

// The length of request that models are compared at: the longest of those given, or else 32k.
Count compared_context(const Question& question);

// Ties keep their order, and models that lack the figure go last.
std::vector<const Inspected*> sorted(std::span<const Inspected> items, ModelOrder order, Count context);

// In the order that the `sort` setting asks for.
std::vector<const Inspected*> as_shown(std::span<const Inspected> items, Count context);

// 2025.5 for the middle of 2025.
std::optional<double> release_year(const Model& model);

}  // namespace kvcalc
