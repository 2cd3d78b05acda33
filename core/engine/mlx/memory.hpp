// What mlx-lm holds for one request, and what taking in its prompt needs for a moment.
#pragma once

#include "engine/plan.hpp"
#include "size/footprint.hpp"
#include "size/working.hpp"

namespace kvcalc::mlx {

struct Held {
  Bytes cache;
  Bytes state;
  Bytes scores;    // of the largest layer, where no fused kernel runs it
  Bytes overhang;  // a step's own tokens, which windows keep until the next
  Batching batching = {};
};

Held held_by_request(const Footprint& footprint, Count context, Count prompt_step, Working* working);

// The activations of one step of one prompt.
Bytes activations(const Architecture& architecture, Count prompt_step);

}  // namespace kvcalc::mlx
