#include "engine/launch/shell.hpp"

#include <algorithm>
#include <cctype>

#include "engine/launch/dialect.hpp"

namespace kvcalc {
namespace {

bool is_name_character(char character) {
  return std::isalnum(static_cast<unsigned char>(character)) != 0 || character == '_';
}

std::string printable(std::string_view text) {
  std::string kept(text);
  std::erase_if(kept, [](unsigned char character) { return character < ' ' || character == 0x7f; });
  return kept;
}

}  // namespace

std::string shell_quote(std::string_view word) {
  std::string kept = printable(word);
  const auto is_plain = [](char c) { return is_name_character(c) || std::string_view("-./:,@+").contains(c); };
  if (!kept.empty() && std::ranges::all_of(kept, is_plain)) return kept;
  std::string quoted = "'";
  for (const char character : kept) quoted += character == '\'' ? "'\\''" : std::string(1, character);
  return quoted + "'";
}

CommandLine& CommandLine::comment(std::string_view text) {
  comments_ += cat("# ", printable(text), "\n");
  return *this;
}

CommandLine& CommandLine::variable(std::string_view name, std::string_view value) {
  variables_ += cat(name, "=", shell_quote(value), " ");
  return *this;
}

CommandLine& CommandLine::model(std::string_view name) {
  const std::string kept = printable(name);
  const bool seems_flag = is_listed("-* \u2011* \u2013* \u2014*", kept);  // typeset dashes are read as plain ones
  command_ += cat(" ", trim(kept).empty() ? "MODEL" : shell_quote(seems_flag ? cat("./", kept) : kept));
  return *this;
}

CommandLine& CommandLine::flag(std::string_view name, std::string_view value) {
  command_ += cat(" \\\n  ", name, value.empty() ? "" : cat(" ", shell_quote(value)));
  return *this;
}

}  // namespace kvcalc
