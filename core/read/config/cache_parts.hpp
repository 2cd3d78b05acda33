// The items of a Cache block, such as kv[heads=8, key=128, value=128].
#pragma once

#include <array>
#include <string_view>

#include "model/architecture.hpp"

namespace kvcalc {

struct PartSignature {
  std::string_view name;
  CachePart::Holds holds;
  std::string_view needed;  // the arguments' names, with spaces between them
  std::string_view optional;
};

inline constexpr auto kPartSignatures = std::to_array<PartSignature>({
    {"kv", CachePart::Holds::kKeysAndValues, "heads key value", "stride window"},
    {"latent", CachePart::Holds::kLatent, "width", "stride"},
    {"indexer", CachePart::Holds::kIndexer, "width", "stride"},
    {"state", CachePart::Holds::kState, "heads width", ""},
    {"convolution", CachePart::Holds::kConvolution, "channels inputs", "groups group_channels"},
});

}  // namespace kvcalc
