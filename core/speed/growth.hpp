// A quantity that grows with a request's length: its cache, the bytes read for a token, or the arithmetic.
// Full attention grows for ever, a window up to its size, and recurrent state not at all.
#pragma once

#include <algorithm>
#include <cstdint>
#include <vector>

namespace kvcalc::speed {

inline constexpr std::int64_t kEndless = std::int64_t{1} << 40U;

struct Ramp {
  double per_token = 0;
  std::int64_t until = kEndless;  // tokens
};

struct Growth {
  double fixed = 0;
  std::vector<Ramp> ramps;

  void add(double per_token, std::int64_t until = kEndless) {
    const auto same = std::ranges::find(ramps, until, &Ramp::until);
    if (same == ramps.end()) {
      ramps.push_back({per_token, until});
    } else {
      same->per_token += per_token;
    }
  }

  void add(const Growth& other, double factor) {
    fixed += other.fixed * factor;
    for (const Ramp& ramp : other.ramps) add(ramp.per_token * factor, ramp.until);
  }

  [[nodiscard]] double at(std::int64_t tokens) const {
    double sum = fixed;
    for (const Ramp& ramp : ramps) sum += ramp.per_token * static_cast<double>(std::min(tokens, ramp.until));
    return sum;
  }

  [[nodiscard]] double at_mean(double tokens) const {
    double sum = fixed;
    for (const Ramp& ramp : ramps) sum += ramp.per_token * std::min(tokens, static_cast<double>(ramp.until));
    return sum;
  }

  // at(after + 1) + … + at(last)
  [[nodiscard]] double sum(std::int64_t after, std::int64_t last) const {
    double sum = fixed * static_cast<double>(last - after);
    for (const Ramp& ramp : ramps) {
      const std::int64_t knee = std::clamp(ramp.until, after, last);
      const double rising = static_cast<double>(knee - after) * static_cast<double>(after + 1 + knee) / 2;
      sum += ramp.per_token * (rising + static_cast<double>(last - knee) * static_cast<double>(ramp.until));
    }
    return sum;
  }
};

}  // namespace kvcalc::speed
