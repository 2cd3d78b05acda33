#include "deploy_file/traced.hpp"

#include <algorithm>
#include <cctype>
#include <utility>

#include "base/text.hpp"

namespace kvcalc::deploy_file {

Traced Traced::of_file(std::string_view text) {
  Traced traced = made_up(text);
  std::int32_t at = 0;
  for (Origin& origin : traced.origins) origin.at = at++;
  return traced;
}

Traced Traced::made_up(std::string_view text, std::uint8_t marks) {
  return {std::string(text), std::vector<Origin>(text.size(), {.marks = marks})};
}

std::string_view Traced::from(std::size_t at) const { return std::string_view(text).substr(std::min(at, size())); }

Traced Traced::part(std::size_t at, std::size_t length) const {
  at = std::min(at, size());
  length = std::min(length, size() - at);
  const Origin* first = origins.data() + at;
  return {text.substr(at, length), {first, first + length}};
}

Traced Traced::part(std::string_view within) const {
  return within.empty() ? Traced() : part(static_cast<std::size_t>(within.data() - text.data()), within.size());
}

bool Traced::has(std::uint8_t marks) const {
  return std::ranges::any_of(origins, [&](Origin origin) { return (origin.marks & marks) != 0; });
}

Traced Traced::marked(Mark mark) const {
  Traced copy = *this;
  for (Origin& origin : copy.origins) origin.marks |= mark;
  return copy;
}

Span Traced::span() const {
  if (empty() || origins.front().at == Origin::kNowhere) return {};
  const auto is_apart = [](Origin left, Origin right) { return right.at != left.at + 1; };
  if (std::ranges::adjacent_find(origins, is_apart) != origins.end()) return {};
  const auto begin = static_cast<std::size_t>(origins.front().at);
  return {begin, begin + size()};
}

Traced& Traced::add(const Traced& other) {
  text += other.text;
  origins.insert(origins.end(), other.origins.begin(), other.origins.end());
  return *this;
}

Traced& Traced::add(const Traced& other, std::size_t at) { return add(other.from(at).substr(0, 1), other.origins[at]); }

Traced& Traced::add(std::string_view more, Origin origin) {
  text += more;
  origins.resize(text.size(), origin);
  return *this;
}

Word word_of(Traced text) {
  const Span place = text.span();
  return {std::move(text), place};
}

Traced joined(const WordList& words) {
  Traced all;
  for (const Word& word : words) all.add(&word == words.data() ? "" : " ").add(word);
  return all;
}

std::vector<Traced> lines_of(const Traced& text) {
  std::vector<Traced> lines;
  for (const std::string_view line : split(text.text, '\n')) lines.push_back(text.part(line));
  return lines;
}

Traced take_string(const Traced& text, std::size_t& at) {
  const std::string triple(3, text.text[at]);
  const std::string quote = text.from(at).starts_with(triple) ? triple : triple.substr(2);
  Traced value;
  for (at += quote.size(); at < text.size() && !text.from(at).starts_with(quote); ++at) {
    if (text.text[at] != '\\' || at + 1 == text.size()) {
      value.add(text, at);
    } else if (const char escaped = text.text[++at]; escaped == 'n' || escaped == 't') {
      value.add(escaped == 'n' ? "\n" : " ");
    } else if (escaped != '\n') {
      value.add(is_name_character(escaped) ? "\\" : "").add(text, at);
    }
  }
  at = std::min(at + quote.size(), text.size());
  return value;
}

bool is_name_character(char character) {
  return std::isalnum(static_cast<unsigned char>(character)) != 0 || character == '_';
}

std::string_view leading_name(std::string_view text) {
  return text.substr(0, static_cast<std::size_t>(std::ranges::find_if_not(text, is_name_character) - text.begin()));
}

std::string_view base_name(std::string_view path) { return path.substr(path.find_last_of("/\\") + 1); }

}  // namespace kvcalc::deploy_file
