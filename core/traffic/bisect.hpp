#pragma once

namespace kvcalc::traffic {

// The largest number between the two for which a condition holds that holds for all smaller ones.
template <typename Holds>
double largest_that_holds(double low, double high, Holds holds) {
  constexpr int kHalvings = 16;
  if (holds(high)) return high;
  for (int halving = 0; halving < kHalvings; ++halving) {
    const double middle = (low + high) / 2;
    (holds(middle) ? low : high) = middle;
  }
  return low;
}

}  // namespace kvcalc::traffic
