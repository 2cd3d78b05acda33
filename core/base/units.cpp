#include "base/units.hpp"

#include <algorithm>
#include <array>
#include <cmath>
#include <cstdlib>

#include "base/text.hpp"

namespace kvcalc {
namespace {

struct Quantity {
  double number;
  std::string unit;  // in lower case
};

// A comma is a thousands separator only before exactly three digits: 1,5 could be one and a half, so it is no number.
bool drop_thousands_separators(std::string& number) {
  const std::size_t whole_end = std::min(number.find('.'), number.size());
  if (number.contains(',') && number.starts_with('0')) return false;
  for (std::size_t at = whole_end; at > 4 && (number[at - 4] == ',' || number[at - 4] == '_');)
    number.erase(at -= 4, 1);
  return number.find_first_of(",_") == std::string::npos;
}

std::optional<Quantity> parse_quantity(std::string_view typed) {
  const std::string text = lowercase(trim(typed));
  const std::size_t number_end = std::min(text.find_first_not_of("0123456789.,_e+-"), text.size());
  std::string number = text.substr(0, number_end);
  if (number.empty() || number.starts_with('-') || !drop_thousands_separators(number)) return std::nullopt;
  char* end = nullptr;
  const double value = std::strtod(number.c_str(), &end);
  if (*end != '\0' || !std::isfinite(value)) return std::nullopt;
  return Quantity{value, std::string(trim(std::string_view(text).substr(number_end)))};
}

}  // namespace

std::string format_size(Bytes bytes, Units units) {
  constexpr std::array kDecimal{"B", "kB", "MB", "GB", "TB", "PB"};
  constexpr std::array kBinary{"B", "KiB", "MiB", "GiB", "TiB", "PiB"};
  const bool binary = units == Units::kBinary;
  const double step = binary ? 1024 : 1000;
  double size = bytes.real();
  std::size_t unit = 0;
  for (; std::abs(size) >= step && unit + 1 < kDecimal.size(); ++unit) size /= step;
  return cat(rounded(size), " ", (binary ? kBinary : kDecimal)[unit]);
}

std::string format_tokens(Count tokens) {
  constexpr Count kMega = 1 << 20;
  if (tokens > 0 && tokens % kMega == 0) return cat(tokens / kMega, "M");
  if (tokens > 0 && tokens % 1024 == 0 && tokens % 1000 != 0) return cat(tokens / 1024, "k");
  return cat(tokens);
}

std::string format_parameters(Count parameters) {
  const double count = parameters.real();
  if (count >= 1e12) return cat(rounded(count / 1e12), " trillion");
  if (count >= 1e9) return cat(rounded(count / 1e9), " billion");
  return cat(rounded(count / 1e6), " million");
}

std::optional<double> parse_number(std::string_view text) {
  const std::optional<Quantity> quantity = parse_quantity(text);
  return quantity && quantity->unit.empty() ? std::optional(quantity->number) : std::nullopt;
}

std::optional<Count> parse_tokens(std::string_view text) {
  const std::optional<Quantity> quantity = parse_quantity(text);
  if (!quantity || !(quantity->unit.empty() || has_word("k m", quantity->unit))) return std::nullopt;
  const double tokens = quantity->number * (quantity->unit == "k" ? 1 << 10 : quantity->unit == "m" ? 1 << 20 : 1);
  // 128.000 is how much of the world writes 128,000.
  const bool ambiguous = quantity->unit.empty() && trim(text).ends_with(".000");
  if (tokens != std::floor(tokens) || ambiguous) return std::nullopt;
  return checked::truncate(tokens);
}

std::optional<Bytes> parse_size(std::string_view text) {
  const std::optional<Quantity> quantity = parse_quantity(text);
  if (!quantity) return std::nullopt;
  double size = quantity->number;
  if (const std::string_view unit = quantity->unit; !unit.empty() && unit != "b") {
    const std::size_t prefix = std::string_view("kmgtp").find(unit[0]);
    if (prefix == std::string_view::npos || !has_word("b ib", unit.substr(1))) return std::nullopt;
    for (std::size_t power = 0; power <= prefix; ++power) size *= unit[1] == 'i' ? 1024 : 1000;
  }
  return Bytes(checked::truncate(std::nearbyint(size)));
}

std::optional<double> parse_price(std::string_view text) {
  const std::string typed = lowercase(text);
  std::string_view bare = trim(typed);
  for (const std::string_view mark : split("/hour /hr /h us$ usd eur gbp $ € £ ¥ ₹", ' ')) {
    if (bare.starts_with(mark)) bare = trim(bare.substr(mark.size()));
    if (bare.ends_with(mark)) bare = trim(bare.substr(0, bare.size() - mark.size()));
  }
  // A comma that cannot be marking thousands is a decimal one.
  std::string number(bare);
  const std::size_t comma = number.find(',');
  if (comma != std::string::npos && (!parse_number(number) || number.starts_with("0,"))) number[comma] = '.';
  return parse_number(number);
}

std::optional<double> parse_share(std::string_view text) {
  const std::optional<Quantity> quantity = parse_quantity(text);
  if (!quantity || !(quantity->unit.empty() || quantity->unit == "%")) return std::nullopt;
  return quantity->unit.empty() ? quantity->number : quantity->number / 100;
}

}  // namespace kvcalc
