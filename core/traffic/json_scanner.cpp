#include "traffic/json_scanner.hpp"

#include <compare>
#include <optional>
#include <utility>

#include "base/json.hpp"

namespace kvcalc::traffic {

bool JsonScanner::key(std::string_view& name) {
  if (next() != '"' || !string(name) || next() != ':') return false;
  ++at_;
  return true;
}

bool JsonScanner::object(std::size_t depth, bool searched) {
  ++at_;
  while (next() != '}') {
    std::string_view typed;
    std::string_view text;
    if (!key(typed)) return false;
    const std::optional<Name> name = searched ? recognise(typed) : std::nullopt;
    const bool nested = next() == '{';
    if (!(name && name->field == Field::kHashIds ? flat_list(depth, text) : value(depth, searched, text))) return false;
    if (name && !nested) keep({true, *name, typed, text}, depth);
    if (!separator('}')) return false;
  }
  ++at_;
  return true;
}

const Cell* JsonScanner::contradicted() const {
  for (std::size_t field = 0; field < kFields; ++field) {
    if (contradicted_[field]) return &record_.cells[field];
  }
  return nullptr;
}

char JsonScanner::next() {
  while (at_ < text_.size() && is_blank(text_[at_])) ++at_;
  return at_ < text_.size() ? text_[at_] : '\0';
}

bool JsonScanner::separator(char closing) {
  if (next() != ',') return next() == closing;
  ++at_;
  return true;
}

bool JsonScanner::string(std::string_view& content) {
  const std::size_t start = ++at_;
  for (; at_ < text_.size() && text_[at_] != '\n'; ++at_) {
    if (text_[at_] == '"') {
      content = text_.substr(start, at_++ - start);
      return true;
    }
    if (text_[at_] == '\\') ++at_;
  }
  return false;
}

// Hash ids are most of a trace's bytes, and read_ids() goes through them anyway.
bool JsonScanner::flat_list(std::size_t depth, std::string_view& text) {
  if (next() != '[') return value(depth, false, text);
  const std::size_t end = text_.find(']', at_);
  text = text_.substr(at_, end == std::string_view::npos ? end : end + 1 - at_);
  if (trim(text.substr(1)).starts_with('[')) return value(depth, false, text);  // a list for each request
  if (text.contains('{')) return false;  // a line cut short, with the next one behind it
  at_ += text.size();
  return end != std::string_view::npos;
}

// Lists are not searched: what they hold belongs to their items.
bool JsonScanner::value(std::size_t depth, bool searched, std::string_view& text) {
  const char first = next();
  const std::size_t start = at_;
  if (depth > Json::kDeepest) return false;
  if (first == '"') return string(text);
  if (first == '{') return object(depth + 1, searched);
  if (first == '[') {
    for (++at_; next() != ']';) {
      if (!value(depth + 1, false, text) || !separator(']')) return false;
    }
    ++at_;
  } else {
    const auto in_word = [](char letter) {
      return is_digit(letter) || is_letter(letter) || letter == '.' || letter == '-' || letter == '+';
    };
    while (at_ < text_.size() && in_word(text_[at_])) ++at_;
  }
  text = text_.substr(start, at_ - start);
  return !text.empty();
}

// The outermost value of a field counts.
void JsonScanner::keep(const Cell& cell, std::size_t depth) {
  const auto field = static_cast<std::size_t>(cell.name.field);
  Cell& kept = record_.cells[field];
  const auto order = std::pair(depth, cell.name.rank) <=> std::pair(depths_[field], kept.name.rank);
  if (!kept.present || std::is_lt(order)) {
    kept = cell;
    depths_[field] = depth;
    contradicted_[field] = false;
  } else if (std::is_eq(order) && cell.text != kept.text && !is_time(cell.name.field)) {
    contradicted_[field] = true;
  }
}

}  // namespace kvcalc::traffic
