// A shell script's words and operators. It also takes what pasting does to a command: the line continuations of other
// shells, or none.
#pragma once

#include <vector>

#include "deploy_file/reading.hpp"

namespace kvcalc::deploy_file {

struct Token {
  enum class Kind { kWord, kEnd, kCaseEnd, kAnd, kOr, kPipe, kOpen, kClose, kOutput, kHereDocument, kQuotedDocument };

  Kind kind = Kind::kEnd;
  Word raw = {};  // a word with its quotes; the file of an output; the body of a here-document
};

std::vector<Token> tokens_of(Reading& reading, const Traced& text, Notation notation);

// Past the quotes, $(…) or ${…} that start at `at`; npos if they never close.
std::size_t end_of_group(std::string_view text, std::size_t at);

}  // namespace kvcalc::deploy_file
