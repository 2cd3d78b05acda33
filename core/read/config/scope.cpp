#include "read/config/scope.hpp"

#include <algorithm>
#include <cmath>
#include <utility>

#include "base/units.hpp"
#include "model/architecture.hpp"
#include "read/config/expression.hpp"
#include "read/config/syntax.hpp"

namespace kvcalc {
namespace {

constexpr double kLargestExact = 0x1p53;
constexpr std::size_t kLongestList = 8192;
constexpr std::size_t kMostOverrides = 32768;

bool is_fraction_key(std::string_view key) {
  return key.contains("factor") || key.contains("ratio") || key.contains("_mult");
}

// A length as the page's forms take it: "4k".
std::optional<Count> typed_length(std::string_view key, std::string_view text) {
  const bool is_length = has_word("sliding_window max_position_embeddings", key);
  return is_length && text.find_first_of("kKmM") != std::string_view::npos ? parse_tokens(text) : std::nullopt;
}

}  // namespace

Scope::Scope(const Rules& rules, JsonView section, JsonView top) : section_(section), top_(top) {
  entries_.reserve(rules.size());
  for (const Rule& rule : rules) entries_.push_back({rule});
  std::size_t keys_seen = 0;
  for (const auto& [index, keys] : section["per_layer_config"].members()) {
    const double layer = parse_number(index).value_or(kMostLayers.real());
    if (layer >= kMostLayers.real()) {
      fail(cat("per_layer_config has the key ", in_quotes(index), ", which is not the index of a layer."));
      return;
    }
    keys_seen += keys.size();
    if (keys_seen > kMostOverrides) {
      fail(cat("per_layer_config sets more than ", int{kMostOverrides}, " keys, which is the limit."));
      return;
    }
    const auto slot = static_cast<std::size_t>(layer);
    if (slot >= overrides_.size()) overrides_.resize(slot + 1);
    overrides_[slot] = keys;
    for (const auto& member : keys.members()) {
      if (std::ranges::count(overridden_keys_, member.key) == 0 && mentions(member.key)) {
        overridden_keys_.push_back(member.key);
      }
    }
  }
}

Value Scope::evaluate(std::string_view expression) {
  const bool outer_looked = std::exchange(looked_at_layer_, false);
  const Value value = scalar(evaluate_expression(expression, *this));
  if (looked_at_layer_) {
    probes.push_back({expression, value});
    varies_ = true;
  }
  looked_at_layer_ = outer_looked;
  return value;
}

Count Scope::count(std::string_view expression) {
  const Value value = evaluate(expression);
  return value.is_none() ? 0 : whole(value);
}

Fact Scope::positive(const Value& value) {
  Fact found = fact(value);
  if (found.value < 1) fail_below_one(value.key);
  return found;
}

Fact Scope::fact(const Value& value) {
  return {whole(value), value.from_file ? Fact::Origin::kFile : Fact::Origin::kFamilyDefault, describe(value.key)};
}

Count Scope::whole(const Value& value) {
  if (value.is_none()) fail_missing(value);
  const double found = number(value);
  if (found >= 0 && found < kLargestExact) return static_cast<std::int64_t>(found);
  fail(cat(describe(value.key), " is out of range. Check those keys in the config."));
  return 0;
}

// An expression in the config's own keys, spaced for reading.
std::string Scope::describe(std::string_view key) {
  std::string text;
  for (std::string_view rest = key; !rest.empty();) {
    const std::string_view name = take_name(rest);
    if (name.empty()) {
      const char symbol = rest[0];
      rest.remove_prefix(1);
      if (symbol == '*') {
        text += " × ";
      } else if (symbol == '/' || symbol == '+' || symbol == '-') {
        text += {' ', symbol, ' '};
      } else if (symbol != ' ' && symbol != '\n') {
        text += symbol;
      }
    } else if (is_rule_name(name)) {
      const Value value = look_up(name);
      const std::string inner = value.key.empty() ? digits(whole(value)) : describe(value.key);
      text += inner.contains(' ') ? cat("(", inner, ")") : inner;
    } else {
      text += name;
    }
  }
  return text;
}

std::string_view Scope::block(std::string_view name) const {
  for (const Entry& entry : entries_) {
    if (entry.rule.name == name) return entry.rule.text;
  }
  return {};
}

bool Scope::mentions(std::string_view key) const {
  for (const Entry& entry : entries_) {
    if (entry.rule.name == key) return true;
    if (!entry.rule.text.contains(key)) continue;
    for (std::string_view rest = entry.rule.text; !rest.empty();) {
      std::string_view path = take_name(rest);
      if (path.empty()) {
        const bool quoted = rest[0] == '\'';
        rest.remove_prefix(1);
        if (quoted) take_until(rest, '\'');
      } else if (path.starts_with(key) && (path.size() == key.size() || path[key.size()] == '.')) {
        return true;
      }
    }
  }
  return false;
}

void Scope::enter_layer(int layer) {
  layer_ = layer;
  ++visit_;
  probes.clear();
}

void Scope::fail(std::string message) {
  if (fault_.empty()) fault_ = std::move(message);
}

void Scope::fail_missing(const Value& value) {
  if (fault_.empty()) missing_key_ = value.key;
  fail(cat("The config gives no ", value.key, ", which this model needs. Add it, or use the whole config.json."));
}

void Scope::fail_below_one(std::string_view key) {
  fail(cat(describe(key), " is 0, but must be 1 or more. Correct it in the config."));
}

Result<> Scope::checked() const {
  if (fault_.empty()) return {};
  return refuse(fault_);
}

Value Scope::look_up(std::string_view name) {
  if (name == "i") {
    looked_at_layer_ = true;
    return Value::of(std::max(layer_, 0));
  }
  if (!is_rule_name(name)) return key_value(name);
  for (std::size_t index = bindings.size(); index-- > 0;) {
    if (bindings[index].name == name) return bindings[index].value;
  }
  return rule_value(name);
}

Value Scope::rule_value(std::string_view name) {
  for (Entry& entry : entries_) {
    if (entry.rule.name.size() != name.size() || entry.rule.name[0] != name[0] || entry.rule.name != name) continue;
    if (entry.rule.is_block) return {};
    if (entry.valid_in != kEveryVisit && entry.valid_in != visit_) {
      const bool outer_varies = std::exchange(varies_, false);
      entry.value = evaluate(entry.rule.text);
      entry.valid_in = varies_ ? visit_ : kEveryVisit;
      varies_ = outer_varies;
    }
    varies_ = varies_ || entry.valid_in != kEveryVisit;
    return entry.value;
  }
  return {};
}

// An absent key has the family's default. A key that is null has no value at all.
Value Scope::key_value(std::string_view path) {
  const bool outer = path.starts_with("top.");
  if (outer) path.remove_prefix(4);
  JsonView node = layer_override(path);
  if (node.is_absent()) {
    node = outer ? top_ : section_;
    for (std::string_view rest = path; !rest.empty();) {
      if (node.is_array()) node = scalar(value_of(node, path)).nested;
      node = node[take_until(rest, '.')];
    }
  }
  if (!node.is_absent()) return value_of(node, path);
  Value usual = outer ? Value{} : rule_value(path);
  if (usual.key.empty() || usual.is_none()) usual.key = path;
  return usual;
}

JsonView Scope::layer_override(std::string_view key) {
  if (std::ranges::count(overridden_keys_, key) == 0) return {};
  looked_at_layer_ = true;
  const auto slot = static_cast<std::size_t>(layer_);
  return slot < overrides_.size() ? overrides_[slot][key] : JsonView();
}

Value Scope::value_of(JsonView node, std::string_view key) {
  Value value{.from_file = true, .key = key};
  if (const auto flag = node.boolean()) {
    value.type = Value::Type::kFlag;
    value.number = *flag ? 1 : 0;
  } else if (const auto found = node.number()) {
    if (*found == -1 && (key.contains("window") || key.ends_with("_index"))) return value;  // written for "none"
    if (*found < 0 || *found > kLongestContext.real() || (*found != std::floor(*found) && !is_fraction_key(key))) {
      fail(cat(key, " is ", node.dump(), ", but must be a whole number from 0 to ", kLongestContext,
               ". Correct it in the config."));
      return value;
    }
    value.type = Value::Type::kNumber;
    value.number = *found;
  } else if (node.size() + node.text().size() > kLongestList) {
    fail(cat(key, " is longer than any model needs: the limit is ", int{kLongestList}, " entries or characters."));
  } else if (node.is_text()) {
    if (node.text() == "auto") return value;
    if (const std::optional<Count> tokens = typed_length(key, node.text())) return value_of(Json(*tokens), key);
    value.type = Value::Type::kWord;
    value.word = node.text();
  } else if (node) {
    value.type = Value::Type::kNested;
    value.nested = node;
  }
  return value;
}

Value Scope::element(const Value& nested, std::size_t index) {
  const bool is_word = nested.type == Value::Type::kWord;
  const std::size_t size = is_word ? nested.word.size() : nested.nested.size();
  Value found{.from_file = true, .key = nested.key};
  if (size == 0) return found;
  if (index >= size) {
    fail(cat(nested.key, " ends after ", static_cast<int>(size),
             " entries, which is too few for this model. Give it one for each layer, or remove it."));
    return found;
  }
  if (!is_word) return value_of(nested.nested.at(index), nested.key);
  found.type = Value::Type::kWord;
  found.word = nested.word.substr(index, 1);
  return found;
}

Value Scope::scalar(Value value) {
  if (!value.nested.is_array()) return value;
  const auto index = static_cast<std::size_t>(look_up("i").number);
  return layer_ == kNoLayer ? value : element(value, index);
}

double Scope::number(const Value& value) {
  if (value.type > Value::Type::kNumber) {
    fail(cat(value.key, " must be a number, written without quotes. Correct it in the config."));
  }
  return value.number;
}

bool Scope::is_true(const Value& value) {
  if (value.type > Value::Type::kFlag) {
    fail(cat(value.key, " must be a number, true or false, written without quotes. Correct it in the config."));
  }
  return value.number != 0;
}

}  // namespace kvcalc
