// How cached keys and values are stored.
#pragma once

#include <span>
#include <string_view>

#include "base/checked.hpp"

namespace kvcalc {

struct CacheFormat {
  std::string_view name;
  int block_elements;
  int block_bits;            // scales, zero points and outliers included
  int unquantised_tail = 0;  // the newest tokens, which stay at 16 bits

  [[nodiscard]] Bytes bytes(Count elements) const {
    return bytes_of_bits(ceil_div(elements, block_elements) * block_bits);
  }
  [[nodiscard]] double bits() const { return static_cast<double>(block_bits) / block_elements; }
};

std::span<const CacheFormat> cache_formats();
const CacheFormat* find_cache_format(std::string_view name);  // null if there is none

}  // namespace kvcalc
