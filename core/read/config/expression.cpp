#include "read/config/expression.hpp"

#include <algorithm>
#include <array>
#include <cmath>
#include <optional>
#include <utility>

#include "base/units.hpp"
#include "read/config/functions.hpp"
#include "read/config/syntax.hpp"

namespace kvcalc {
namespace {

// How tightly each operator binds. `??` is tighter than comparison, so that `i >= first ?? 0` reads as it looks.
enum Level { kNoOperator, kChoice, kOr, kAnd, kComparison, kFallback, kSum, kProduct, kOperand };

struct Operator {
  std::string_view spelling;
  Level level = kNoOperator;
};

// A spelling comes before those that it starts with.
constexpr auto kOperators = std::to_array<Operator>({
    {"??", kFallback},
    {"?", kChoice},
    {"||", kOr},
    {"&&", kAnd},
    {"==", kComparison},
    {"!=", kComparison},
    {"<=", kComparison},
    {">=", kComparison},
    {"<", kComparison},
    {">", kComparison},
    {"@", kComparison},
    {"+", kSum},
    {"-", kSum},
    {"*", kProduct},
    {"/", kProduct},
    {"%", kProduct},
});

// Evaluates as it parses. A branch that is not taken is parsed with `live_` off, and touches nothing.
class Parser {
 public:
  // With `names`, nothing is evaluated, and each name that is met is listed there.
  Parser(std::string_view text, Scope& scope, std::vector<std::string_view>* names = nullptr)
      : rest_(text), scope_(scope), names_(names), live_(names == nullptr) {}

  Value parse_whole() {
    const Value value = parse();
    if (!rest_.empty()) fail_syntax("an operator");
    return value;
  }

 private:
  Value parse(int loosest = kChoice) {
    skip_space();
    const std::string_view start = rest_;
    Value left = operand();
    for (Operator next = next_operator(); next.level >= loosest; next = next_operator()) {
      const auto [symbol, level] = next;
      rest_.remove_prefix(symbol.size());
      left = scope_.scalar(left);
      if (level == kChoice) {
        left = choice(left);
      } else if (level == kFallback) {
        left = fallback(left);
      } else if (level < kComparison) {
        const bool settled = scope_.is_true(left) == (level == kOr);
        const Value right = parse_if(!settled, level + 1);
        left = Value::of(scope_.is_true(settled ? left : scope_.scalar(right)) ? 1 : 0);
      } else if (symbol == "@") {
        left = occurrences(left, parse(level + 1));
      } else {
        const Value right = scope_.scalar(parse(level + 1));
        left = level == kComparison ? compare(left, symbol, right) : calculate(left, symbol[0], right, since(start));
      }
    }
    return left;
  }

  [[nodiscard]] std::string_view since(std::string_view start) const {
    return start.substr(0, start.size() - rest_.size());
  }

  void fail_syntax(std::string_view wanted) {
    scope_.fail(cat("A rule lacks ", wanted, rest_.empty() ? " at its end" : cat(" before ", in_quotes(rest_)), "."));
    rest_.remove_prefix(rest_.size());
  }

  void skip_space() {
    while (!rest_.empty() && (rest_[0] == ' ' || rest_[0] == '\n')) rest_.remove_prefix(1);
  }

  Operator next_operator() {
    skip_space();
    for (const Operator& known : kOperators) {
      if (rest_.starts_with(known.spelling[0]) && rest_.starts_with(known.spelling)) return known;
    }
    return {};
  }

  bool accept(char symbol) {
    if (!rest_.starts_with(symbol)) return false;
    rest_.remove_prefix(1);
    return true;
  }

  Value parse_if(bool wanted, int loosest) {
    const bool was_live = std::exchange(live_, live_ && wanted);
    const Value value = parse(loosest);
    live_ = was_live;
    return value;
  }

  Value enclosed(char closer) {
    const Value value = scope_.scalar(parse());
    if (!accept(closer)) fail_syntax("a closing bracket");
    return value;
  }

  Value operand() {
    skip_space();
    if (accept('(')) return enclosed(')');
    if (accept('!')) return Value::of(scope_.is_true(scope_.scalar(operand())) ? 0 : 1);
    if (accept('#')) return length(operand());
    if (accept('\'')) {
      if (!rest_.contains('\'')) fail_syntax("a closing quote");
      const std::string_view word = take_until(rest_, '\'');
      return live_ ? Value{.type = Value::Type::kWord, .word = word} : Value{};
    }
    const std::string_view start = rest_;
    const std::string_view name = take_name(rest_);
    if (name.empty()) return literal();
    if (name == "none") return {};
    if (accept('(')) return call(name, start);
    if (names_ != nullptr) names_->push_back(name);
    Value value = live_ ? scope_.look_up(name) : Value{};
    while (accept('[')) {
      const Value index = enclosed(']');
      if (!value.is_none()) value = scope_.element(value, static_cast<std::size_t>(scope_.whole(index).value()));
    }
    return value;
  }

  Value literal() {
    const std::string_view text = rest_.substr(0, rest_.find_first_not_of("0123456789."));
    const std::optional<double> number = parse_number(text);
    if (number) {
      rest_.remove_prefix(text.size());
    } else {
      fail_syntax("a value");
    }
    return number && live_ ? Value::of(*number) : Value{};
  }

  // A missing argument leaves the result missing.
  Value call(std::string_view name, std::string_view start) {
    std::vector<Value> arguments{parse()};
    while (accept(',')) arguments.push_back(parse());
    if (!accept(')')) fail_syntax("a closing bracket");
    const Function* function = find_function(name);
    if (function == nullptr || function->arguments != arguments.size()) {
      scope_.fail(cat("A rule calls ", name, " with ", plural(count_of(arguments), "argument"), ", which none takes."));
      return {};
    }
    if (const auto missing = std::ranges::find_if(arguments, &Value::is_none); missing != arguments.end()) {
      return *missing;
    }
    Value result = function->call(scope_, arguments);
    result.from_file = std::ranges::any_of(arguments, &Value::from_file);
    if (result.key.empty()) result.key = since(start);
    return result;
  }

  // A plain number that a key chose, like the one head of multi_query, is traced to that key.
  Value choice(const Value& condition) {
    const bool taken = scope_.is_true(condition);
    const Value first = parse_if(taken, kChoice);
    const Value second = accept(':') ? parse_if(!taken, kChoice) : Value{};
    Value chosen = taken ? first : second;
    if (chosen.key.empty()) {
      chosen.key = condition.key;
      chosen.from_file = condition.from_file;
    }
    return chosen;
  }

  // A default that is a plain number is traced to the key that was absent.
  Value fallback(const Value& first) {
    Value second = parse_if(first.is_none(), kFallback + 1);
    if (!first.is_none()) return first;
    if (second.key.empty() || (second.is_none() && !first.key.empty())) second.key = first.key;
    return second;
  }

  // Of a list or a word. A number is its own length: a period may be written 4 or "LLLG".
  static Value length(Value value) {
    if (value.type < Value::Type::kWord) return value;
    return {.type = Value::Type::kNumber,
            .from_file = value.from_file,
            .number = static_cast<double>(value.word.size() + value.nested.size()),
            .key = value.key};
  }

  // How often a value is in a list, or in words with commas between; nothing if there is no list.
  Value occurrences(const Value& wanted, const Value& list) {
    if (list.is_none()) return list;
    double found = 0;
    for (std::size_t index = 0; index < list.nested.size(); ++index) {
      const JsonView entry = list.nested.at(index);
      if (wanted.type == Value::Type::kWord) {
        found += entry.text() == wanted.word ? 1 : 0;
      } else {
        const std::optional<double> number = entry.number();
        found += (number ? *number : scope_.number(scope_.element(list, index))) == wanted.number ? 1 : 0;
      }
    }
    const bool numbered = wanted.type == Value::Type::kNumber && !list.word.empty();
    const std::string number = numbered ? digits(scope_.whole(wanted)) : std::string();
    for (std::string_view rest = list.word; !rest.empty();) {
      if (trim(take_until(rest, ',')) == (numbered ? std::string_view(number) : wanted.word)) ++found;
    }
    if (list.type < Value::Type::kWord) scope_.fail(cat(list.key, " must be a list. Correct it in the config."));
    return Value::of(found);
  }

  Value compare(const Value& left, std::string_view symbol, const Value& right) {
    if (!live_) return {};
    if (symbol == "==" || symbol == "!=") return Value::of(left.equals(right) == (symbol == "==") ? 1 : 0);
    if (left.is_none() || right.is_none()) scope_.fail_missing(left.is_none() ? left : right);
    const double excess = (scope_.number(left) - scope_.number(right)) * (symbol[0] == '>' ? 1 : -1);
    return Value::of(excess > 0 || (symbol.ends_with('=') && excess == 0) ? 1 : 0);
  }

  // What is missing stays missing. Division rounds down.
  Value calculate(const Value& left, char symbol, const Value& right, std::string_view source) {
    if (!live_ || left.is_none()) return live_ ? left : Value{};
    if (right.is_none()) return right;
    const double first = scope_.number(left);
    const double second = scope_.number(right);
    Value result = Value::of(symbol == '+' ? first + second : symbol == '-' ? first - second : first * second);
    if (symbol == '/' || symbol == '%') {
      if (second == 0) scope_.fail_below_one(right.key);
      const double quotient = second == 0 ? 0 : std::floor(first / second);
      result.number = symbol == '/' ? quotient : first - quotient * second;
    }
    result.from_file = left.from_file || right.from_file;
    result.key = source;
    return result;
  }

  std::string_view rest_;
  Scope& scope_;
  std::vector<std::string_view>* names_;
  bool live_;
};

}  // namespace

Value evaluate_expression(std::string_view text, Scope& scope) { return Parser(text, scope).parse_whole(); }

Result<std::vector<std::string_view>> names_in(std::string_view text) {
  Scope empty({}, {}, {});
  std::vector<std::string_view> names;
  Parser(text, empty, &names).parse_whole();
  KVCALC_TRY(empty.checked());
  return names;
}

}  // namespace kvcalc
