// Writing shell commands.
#pragma once

#include <string>
#include <string_view>
#include <vector>

#include "base/result.hpp"

namespace kvcalc {

using Words = std::vector<std::string>;

// One word of a POSIX shell, whatever it holds. Control characters are dropped.
std::string shell_quote(std::string_view word);

// Builds a command with one flag to a line.
class CommandLine {
 public:
  explicit CommandLine(std::string_view program) : command_(program) {}

  CommandLine& comment(std::string_view text);
  CommandLine& variable(std::string_view name, std::string_view value);
  CommandLine& model(std::string_view name);  // as a word of its own, which can never pass for a flag
  CommandLine& flag(std::string_view name, std::string_view value = "");

  [[nodiscard]] std::string text() const { return comments_ + variables_ + command_; }

 private:
  std::string comments_;
  std::string variables_;
  std::string command_;
};

}  // namespace kvcalc
