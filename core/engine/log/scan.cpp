#include "engine/log/scan.hpp"

#include <algorithm>

#include "base/text.hpp"
#include "base/units.hpp"

namespace kvcalc {
namespace {

constexpr std::string_view kNumerals = "0123456789.,";
constexpr std::size_t kMostOccurrences = 4096;

std::string_view rest_of_line(std::string_view text) { return text.substr(0, text.find('\n')); }

// As rfind, which compares at every byte and so is many times slower on a long log that holds the phrase once.
std::size_t find_last(std::string_view text, std::string_view phrase) {
  std::size_t last = std::string_view::npos;
  for (std::size_t at = text.find(phrase); at != std::string_view::npos; at = text.find(phrase, at + 1)) last = at;
  return last;
}

}  // namespace

std::vector<std::string_view> all_after(std::string_view text, std::string_view phrase) {
  std::vector<std::string_view> found;
  for (std::size_t at = text.find(phrase); at != std::string_view::npos && found.size() < kMostOccurrences;
       at = text.find(phrase)) {
    found.push_back(rest_of_line(text.substr(at + phrase.size())));
    text.remove_prefix(at + phrase.size() + found.back().size());
  }
  return found;
}

std::string_view last_after(std::string_view text, std::string_view phrase) {
  const std::size_t at = find_last(text, phrase);
  return at == std::string_view::npos ? "" : rest_of_line(text.substr(at + phrase.size()));
}

std::size_t first_of(std::string_view text, std::string_view phrases) {
  std::size_t first = std::string_view::npos;
  while (!phrases.empty()) {
    const std::string_view phrase = take_until(phrases, '|');
    first =
        std::min(first, text.substr(0, first == std::string_view::npos ? first : first + phrase.size()).find(phrase));
  }
  return first;
}

std::size_t last_of(std::string_view text, std::string_view phrases) {
  std::size_t after = 0;  // npos + 1 is 0 too
  while (!phrases.empty()) after = std::max(after, find_last(text, take_until(phrases, '|')) + 1);
  return after - 1;
}

std::string_view last_start(std::string_view text, std::string_view opening, std::string_view progress) {
  const std::size_t start = find_last(text.substr(0, last_of(text, progress)), opening);
  if (start == std::string_view::npos) return text;
  return text.substr(start, text.find(opening, start + 1) - start);
}

std::optional<double> leading_number(std::string_view text) {
  text = trim(text);
  const bool is_negative = text.starts_with('-');
  if (is_negative) text.remove_prefix(1);
  text = text.substr(0, text.find_first_not_of(kNumerals));
  const std::optional<double> number = parse_number(text.substr(0, text.find_last_not_of(".,") + 1));
  return number && is_negative ? -*number : number;
}

std::optional<double> size_after(std::string_view text, std::string_view phrase) {
  const std::size_t at = text.find(phrase);
  if (at == std::string_view::npos) return std::nullopt;
  const std::string_view rest = text.substr(at + phrase.size());
  return parse_size(rest.substr(0, rest.find('B') + 1)).transform(&Bytes::real);
}

std::optional<double> number_before(std::string_view text, std::string_view phrase) {
  const std::size_t at = find_last(text, phrase);
  if (at == std::string_view::npos) return std::nullopt;
  const std::string_view before = text.substr(0, at);
  return leading_number(before.substr(before.find_last_not_of(kNumerals) + 1));
}

std::optional<double> least_after(std::string_view text, std::string_view phrase) {
  std::optional<double> least;
  for (const std::string_view line : all_after(text, phrase)) {
    const std::optional<double> number = leading_number(line);
    if (number && (!least || *number < *least)) least = number;
  }
  return least;
}

}  // namespace kvcalc
