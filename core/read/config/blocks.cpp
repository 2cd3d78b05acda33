#include "read/config/blocks.hpp"

#include <algorithm>
#include <utility>

#include "read/config/syntax.hpp"

namespace kvcalc {
namespace {

constexpr std::size_t kMostKinds = 256;

// What an item inherits from the braces around it.
struct Place {
  std::string prefix;
  std::string_view role;
  Count copies = 1;
};

std::string joined(const std::string& prefix, std::string_view name) {
  return prefix.empty() || name.empty() ? cat(prefix, name) : cat(prefix, ".", name);
}

class Unfolder {
 public:
  explicit Unfolder(Scope& scope) : scope_(scope) {}

  void walk(std::string_view block, Place place) {
    using Kind = Statement::Kind;
    const std::size_t outer_bindings = scope_.bindings.size();
    bool last_condition = false;
    while (!block.empty()) {
      const std::string_view item = take_item(block);
      if (item.empty()) continue;
      const Statement statement = statement_of(item);
      switch (statement.kind) {
        case Kind::kRole:
          place.role = statement.name;
          break;
        case Kind::kIf:
        case Kind::kElse:
          last_condition = statement.kind == Kind::kIf ? scope_.holds(statement.expression) : !last_condition;
          if (last_condition) walk(statement.inside, place);
          break;
        case Kind::kInclude:
          walk(scope_.block(statement.name), place);
          break;
        case Kind::kBinding:
          scope_.bindings.push_back({statement.name, scope_.evaluate(statement.expression)});
          break;
        case Kind::kSizes:
          add_item(statement, place);
          break;
        case Kind::kModule:
          add_module(statement, place);
          break;
        case Kind::kMalformed:
          scope_.fail(cat("A rule has the item ", in_quotes(item), ", which cannot be read."));
      }
    }
    scope_.bindings.resize(outer_bindings);
  }

  std::vector<BlockItem> items;

 private:
  std::string_view name_of(const Statement& statement) {
    return statement.is_indirect ? scope_.word(statement.name) : statement.name;
  }

  // Copies go by the name of the first.
  void add_module(const Statement& statement, Place place) {
    const std::string_view name = name_of(statement);
    place.prefix = joined(place.prefix, name);
    if (!statement.expression.empty()) {
      place.copies = place.copies * scope_.whole(scope_.evaluate(statement.expression));
      if (!name.empty()) place.prefix += ".0";
    }
    if (place.copies > 0) walk(statement.inside, std::move(place));
  }

  void add_item(const Statement& statement, const Place& place) {
    BlockItem item{joined(place.prefix, name_of(statement)), place.role, {}, place.copies};
    for (const RuleArgument& size : arguments_in(statement.inside)) {
      item.sizes.push_back({size.name, scope_.evaluate(size.expression)});
    }
    item.biased = !statement.expression.empty() && scope_.holds(statement.expression);
    items.push_back(std::move(item));
  }

  Scope& scope_;
};

}  // namespace

std::vector<BlockItem> unfold(Scope& scope, std::string_view block_name) {
  Unfolder unfolder(scope);
  unfolder.walk(scope.block(block_name), {});
  return std::move(unfolder.items);
}

std::size_t LayerSorter::kind_of(int layer) {
  if (std::exchange(describing_, false)) kinds_.push_back(std::move(scope_.probes));
  scope_.enter_layer(layer);
  const auto agrees = [this](const Scope::Probe& probe) {
    for (const Scope::Probe& done : scope_.probes) {
      if (done.expression.data() == probe.expression.data()) return done.value.equals(probe.value);
    }
    return scope_.evaluate(probe.expression).equals(probe.value);
  };
  for (std::size_t kind = 0; kind < kinds_.size(); ++kind) {
    if (std::ranges::all_of(kinds_[kind], agrees)) return kind;
  }
  if (kinds_.size() == kMostKinds) {
    scope_.fail(cat("The config has more than ", int{kMostKinds}, " different kinds of layer, which is the limit."));
    return 0;
  }
  scope_.enter_layer(layer);
  describing_ = true;
  return kinds_.size();
}

}  // namespace kvcalc
