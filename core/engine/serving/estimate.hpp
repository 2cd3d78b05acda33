// A size with the range that public logs show.
#pragma once

#include <algorithm>

#include "base/checked.hpp"

namespace kvcalc {

// The ends of a range, as factors of its typical value.
struct Factors {
  double low;
  double high;
};

// A constant term.
struct GibRange {
  double typical;
  double low;
  double high;
};

struct Estimate {
  Bytes typical;
  Bytes low;
  Bytes high;

  static Estimate exact(Bytes bytes) { return {bytes, bytes, bytes}; }
  static Estimate of(GibRange gib) {
    return {scaled(kGiB, gib.typical), scaled(kGiB, gib.low), scaled(kGiB, gib.high)};
  }
  static Estimate around(Bytes typical, Factors ends) {
    return {typical, scaled(typical, ends.low), scaled(typical, ends.high)};
  }

  friend Estimate operator+(const Estimate& left, const Estimate& right) {
    return {left.typical + right.typical, left.low + right.low, left.high + right.high};
  }
  // Its low is with `right` at its high.
  friend Estimate operator-(const Estimate& left, const Estimate& right) {
    return {left.typical - right.typical, left.low - right.high, left.high - right.low};
  }
  Estimate& operator+=(const Estimate& other) { return *this = *this + other; }

  [[nodiscard]] Estimate times(double factor) const {
    return {scaled(typical, factor), scaled(low, factor), scaled(high, factor)};
  }
  [[nodiscard]] Estimate at_least(const Estimate& other) const {
    return {std::max(typical, other.typical), std::max(low, other.low), std::max(high, other.high)};
  }
};

}  // namespace kvcalc
