// Requests as the rows of a table, separated by commas, semicolons, tabs or bars, as Markdown and psql draw them.
// A title may stand above it.
#pragma once

#include <cstddef>
#include <string>
#include <string_view>
#include <vector>

#include "traffic/trace_builder.hpp"

namespace kvcalc::traffic {

class CsvRecords {
 public:
  // Takes the next row and returns its length: 0 if more text is needed.
  Result<std::size_t> take(std::string_view text, bool at_end, TraceBuilder& builder);
  // Refuses once a header can no longer be expected.
  [[nodiscard]] Result<> check_header(bool at_end) const;

 private:
  struct Column {
    std::size_t index;
    Name name;
  };

  Result<std::size_t> find_header(std::string_view text, bool at_end);
  Result<> add_row(TraceBuilder& builder);

  char separator_ = 0;  // 0 until the header is found
  std::vector<std::string> header_;
  std::vector<Column> columns_;
  std::size_t row_width_ = 0;  // of the first row
  std::vector<std::string_view> cells_;
  int lines_above_ = 0;
  std::string nearest_header_;  // the line that looked most like one
  std::string_view missing_;    // what it lacked, if it had one of the two counts
};

}  // namespace kvcalc::traffic
