#include "read/config/syntax.hpp"

#include <algorithm>

#include "base/text.hpp"

namespace kvcalc {
namespace {

// Where the first of `stops` lies outside all brackets and quotes; the text's size if none does.
std::size_t find_outside(std::string_view text, std::string_view stops) {
  bool quoted = false;
  int depth = 0;
  for (std::size_t at = 0; at < text.size(); ++at) {
    const char letter = text[at];
    if (letter == '\'') quoted = !quoted;
    if (quoted) continue;
    if (depth == 0 && stops.find(letter) != std::string_view::npos) return at;
    if (letter == '(' || letter == '[' || letter == '{') ++depth;
    if (letter == ')' || letter == ']' || letter == '}') --depth;
  }
  return text.size();
}

std::string_view take_before(std::string_view& text, std::string_view stops) {
  const std::string_view piece = text.substr(0, find_outside(text, stops));
  text.remove_prefix(std::min(piece.size() + 1, text.size()));
  return piece;
}

// `expression{inside}`, with nothing after it.
Statement braced(Statement statement, std::string_view rest) {
  statement.expression = rest.substr(0, find_outside(rest, "{"));
  rest.remove_prefix(statement.expression.size());
  if (rest.empty()) return {};
  statement.inside = take_enclosed(rest);
  return rest.empty() ? statement : Statement();
}

}  // namespace

bool is_rule_name(std::string_view name) {
  return !name.empty() && name[0] >= 'A' && name[0] <= 'Z' && !name.contains('_');
}

std::string_view take_name(std::string_view& text) {
  std::size_t end = 0;
  for (; end < text.size(); ++end) {
    const char letter = text[end];
    const bool alphabetic = (letter >= 'a' && letter <= 'z') || (letter >= 'A' && letter <= 'Z');
    const bool continues = end > 0 && ((letter >= '0' && letter <= '9') || letter == '_' || letter == '.');
    if (!alphabetic && !continues) break;
  }
  const std::string_view name = text.substr(0, end);
  text.remove_prefix(end);
  return name;
}

std::string_view take_item(std::string_view& text) { return take_before(text, " \n"); }

std::string_view take_enclosed(std::string_view& text) {
  const std::string_view closer = text[0] == '(' ? ")" : text[0] == '[' ? "]" : "}";
  const std::string_view inside = text.substr(1, find_outside(text.substr(1), closer));
  if (inside.size() + 2 <= text.size()) text.remove_prefix(inside.size() + 2);
  return inside;
}

std::vector<RuleArgument> arguments_in(std::string_view list) {
  std::vector<RuleArgument> arguments;
  while (!list.empty()) {
    const std::string_view whole = trim(take_before(list, ","));
    std::string_view rest = whole;
    const std::string_view name = take_name(rest);
    const bool named = rest.starts_with('=') && !rest.starts_with("==");
    arguments.push_back(named ? RuleArgument{name, rest.substr(1)} : RuleArgument{{}, whole});
  }
  return arguments;
}

Statement statement_of(std::string_view item) {
  using Kind = Statement::Kind;
  if (item.starts_with('@')) return {Kind::kRole, item.substr(1)};
  if (item.starts_with('?')) return braced({Kind::kIf}, item.substr(1));
  if (item.starts_with(":{")) return braced({Kind::kElse}, item.substr(1));

  const bool is_indirect = item.starts_with('$');
  if (is_indirect) item.remove_prefix(1);
  const std::string_view name = take_name(item);
  if (item.empty()) return {is_indirect ? Kind::kMalformed : Kind::kInclude, name};
  if (item[0] == '=') return {is_indirect ? Kind::kMalformed : Kind::kBinding, name, false, item.substr(1)};
  if (item[0] == '{') return braced({Kind::kModule, name, is_indirect}, item);
  if (item[0] == '*') return braced({Kind::kModule, name, is_indirect}, item.substr(1));
  if (item[0] != '[') return {};

  const std::string_view sizes = take_enclosed(item);
  if (!item.empty() && item[0] != '+') return {};
  return {Kind::kSizes, name, is_indirect, item == "+" ? "1" : item.substr(item.empty() ? 0 : 1), sizes};
}

}  // namespace kvcalc
