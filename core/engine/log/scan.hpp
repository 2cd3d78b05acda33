// Finding figures in a log, whatever prefix its lines carry.
#pragma once

#include <optional>
#include <string_view>
#include <vector>

namespace kvcalc {

// What follows each occurrence of the phrase, to the end of its line. At most 4,096 are given.
std::vector<std::string_view> all_after(std::string_view text, std::string_view phrase);

// What follows the last occurrence, to the end of its line; empty if there is none.
std::string_view last_after(std::string_view text, std::string_view phrase);

// Where the first or last of some phrases, with | between them, begins; npos if there is none.
std::size_t first_of(std::string_view text, std::string_view phrases);
std::size_t last_of(std::string_view text, std::string_view phrases);

// A file may hold several starts. Gives it from the last `opening` that was followed by a phrase of `progress`.
std::string_view last_start(std::string_view text, std::string_view opening, std::string_view progress);

// The number that the text starts with, after any spaces: -2.14, 1,191,213.
std::optional<double> leading_number(std::string_view text);

inline std::optional<double> number_after(std::string_view text, std::string_view phrase) {
  return leading_number(last_after(text, phrase));
}

// In bytes, after the first occurrence: 57.69 MiB.
std::optional<double> size_after(std::string_view text, std::string_view phrase);

// The number just before the phrase.
std::optional<double> number_before(std::string_view text, std::string_view phrase);

// The smallest that any occurrence is followed by: each rank prints its own.
std::optional<double> least_after(std::string_view text, std::string_view phrase);

}  // namespace kvcalc
