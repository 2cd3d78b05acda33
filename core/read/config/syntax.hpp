// Cutting the text of rules into names, items and arguments. The reader and the test that checks the rules share it.
#pragma once

#include <string_view>
#include <vector>

namespace kvcalc {

// Whether a name is a rule's (KvHeads), as against a config's key (head_dim, H_cycles).
bool is_rule_name(std::string_view name);

// Each removes what it returns from the start of the text.
std::string_view take_name(std::string_view& text);      // empty if no name starts the text
std::string_view take_item(std::string_view& text);      // up to a space or a line end outside brackets and quotes
std::string_view take_enclosed(std::string_view& text);  // the inside of a bracket; nothing is taken if it stays open

struct RuleArgument {
  std::string_view name;  // empty unless it is written name=expression
  std::string_view expression;
};

std::vector<RuleArgument> arguments_in(std::string_view list);

// One item of a block.
struct Statement {
  enum class Kind {
    kMalformed,
    kRole,     // @name
    kIf,       // ?expression{inside}
    kElse,     // :{inside}
    kInclude,  // Name
    kBinding,  // Name=expression
    kSizes,    // name[inside], and +expression for a bias
    kModule,   // name{inside}, or name*expression{inside} for copies
  };

  Kind kind = Kind::kMalformed;
  std::string_view name = {};
  bool is_indirect = false;  // $Name: the rule gives the name
  std::string_view expression = {};
  std::string_view inside = {};
};

Statement statement_of(std::string_view item);

}  // namespace kvcalc
