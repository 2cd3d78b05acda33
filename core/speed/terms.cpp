#include "speed/terms.hpp"

#include <algorithm>

#include "base/text.hpp"
#include "base/units.hpp"

namespace kvcalc::speed {

TermTable TermTable::parse(std::string_view text) {
  TermTable table;
  std::string_view names = take_until(text, '\n');
  take_until(names, '\t');
  while (!names.empty()) table.sets.push_back({.name = take_until(names, '\t')});
  for (std::size_t term = 0; term < kTermCount; ++term) {
    std::string_view cells = take_until(text, '\n');
    take_until(cells, '\t');
    for (Set& set : table.sets) set.terms.values[term] = parse_number(take_until(cells, '\t')).value_or(1);
  }
  return table;
}

const TermTable::Set* TermTable::find(std::string_view name) const {
  const auto set = std::ranges::find(sets, name, &Set::name);
  return set == sets.end() ? nullptr : &*set;
}

Terms TermTable::product(std::string_view names) const {
  Terms terms;
  terms.values.fill(1);
  while (!names.empty()) {
    const Set* set = find(take_until(names, ' '));
    if (set == nullptr) continue;
    for (std::size_t term = 0; term < kTermCount; ++term) terms.values[term] *= set->terms.values[term];
  }
  return terms;
}

const TermTable& fitted_terms() {
  static const TermTable table = TermTable::parse(
#include "data/speed_terms.tsv.inc"
  );
  return table;
}

}  // namespace kvcalc::speed
