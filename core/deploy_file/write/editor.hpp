// Changes flags in a user's text, in the notation of their neighbours. All else stays to the byte.
#pragma once

#include <string>
#include <vector>

#include "deploy_file/own_file.hpp"

namespace kvcalc::deploy_file {

// Each change is false, and leaves the text alone, where it cannot be made safely.
class Editor {
 public:
  explicit Editor(const OwnFile& file) : file_(file), text_(file.text), server_(file.server()) {}

  bool replace(Span span, std::string_view text);
  bool set_value(const Traced& old, std::string_view value);  // where it is set, which may be in a variable
  bool remove(const Argument& argument);
  bool add(const Argument& argument);
  bool add_variable(const Argument& variable);  // on a line like that of another

  [[nodiscard]] bool can_add(const Argument& argument) const { return anchor_for(argument) != nullptr; }
  [[nodiscard]] bool touches_other_servers() const;
  [[nodiscard]] std::string_view line_end() const { return text_.contains("\r\n") ? "\r\n" : "\n"; }
  [[nodiscard]] std::string text() const;

 private:
  struct Edit {
    Span span;
    std::string text;
  };

  [[nodiscard]] const Word* anchor_for(const Argument& argument) const;
  [[nodiscard]] std::string spelled(const Argument& argument, const Word& like, std::string_view gap) const;
  [[nodiscard]] std::string gap_before(const Word& word) const;
  [[nodiscard]] std::size_t start_of_gap(const Word& word) const;

  const OwnFile& file_;
  std::string_view text_;
  const Server& server_;
  std::vector<Edit> edits_;
};

}  // namespace kvcalc::deploy_file
