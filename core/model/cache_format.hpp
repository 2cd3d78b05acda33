// How cached keys and values are stored.
#pragma once

#include <span>
#include <string_view>

#include "base/checked.hpp"

namespace kvcalc {

struct CacheFormat {
  enum class Side { kKeys, kValues };

  // How one side of one head is stored for one token.
  struct Packing {
    int element_bits = 0;
    int scale_bytes = 0;
  };

  std::string_view name;
  int block_elements;
  int block_bits;            // scales, zero points and outliers included
  int unquantised_tail = 0;  // the newest tokens, which stay at 16 bits

  // Set where a head is the unit. The block above is then a key and a value of 128 elements each.
  Packing keys = {};
  Packing values = {};

  [[nodiscard]] Bytes bytes(Count elements) const {
    return bytes_of_bits(ceil_div(elements, block_elements) * block_bits);
  }
  [[nodiscard]] Bytes bytes(Count vectors, Count width, Side side) const {
    const Packing& packing = side == Side::kKeys ? keys : values;
    if (packing.element_bits == 0 || width == 0) return bytes(vectors * width);
    return (bytes_of_bits(width * packing.element_bits) + Bytes(packing.scale_bytes)) * vectors;
  }
  [[nodiscard]] double bits() const { return static_cast<double>(block_bits) / block_elements; }
};

std::span<const CacheFormat> cache_formats();
const CacheFormat* find_cache_format(std::string_view name);  // null if there is none

}  // namespace kvcalc
