// Requests as JSON objects: one a line, spread over lines, in one list, or in a list under some key, as in
// {"data": […]}. The fields may be nested, as in {"usage": {…}}, or be lists with an item for each request.
#pragma once

#include <cstddef>
#include <string_view>

#include "traffic/trace_builder.hpp"

namespace kvcalc::traffic {

class JsonRecords {
 public:
  // Takes the next record, or what lies between two, and returns its length: 0 if more text is needed.
  Result<std::size_t> take(std::string_view text, bool at_end, TraceBuilder& builder);
  [[nodiscard]] bool is_open() const { return in_list_ || open_wrappers_ > 0; }

 private:
  Result<std::size_t> take_wrapper_end(std::string_view text, bool at_end);

  bool in_list_ = false;
  std::size_t open_wrappers_ = 0;  // objects around the list of requests
  bool is_wrapped_ = false;
};

}  // namespace kvcalc::traffic
