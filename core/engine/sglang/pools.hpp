// SGLang divides its memory once, at start-up, among full layers, window layers and recurrent state.
#pragma once

#include <algorithm>

#include "engine/sglang/costs.hpp"

namespace kvcalc::sglang {

struct Pools {
  static constexpr double kEndless = 1e15;

  Count tokens;
  Count window_tokens;
  Count state_slots;
  Count most_running;           // by its limits, the state slots apart
  double by_tokens = kEndless;  // the requests of full length that each has room for
  double by_window = kEndless;
  double by_state = kEndless;

  [[nodiscard]] double requests() const { return std::max(std::min({by_tokens, by_window, by_state}), 0.0); }
};

Pools divide(const Serving& serving, const Costs& costs, Bytes pool);

// What a request costs of a pool that holds so many, its part of whatever the fixed division leaves idle included.
Bytes request_share(const Serving& serving, const Costs& costs, Bytes pool, double requests);

// The window pool's tokens that so many requests of full length need.
Count window_tokens_for(const Serving& serving, const Costs& costs, Count requests);

}  // namespace kvcalc::sglang
