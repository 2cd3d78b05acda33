#include "base/text.hpp"

#include <algorithm>
#include <cmath>

namespace kvcalc {
namespace {

std::string with_thousands(std::string number) {
  const std::size_t first = number.starts_with('-') ? 1 : 0;
  for (std::size_t at = std::min(number.find('.'), number.size()); at > first + 3;) number.insert(at -= 3, ",");
  return number;
}

}  // namespace

Piece::Piece(const char* text) : value_(std::string_view(text)) {}
Piece::Piece(std::string_view text) : value_(text) {}
Piece::Piece(const std::string& text) : value_(std::string_view(text)) {}
Piece::Piece(Count number) : value_(number) {}
Piece::Piece(int number) : value_(Count(number)) {}

void Piece::append_to(std::string& out) const {
  if (const Count* number = std::get_if<Count>(&value_)) {
    out += with_thousands(digits(*number));
  } else {
    out += *std::get_if<std::string_view>(&value_);
  }
}

std::string join_pieces(std::initializer_list<Piece> pieces) {
  std::string out;
  for (const Piece& piece : pieces) piece.append_to(out);
  return out;
}

void append_item(std::string& list, std::string_view item, std::string_view separator) {
  if (!list.empty()) list += separator;
  list += item;
}

std::string digits(Count number) { return std::to_string(number.value()); }

std::string decimal(double number, int places) {
  double shifted = std::abs(number);
  for (int place = 0; place < places; ++place) shifted *= 10;
  const Count whole = checked::truncate(std::floor(shifted + 0.5));
  std::string text = digits(whole);
  const auto fraction = static_cast<std::size_t>(places);
  while (text.size() <= fraction) text.insert(0, "0");
  if (places > 0) text.insert(text.size() - fraction, ".");
  return number < 0 && whole > 0 ? cat("-", text) : text;
}

std::string rounded(double number) {
  int places = 0;
  for (double size = std::abs(number); size > 0 && size < 99.95 && places < 9; size *= 10) ++places;
  std::string text = decimal(number, places);
  if (places > 0) text.resize(text.find_last_not_of('0') + 1);
  if (text.ends_with('.')) text.pop_back();
  return with_thousands(text);
}

std::string percent(double share) { return cat(rounded(share * 100), "%"); }

std::string plural(Count count, std::string_view noun) { return cat(count, " ", noun, count == 1 ? "" : "s"); }

std::string in_quotes(std::string_view user_text) {
  constexpr std::size_t kLongest = 80;
  return cat("\"", user_text.substr(0, kLongest), user_text.size() > kLongest ? "…\"" : "\"");
}

std::string lowercase(std::string_view text) {
  std::string lower(text);
  for (char& letter : lower) {
    if (letter >= 'A' && letter <= 'Z') letter += 'a' - 'A';
  }
  return lower;
}

std::string_view trim(std::string_view text) {
  constexpr std::string_view kSpace = " \t\r\n";
  const std::size_t first = text.find_first_not_of(kSpace);
  return first == std::string_view::npos ? "" : text.substr(first, text.find_last_not_of(kSpace) + 1 - first);
}

std::string_view take_until(std::string_view& text, char separator) {
  const std::string_view taken = text.substr(0, text.find(separator));
  text.remove_prefix(std::min(taken.size() + 1, text.size()));
  return taken;
}

std::vector<std::string_view> split(std::string_view text, char separator) {
  std::vector<std::string_view> parts;
  while (!text.empty()) parts.push_back(take_until(text, separator));
  return parts;
}

bool has_word(std::string_view words, std::string_view word) {
  while (!words.empty()) {
    if (take_until(words, ' ') == word) return true;
  }
  return false;
}

bool mentions(std::string_view text, std::string_view words) {
  while (!words.empty()) {
    if (text.contains(take_until(words, ' '))) return true;
  }
  return false;
}

}  // namespace kvcalc
