// The variables of a script or a container.
#pragma once

#include <map>
#include <string>
#include <string_view>

#include "deploy_file/traced.hpp"

namespace kvcalc::deploy_file {

struct Scope {
  std::map<std::string, WordList, std::less<>> variables;  // a plain one is a list of one word
  std::string unseen;                                      // a file that sets more of them, and is not in the text

  [[nodiscard]] const WordList* find(std::string_view name) const;
  [[nodiscard]] std::size_t bytes() const;
  void set(std::string_view name, Traced value);
  bool assign(const Traced& word);  // NAME=value; false if the word is not one

  // After either of two branches: what they disagree on becomes doubtful.
  void merge(const Scope& other);
};

Traced unknown_variable(std::string_view name);

}  // namespace kvcalc::deploy_file
