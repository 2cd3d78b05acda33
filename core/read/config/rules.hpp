// The rows of core/data/families/*.rules, and a family's rules gathered from them. docs/families.md has the notation.
#pragma once

#include <string_view>
#include <vector>

namespace kvcalc {

struct Rule {
  std::string_view name;  // Capitalised for a quantity or a block; a config's own key for its default
  std::string_view text;  // an expression, or the inside of a block
  bool is_block = false;
};

// Earlier rules hide later ones of the same name.
using Rules = std::vector<Rule>;

// A row starts at the margin with its names and a colon, and goes on in indented lines.
struct Row {
  std::vector<std::string_view> names;
  std::string_view body;
  bool is_trait = false;  // marked with "+": other rows include it, and no config can choose it
};

struct RowItems {
  Rules rules;
  std::vector<std::string_view> included;
  std::vector<std::string_view> malformed;  // for the test that checks the rules
};

RowItems items_of(const Row& row);

class RuleBook {
 public:
  explicit RuleBook(std::string_view text);  // which must outlive it

  [[nodiscard]] const std::vector<Row>& rows() const { return rows_; }
  [[nodiscard]] const Row* find(std::string_view name) const;

  // A row's rules, then those of the rows that it includes; none if there is no such row.
  [[nodiscard]] Rules rules_of_row(std::string_view name) const;
  [[nodiscard]] Rules rules_of(std::string_view model_type) const;  // the same, but never a trait's

 private:
  void gather(std::string_view name, Rules& rules) const;

  std::vector<Row> rows_;
};

const RuleBook& families();

}  // namespace kvcalc
