#include "deploy_file/script/conditions.hpp"

#include <algorithm>
#include <array>

#include "base/text.hpp"
#include "base/units.hpp"

namespace kvcalc::deploy_file {
namespace {

constexpr std::size_t kLongestSum = 200;
constexpr std::size_t kMostTestWords = 64;

// The loosest first.
constexpr auto kOperators = std::to_array<std::string_view>({"||", "&&", "== != <= >= < >", "+ -", "* / %"});

std::optional<Count> whole_number(std::string_view text) {
  if (text.empty() || text.find_first_not_of("0123456789") != std::string_view::npos) return std::nullopt;
  return parse_tokens(text);
}

std::optional<Count> apply(std::string_view sign, Count left, Count right) {
  if (sign == "+") return left + right;
  if (sign == "-") return left - right;
  if (sign == "*") return left * right;
  if (sign == "/" || sign == "%") {
    return right == 0 ? std::nullopt : std::optional(sign == "/" ? left / right : left % right);
  }
  if (sign == "&&" || sign == "||") return (sign == "&&" ? left != 0 && right != 0 : left != 0 || right != 0) ? 1 : 0;
  const std::string_view holding = left < right   ? "< <= != -lt -le -ne"
                                   : left > right ? "> >= != -gt -ge -ne"
                                                  : "== <= >= -eq -le -ge";
  return has_word(holding, sign) ? 1 : 0;
}

std::optional<Count> operand(std::string_view& rest, const Scope& scope);

std::optional<Count> expression(std::string_view& rest, const Scope& scope, std::size_t level = 0) {
  if (level == kOperators.size()) return operand(rest, scope);
  std::optional<Count> left = expression(rest, scope, level + 1);
  const std::vector<std::string_view> signs = split(kOperators[level], ' ');
  while (left) {
    rest = trim(rest);
    const auto sign = std::ranges::find_if(signs, [&](std::string_view each) { return rest.starts_with(each); });
    if (sign == signs.end()) break;
    rest.remove_prefix(sign->size());
    const std::optional<Count> right = expression(rest, scope, level + 1);
    left = right ? apply(*sign, *left, *right) : std::nullopt;
  }
  return left;
}

std::optional<Count> operand(std::string_view& rest, const Scope& scope) {
  rest = trim(rest);
  if (rest.starts_with('(')) {
    const std::optional<Count> inner = expression(rest = rest.substr(1), scope);
    if (!rest.starts_with(')')) return std::nullopt;
    rest.remove_prefix(1);
    return inner;
  }
  const std::string_view name = leading_name(rest);
  rest.remove_prefix(name.size());
  if (const std::optional<Count> number = whole_number(name)) return number;
  const WordList* value = scope.find(name);
  if (value == nullptr || value->size() != 1 || value->front().has(kDoubtful)) return std::nullopt;
  return whole_number(value->front().text);
}

Truth compare(const Word& left, std::string_view sign, const Word& right) {
  if (sign == "=" || sign == "==") return matches(left, right);
  if (sign == "!=") return opposite(matches(left, right));
  const std::optional<Count> one = whole_number(left.text);
  const std::optional<Count> other = whole_number(right.text);
  if (!has_word("-eq -ne -lt -le -gt -ge", sign) || !one || !other || left.has(kDoubtful) || right.has(kDoubtful)) {
    return Truth::kMaybe;
  }
  return truth_of(apply(sign, *one, *other) == 1);
}

Truth is_filled(const Word& word) {
  const auto is_certain = [](Origin origin) { return (origin.marks & (kUnknown | kDoubtful)) == 0; };
  return word.empty() ? Truth::kNo : std::ranges::any_of(word.origins, is_certain) ? Truth::kYes : Truth::kMaybe;
}

}  // namespace

Truth matches(const Traced& value, const Traced& pattern) {
  if (pattern.text == "*") return Truth::kYes;
  std::string_view middle = pattern.text;
  const bool any_start = middle.starts_with('*');
  const bool any_end = middle.ends_with('*');
  middle = middle.substr(any_start ? 1 : 0, middle.size() - (any_start ? 1 : 0) - (any_end ? 1 : 0));
  const bool is_plain = middle.find_first_of("*?[") == std::string_view::npos;
  if (!is_plain || value.has(kUnknown | kDoubtful) || pattern.has(kUnknown | kDoubtful)) return Truth::kMaybe;
  const std::string& text = value.text;
  return truth_of(any_start ? (any_end ? text.contains(middle) : text.ends_with(middle))
                            : (any_end ? text.starts_with(middle) : text == middle));
}

Truth test(std::span<const Word> words) {
  if (words.size() > kMostTestWords) return Truth::kMaybe;
  for (const std::string_view signs : {"|| -o", "&& -a"}) {
    const auto sign = std::ranges::find_if(words, [&](const Word& word) { return has_word(signs, word.text); });
    if (sign == words.end()) continue;
    if (std::ranges::count(words, "(", &Word::text) > 0) return Truth::kMaybe;
    const Truth left = test({words.begin(), sign});
    const Truth right = test({sign + 1, words.end()});
    return signs.starts_with('|') ? std::max(left, right) : std::min(left, right);
  }
  if (words.size() > 1 && words[0].text == "!") return opposite(test(words.subspan(1)));
  if (words.size() == 1) return is_filled(words[0]);
  if (words.size() == 2 && words[0].text == "-n") return is_filled(words[1]);
  if (words.size() == 2 && words[0].text == "-z") return opposite(is_filled(words[1]));
  if (words.size() == 2 && words[1].empty()) return Truth::kNo;  // no file has an empty name
  return words.size() == 3 ? compare(words[0], words[1].text, words[2]) : Truth::kMaybe;
}

std::optional<Count> calculate(const Traced& sum, const Scope& scope) {
  if (sum.size() > kLongestSum || sum.has(kUnknown | kDoubtful)) return std::nullopt;
  std::string_view rest = sum.text;
  const std::optional<Count> result = expression(rest, scope);
  return trim(rest).empty() && result && !result->overflowed() ? result : std::nullopt;
}

}  // namespace kvcalc::deploy_file
