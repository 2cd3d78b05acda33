// Building and comparing text without <format> or streams, either of which would outweigh the whole module.
#pragma once

#include <cstdint>
#include <initializer_list>
#include <span>
#include <string>
#include <string_view>
#include <utility>
#include <variant>
#include <vector>

#include "base/checked.hpp"

namespace kvcalc {

// One argument of cat(): a text, or a whole number. It does not own its text.
class Piece {
 public:
  Piece(const char* text);
  Piece(std::string_view text);
  Piece(const std::string& text);
  Piece(Count number);
  Piece(int number);

  void append_to(std::string& out) const;

 private:
  std::variant<std::string_view, Count> value_;
};

std::string join_pieces(std::initializer_list<Piece> pieces);

// Joins texts and numbers. A number is written for people: 32,768.
template <typename... Pieces>
std::string cat(const Pieces&... pieces) {
  return join_pieces({pieces...});
}

// Appends an item to a list in prose, with the separator unless it is the first.
void append_item(std::string& list, std::string_view item, std::string_view separator = ", ");

std::string digits(Count number);                        // 32768, for programs
std::string decimal(double number, int places);          // 1234.50, for programs
std::string rounded(double number);                      // three significant digits or more: 0.0123, 4.83, 1,234
std::string percent(double share);                       // 0.125 gives 12.5%
std::string plural(Count count, std::string_view noun);  // 1 device, 2 devices
std::string in_quotes(std::string_view user_text);       // for messages; long text is cut

std::string lowercase(std::string_view text);
std::string_view trim(std::string_view text);
std::vector<std::string_view> split(std::string_view text, char separator);

// Removes and returns the text before the first separator; all of it if there is none.
std::string_view take_until(std::string_view& text, char separator);

// Whether a list of words with single spaces between them holds this one.
bool has_word(std::string_view words, std::string_view word);

// Whether text holds any of the words, which have single spaces between them.
bool mentions(std::string_view text, std::string_view words);

// " Did you mean X?" for the known name nearest to a mistyped one; empty if none is near.
std::string did_you_mean(std::string_view typed, std::span<const std::string_view> known);

}  // namespace kvcalc
