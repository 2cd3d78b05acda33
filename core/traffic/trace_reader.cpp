#include "traffic/trace_reader.hpp"

#include <algorithm>
#include <utility>

namespace kvcalc::traffic {
namespace {

constexpr std::string_view kByteOrderMark = "\xEF\xBB\xBF";

Result<> check_is_text(std::string_view start) {
  if (start.starts_with("\x1F\x8B")) return refuse("The trace is compressed with gzip. Unpack it first.");
  if (start.starts_with("PK\x03\x04")) return refuse("The trace is a workbook or a zip archive. Save it as CSV.");
  if (start.starts_with("PAR1")) return refuse("The trace is a Parquet file. Export it as CSV or JSON Lines.");
  if (start.substr(0, 4).contains('\0')) return refuse("The trace is not text in UTF-8. Save it as CSV in UTF-8.");
  return {};
}

// A comment, or the fence of a code block that was copied along. A table's row may start with anything.
bool is_remark(std::string_view text, bool in_table) {
  if (in_table) return text.starts_with("```") && (text.size() == 3 || text[3] == '\n' || text[3] == '\r');
  return text.starts_with("```") || text.starts_with("//");
}

}  // namespace

Result<> TraceReader::feed(std::string_view bytes) {
  pending_ += bytes;
  return pending_.size() < retry_at_ ? Result<>() : drain(false);
}

Result<std::size_t> TraceReader::take(std::string_view text, bool at_end) {
  // Four bytes tell a remark or a byte-order mark; a last CR may be half of a line end.
  if (text.size() < 4 && !at_end) return 0;
  if (text.starts_with("\r\n")) return 2;
  if (is_blank(text[0]) && (text[0] != '\t' || form_ == Form::kJson)) return 1;
  if (text.starts_with(kByteOrderMark)) return kByteOrderMark.size();
  if (is_remark(text, form_ == Form::kCsv)) {
    const std::size_t end = text.find_first_of("\r\n");
    if (end != std::string_view::npos) return end;
    return at_end ? text.size() : 0;
  }
  if (form_ == Form::kUnknown) form_ = text[0] == '{' || text[0] == '[' ? Form::kJson : Form::kCsv;
  return form_ == Form::kJson ? json_.take(text, at_end, builder_) : csv_.take(text, at_end, builder_);
}

Result<> TraceReader::drain(bool at_end) {
  if (!std::exchange(started_, true)) KVCALC_TRY(check_is_text(pending_));
  const std::string_view text = pending_;
  std::size_t done = 0;
  const auto refuse_line = [&](const auto&... problem) {
    return refuse("Line ", digits(lines_before_ + count_line_ends(text.substr(0, done)) + 1),
                  " of the trace: ", problem...);
  };
  while (done < text.size()) {
    const Result<std::size_t> taken = take(text.substr(done), at_end);
    if (!taken) return refuse_line(taken.error().message);
    if ((*taken == 0 ? text.size() - done : *taken) > kLongestRecord) {
      return refuse_line("The record is longer than 16 MB, which is the limit. Is a quote or a bracket left open?");
    }
    if (*taken == 0) break;
    done += *taken;
    KVCALC_TRY(csv_.check_header(false));
  }
  lines_before_ += count_line_ends(text.substr(0, done));
  pending_.erase(0, done);
  retry_at_ = std::min(pending_.size() * 2, kLongestRecord);
  return {};
}

Result<Trace> TraceReader::finish() && {
  KVCALC_TRY(drain(true));
  KVCALC_TRY(csv_.check_header(true));
  if (json_.is_open()) return refuse("The trace ends before its list is closed. Was the file cut short?");
  return std::move(builder_).finish();
}

}  // namespace kvcalc::traffic
