// A launch, written out: the user's own file with its changes, or a new command, compose file or manifest.
#pragma once

#include <string>
#include <string_view>
#include <vector>

#include "answer/question.hpp"

namespace kvcalc {

struct WrittenLaunch {
  std::string_view form;  // "own", "command", "compose", "kubernetes"
  std::string text;
  std::string diff = {};                // from the user's own text
  std::vector<std::string> notes = {};  // whole sentences: what is left to do by hand
};

// For the question's first model, with `changes` made to its settings. The text reads back to the same answer.
Result<WrittenLaunch> write_out(const Question& question, const Settings& changes);

}  // namespace kvcalc
