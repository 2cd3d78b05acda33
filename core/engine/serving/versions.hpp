// Engines' releases, in order. Each engine names the ones in which its rules changed, in its own versions.hpp.
#pragma once

#include <optional>
#include <string_view>

namespace kvcalc {

struct Release {
  static constexpr int kPartLimit = 1000;

  int major = 0;
  int minor = 0;
  int patch = 0;

  [[nodiscard]] constexpr int number() const { return (((major * kPartLimit) + minor) * kPartLimit) + patch; }
};

// A version's Release::number: "0.20.1rc1.dev9" gives 20,001. A pre-release counts as its release.
std::optional<int> release_of(std::string_view version);

}  // namespace kvcalc
