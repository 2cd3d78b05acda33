#pragma once

#include <optional>
#include <span>
#include <string_view>

namespace kvcalc {

struct Setting;

// What each user should get, on average.
struct Targets {
  std::optional<double> first_token_seconds;  // at most
  std::optional<double> tokens_per_second;    // at least

  [[nodiscard]] bool any() const { return first_token_seconds || tokens_per_second; }
};

// Of the models that can run.
struct ListOrder {
  std::string_view by = "size";
};

std::span<const Setting> target_settings();

}  // namespace kvcalc
