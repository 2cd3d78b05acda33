#include "engine/serving/versions.hpp"

#include <array>
#include <charconv>

namespace kvcalc {

std::optional<int> release_of(std::string_view version) {
  if (version.starts_with('v') || version.starts_with('V')) version.remove_prefix(1);
  std::array<int, 3> parts{};
  std::size_t count = 0;
  for (bool more = true; more && count < parts.size(); ++count) {
    const auto [end, error] = std::from_chars(version.data(), version.data() + version.size(), parts[count]);
    if (error != std::errc()) break;
    if (parts[count] < 0 || parts[count] >= Release::kPartLimit) return std::nullopt;
    version.remove_prefix(static_cast<std::size_t>(end - version.data()));
    more = version.starts_with('.');
    if (more) version.remove_prefix(1);
  }
  return count >= 2 ? std::optional(Release{parts[0], parts[1], parts[2]}.number()) : std::nullopt;
}

}  // namespace kvcalc
