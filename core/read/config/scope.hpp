// One object of a config, seen through a family's rules: what each name comes to, and where that came from.
#pragma once

#include <string>
#include <string_view>
#include <vector>

#include "base/json.hpp"
#include "model/fact.hpp"
#include "read/config/rules.hpp"

namespace kvcalc {

struct Value {
  enum class Type { kNone, kNumber, kFlag, kWord, kNested };

  Type type = Type::kNone;
  bool from_file = false;
  double number = 0;
  std::string_view word = {};
  JsonView nested = {};       // a list or an object
  std::string_view key = {};  // the config's key, or the expression that it was worked out by

  static Value of(double number) { return {.type = Type::kNumber, .number = number}; }
  [[nodiscard]] bool is_none() const { return type == Type::kNone; }
  [[nodiscard]] bool equals(const Value& other) const {
    return is_none() == other.is_none() && number == other.number && word == other.word;
  }
};

// Evaluation never stops at a bad value: the first fault is kept, and checked once the work is done.
class Scope {
 public:
  static constexpr int kNoLayer = -1;

  // An expression that itself looked at the layer's index or at a per-layer list, and what it gave.
  struct Probe {
    std::string_view expression;
    Value value;
  };
  struct Binding {
    std::string_view name;
    Value value;
  };

  Scope(const Rules& rules, JsonView section, JsonView top);

  Value evaluate(std::string_view expression);
  bool holds(std::string_view expression) { return is_true(evaluate(expression)); }
  std::string_view word(std::string_view expression) { return evaluate(expression).word; }
  Count count(std::string_view expression);  // 0 where the config does not say
  Fact size(std::string_view expression) { return positive(evaluate(expression)); }
  Fact positive(const Value& value);
  Fact fact(const Value& value);
  Count whole(const Value& value);

  [[nodiscard]] std::string_view block(std::string_view name) const;
  [[nodiscard]] bool mentions(std::string_view key) const;  // or a key nested in it
  [[nodiscard]] JsonView section() const { return section_; }

  // Two layers are alike in all that was evaluated since enter_layer() if they agree on its probes.
  void enter_layer(int layer);
  std::vector<Probe> probes;
  std::vector<Binding> bindings;  // hide rules of the same name; later ones hide earlier ones

  void fail(std::string message);
  void fail_missing(const Value& value);
  void fail_below_one(std::string_view key);
  [[nodiscard]] Result<> checked() const;
  [[nodiscard]] std::string_view missing_key() const { return missing_key_; }  // if that was the first fault

  // For the parser of expressions.
  Value look_up(std::string_view name);
  Value element(const Value& nested, std::size_t index);
  Value scalar(Value value);  // within a layer, a list stands for its entry for that layer
  double number(const Value& value);
  bool is_true(const Value& value);

 private:
  struct Entry {
    Rule rule;
    Value value;
    unsigned valid_in = 0;  // the visit to a layer for which `value` was worked out
  };
  static constexpr unsigned kEveryVisit = ~0U;

  Value rule_value(std::string_view name);
  Value key_value(std::string_view path);
  Value value_of(JsonView node, std::string_view key);
  JsonView layer_override(std::string_view key);
  std::string describe(std::string_view key);

  std::vector<Entry> entries_;
  JsonView section_;
  JsonView top_;
  std::vector<JsonView> overrides_;  // per_layer_config, by layer
  std::vector<std::string_view> overridden_keys_;
  int layer_ = kNoLayer;
  unsigned visit_ = 1;
  bool looked_at_layer_ = false;  // by the expression in hand itself
  bool varies_ = false;           // by it, or by a rule that it uses
  std::string fault_;
  std::string_view missing_key_;
};

}  // namespace kvcalc
