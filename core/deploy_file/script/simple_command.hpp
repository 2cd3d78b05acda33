// One command of a script: its assignments, and the built-ins that change variables.
#pragma once

#include <vector>

#include "deploy_file/script/conditions.hpp"
#include "deploy_file/script/tokens.hpp"

namespace kvcalc::deploy_file {

struct SimpleCommand {
  struct Item {
    Word raw;
    std::optional<WordList> list = {};  // of NAME=( … )
  };

  std::vector<Item> items;
  Word output;  // the file after >
  const Token* document = nullptr;

  // Makes the assignments that lead it, in `scope`, and gives the words that follow them.
  [[nodiscard]] WordList expand(Reading& reading, Scope& scope) const;
};

// [ … ], (( … )), true and false. Nothing for any other command.
std::optional<Truth> run_test(Reading& reading, const SimpleCommand& command, Scope& scope);

// set, shift, unset, read and source. False for any other command.
bool run_builtin(const WordList& words, Scope& scope);

// $1, $2, $# and $@.
void set_arguments(Scope& scope, const WordList& arguments);

}  // namespace kvcalc::deploy_file
