#include "read/config/rules.hpp"

#include <algorithm>
#include <array>
#include <memory>

#include "base/text.hpp"
#include "read/config/syntax.hpp"

namespace kvcalc {
namespace {

// shape(…) and moe(…) are short for the rules that give a family's usual sizes.
struct Shorthand {
  std::string_view call;
  std::string_view argument;
  std::string_view rule;
};

constexpr auto kShorthands = std::to_array<Shorthand>({
    {"shape", "layers", "UsualLayers"},
    {"shape", "hidden", "UsualHidden"},
    {"shape", "heads", "UsualHeads"},
    {"shape", "kv_heads", "UsualKvHeads"},
    {"shape", "mlp", "UsualMlp"},
    {"shape", "vocabulary", "UsualVocabulary"},
    {"shape", "context", "UsualContext"},
    {"moe", "experts", "UsualExperts"},
    {"moe", "active", "UsualActive"},
    {"moe", "width", "UsualExpertMlp"},
});

void add_shorthand(std::string_view call, std::string_view arguments, RowItems& items) {
  for (const RuleArgument& argument : arguments_in(arguments)) {
    const auto known = std::ranges::find_if(kShorthands, [&](const Shorthand& shorthand) {
      return shorthand.call == call && shorthand.argument == argument.name;
    });
    if (known == kShorthands.end()) {
      items.malformed.push_back(arguments);
    } else {
      items.rules.push_back({known->rule, argument.expression});
    }
  }
}

}  // namespace

RowItems items_of(const Row& row) {
  RowItems items;
  for (std::string_view body = row.body; !body.empty();) {
    const std::string_view item = take_item(body);
    if (item.empty()) continue;
    const std::size_t end = item.find_first_of("={(");
    if (end == std::string_view::npos) {
      items.included.push_back(item);
      continue;
    }
    const std::string_view name = item.substr(0, end);
    std::string_view rest = item.substr(end);
    if (rest[0] == '=') {
      items.rules.push_back({name, rest.substr(1)});
      continue;
    }
    const std::string_view inside = take_enclosed(rest);
    if (!rest.empty()) {
      items.malformed.push_back(item);
    } else if (item[end] == '{') {
      items.rules.push_back({name, inside, true});
    } else {
      add_shorthand(name, inside, items);
    }
  }
  return items;
}

RuleBook::RuleBook(std::string_view text) {
  while (!text.empty()) {
    std::string_view line = take_until(text, '\n');
    if (line.empty() || line[0] == '#') continue;
    if (line[0] == ' ' && !rows_.empty()) {
      rows_.back().body = {std::to_address(rows_.back().body.begin()), std::to_address(line.end())};
      continue;
    }
    const bool is_trait = line[0] == '+';
    if (is_trait) line.remove_prefix(1);
    const std::size_t colon = std::min(line.find(':'), line.size() - 1);
    rows_.push_back({split(line.substr(0, colon), ' '), line.substr(colon + 1), is_trait});
  }
}

const Row* RuleBook::find(std::string_view name) const {
  const auto row = std::ranges::find_if(rows_, [&](const Row& row) { return std::ranges::count(row.names, name) > 0; });
  return row == rows_.end() ? nullptr : &*row;
}

void RuleBook::gather(std::string_view name, Rules& rules) const {
  const Row* row = find(name);
  if (row == nullptr) return;
  const RowItems items = items_of(*row);
  rules.insert(rules.end(), items.rules.begin(), items.rules.end());
  for (const std::string_view included : items.included) gather(included, rules);
}

Rules RuleBook::rules_of_row(std::string_view name) const {
  Rules rules;
  gather(name, rules);
  return rules;
}

Rules RuleBook::rules_of(std::string_view model_type) const {
  const Row* row = find(model_type);
  return row == nullptr || row->is_trait ? Rules() : rules_of_row(model_type);
}

const RuleBook& families() {
  static constexpr char kText[] =
#include "data/families.inc"
      ;
  static const RuleBook book(kText);
  return book;
}

}  // namespace kvcalc
