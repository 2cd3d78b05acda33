// Quantities as people type and read them.
#pragma once

#include <optional>
#include <string>
#include <string_view>

#include "base/checked.hpp"

namespace kvcalc {

enum class Units { kDecimal, kBinary };  // GB or GiB

std::string format_size(Bytes bytes, Units units);  // 4.83 GB, 147 kB
std::string format_tokens(Count tokens);            // 32k for 32,768; 128,000 stays as it is
std::string format_parameters(Count parameters);    // 8.19 billion

// Each gives nothing for text that is not wholly such a quantity. None takes a negative one.
std::optional<double> parse_number(std::string_view text);  // 2.5, 1e6, 128,000
std::optional<Count> parse_tokens(std::string_view text);   // 32k is 32,768 and 1M is 1,048,576
std::optional<Bytes> parse_size(std::string_view text);     // 80GB, "80 gb", 5.07GiB, 512MiB; a bare number is bytes
std::optional<double> parse_share(std::string_view text);   // 20% or 0.2
std::optional<double> parse_price(std::string_view text);   // $2.50, 2,50 €, 1,200

}  // namespace kvcalc
