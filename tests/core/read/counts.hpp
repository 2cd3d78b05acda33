// What a model that was read comes to, counted apart from core/size.
#pragma once

#include <algorithm>
#include <cstdint>
#include <string>

#include "model/model.hpp"

namespace kvcalc::testing {

using Holds = CachePart::Holds;

inline std::string guesses(const Model& model) {
  std::string all;
  for (const std::string& guess : model.cache_guesses) all += guess;
  for (const std::string& guess : model.weight_guesses) all += guess;
  return all;
}

inline std::int64_t elements(const Model& model, std::initializer_list<Holds> wanted, Count context) {
  Count total = 0;
  for (const std::size_t kind : model.architecture.layers) {
    for (const CachePart& part : model.architecture.kinds[kind].parts) {
      if (std::ranges::count(wanted, part.holds) == 0) continue;
      const Count kept = part.span.value > 0 ? std::min(context, part.span.value) : context / part.stride;
      total += part.entry_elements() * (part.is_state() ? 1 : kept);
    }
  }
  return total.value();
}

inline std::int64_t attention(const Model& model, Count context) {
  return elements(model, {Holds::kKeysAndValues, Holds::kLatent}, context);
}

inline std::int64_t parameters(const Model& model, bool with_towers) {
  Count total = 0;
  for (const Tensor& tensor : model.weights.tensors) {
    if (with_towers || tensor.role != Tensor::Role::kTower) total += tensor.parameters();
  }
  return total.value();
}

}  // namespace kvcalc::testing
