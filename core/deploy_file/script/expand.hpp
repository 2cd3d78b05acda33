// Quotes and variables in a word. A value that the text does not give stays as written, and is marked unknown.
#pragma once

#include <optional>

#include "deploy_file/reading.hpp"

namespace kvcalc::deploy_file {

struct Expander {
  Reading& reading;
  Scope& scope;
  bool unset_is_empty = false;  // as a script's own conditions see it

  WordList words(const Word& raw);  // split at the blanks of unquoted variables
  Traced value(const Traced& raw);  // not split
  Traced text(const Traced& raw);   // quotes are plain characters, and $$ is $: compose files, here-documents
};

// A command line that no shell reads: its quotes count, but not its operators. Without a scope, a $ is plain.
WordList split_words(Reading& reading, const Traced& line, Notation notation, Scope* scope = nullptr);

// What $(script) prints, if it only tests and echoes.
std::optional<Traced> output_of(Reading& reading, const Traced& script, const Scope& scope);

}  // namespace kvcalc::deploy_file
