// Walks over JSON text in place and keeps the values of a request's fields. Building a document for each line would
// take five times as long.
#pragma once

#include <array>
#include <cstddef>
#include <string_view>

#include "traffic/record.hpp"

namespace kvcalc::traffic {

// Each step returns false when it cannot go on: at the end of the text, or at a mistake.
class JsonScanner {
 public:
  explicit JsonScanner(std::string_view text) : text_(text) {}

  // An object, whose fields are kept, those of objects inside it too.
  bool record_object() { return object(0, true); }
  // Any value. Text comes without its quotes.
  bool value(std::string_view& text) { return value(0, false, text); }
  // A member's name and its colon.
  bool key(std::string_view& name);
  // The next letter that is not blank; 0 at the end.
  char next();
  void skip_letter() { ++at_; }

  [[nodiscard]] std::size_t position() const { return at_; }
  [[nodiscard]] bool at_end() const { return at_ >= text_.size(); }
  [[nodiscard]] const Record& record() const { return record_; }
  [[nodiscard]] const Cell* contradicted() const;

 private:
  bool object(std::size_t depth, bool searched);
  bool value(std::size_t depth, bool searched, std::string_view& text);
  bool separator(char closing);
  bool string(std::string_view& content);
  bool flat_list(std::size_t depth, std::string_view& text);
  void keep(const Cell& cell, std::size_t depth);

  std::string_view text_;
  std::size_t at_ = 0;
  Record record_;
  std::array<std::size_t, kFields> depths_{};
  std::array<bool, kFields> contradicted_{};
};

}  // namespace kvcalc::traffic
