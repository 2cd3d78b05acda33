#include "traffic/csv_records.hpp"

#include <algorithm>

namespace kvcalc::traffic {
namespace {

constexpr std::size_t kIncomplete = std::string_view::npos;
constexpr std::size_t kStrayQuote = kIncomplete - 1;

std::size_t closing_quote(std::string_view text, std::size_t at) {
  for (at = text.find('"', at); at != kIncomplete && text.substr(at + 1).starts_with('"');) at = text.find('"', at + 2);
  return at;
}

// Markdown's escaped bar is text.
bool ends_cell(std::string_view text, std::size_t at, char separator) {
  if (text[at] == separator) return separator != '|' || at == 0 || text[at - 1] != '\\';
  return text[at] == '\n' || text[at] == '\r';
}

// Returns the row's length, without its line end. Doubled quotes stay doubled: no value that is read has any.
std::size_t split_row(std::string_view text, char separator, bool at_end, std::vector<std::string_view>& cells) {
  cells.clear();
  for (std::size_t at = 0;; ++at) {
    while (at < text.size() && text[at] == ' ') ++at;
    const std::size_t start = at;
    const bool quoted = at < text.size() && text[at] == '"';
    if (quoted) at = closing_quote(text, at + 1);
    if (at == kIncomplete) return kIncomplete;
    const std::size_t closing = at;
    while (at < text.size() && !ends_cell(text, at, separator)) ++at;
    if (at == text.size() && !at_end) return kIncomplete;
    std::string_view cell = trim(text.substr(start, at - start));
    if (quoted && start + cell.size() == closing + 1) {
      cell = trim(cell.substr(1, cell.size() - 2));
    } else if (quoted && count_line_ends(cell) > 0) {
      return kStrayQuote;  // it would swallow all rows up to the next quote
    }
    cells.push_back(cell);
    if (at == text.size() || text[at] != separator) return at;
  }
}

bool is_total_label(std::string_view cell) {
  if (cell.empty() || cell.size() > 12 || !is_letter(cell[0])) return false;
  const std::string label = lowercase(cell);
  return label == "grand total" || has_word("total totals total: sum subtotal average mean", label);
}

// What Markdown, psql and the like draw between a table's rows: |---|:-:| or ----+----.
bool is_rule(std::string_view line) {
  return line.find_first_not_of("-+|:= \t") == std::string_view::npos && mentions(line, "-- :- -: == |-");
}

// Below a table, psql writes "(3 rows)" and MySQL "3 rows in set".
bool is_decoration(std::string_view line) {
  if (line.contains('|')) return is_rule(line);
  return is_rule(line) || line.ends_with(" rows)") || line.ends_with(" row)") || line.contains(" in set") ||
         line.starts_with("Time: ");
}

}  // namespace

Result<std::size_t> CsvRecords::take(std::string_view text, bool at_end, TraceBuilder& builder) {
  if (separator_ == 0) return find_header(text, at_end);
  const std::size_t length = split_row(text, separator_, at_end, cells_);
  if (length == kIncomplete && !at_end) return 0;
  if (length >= kStrayQuote) return refuse("A quote opens here and is not closed. Correct the row or remove it.");
  if (separator_ != '|' || !is_decoration(trim(text.substr(0, length)))) KVCALC_TRY(add_row(builder));
  return length;
}

Result<std::size_t> CsvRecords::find_header(std::string_view text, bool at_end) {
  const std::string_view line = text.substr(0, text.find_first_of("\r\n"));
  if (line.size() == text.size() && !at_end) return 0;
  if (nearest_header_.empty()) nearest_header_ = line;
  for (const char separator : {',', ';', '\t', '|'}) {
    if (split_row(line, separator, true, cells_) == kIncomplete) continue;
    columns_.clear();
    const Column* repeated = nullptr;
    columns_.reserve(kFields);
    for (std::size_t index = 0; index < cells_.size(); ++index) {
      const auto name = recognise(cells_[index]);
      if (!name) continue;
      const auto same =
          std::ranges::find(columns_, name->field, [](const Column& column) { return column.name.field; });
      if (same == columns_.end()) {
        columns_.push_back({index, *name});
      } else if (!is_time(name->field)) {
        repeated = &*same;
      } else if (name->rank < same->name.rank) {
        *same = {index, *name};
      }
    }
    const auto has = [&](Field field) {
      return std::ranges::any_of(columns_, [&](const Column& column) { return column.name.field == field; });
    };
    if (has(Field::kInput) && has(Field::kOutput)) {
      if (repeated != nullptr) {
        return refuse("Another column means the same as ", in_quotes(cells_[repeated->index]), ". Remove one of them.");
      }
      separator_ = separator;
      header_.assign(cells_.begin(), cells_.end());
      return line.size();
    }
    if (has(Field::kInput) || has(Field::kOutput)) {
      nearest_header_ = line;
      missing_ = has(Field::kInput) ? "output" : "prompt";
    }
  }
  ++lines_above_;
  return line.size();
}

Result<> CsvRecords::add_row(TraceBuilder& builder) {
  const auto is_empty = [](std::string_view cell) { return cell.empty(); };
  // Files joined end to end repeat the header.
  const Column& first = columns_.front();
  const auto repeats_header = [&] {
    return first.index < cells_.size() && cells_[first.index] == header_[first.index];
  };
  if (std::ranges::all_of(cells_, is_empty) || repeats_header()) return {};
  // A Markdown row starts with a bar.
  const std::string_view label = cells_[separator_ == '|' && cells_[0].empty() ? 1 : 0];
  if (is_total_label(label)) {
    return refuse("It starts with ", in_quotes(label), ", so it is no request. Remove that row.");
  }
  // A row of another width may have its values under the wrong names.
  if (row_width_ == 0) row_width_ = cells_.size();
  const auto extra = std::span(cells_).subspan(std::min(header_.size(), cells_.size()));
  if (cells_.size() != header_.size() && (cells_.size() != row_width_ || !std::ranges::all_of(extra, is_empty))) {
    return refuse("It has ", plural(count_of(cells_), "value"), " for ", plural(count_of(header_), "column"),
                  extra.empty() ? ". Correct the row or remove it."
                                : ". Save the file without thousands separators, and with quotes around text.");
  }
  Record record{.commas_group = separator_ == ','};
  for (const Column& column : columns_) {
    const std::string_view text = column.index < cells_.size() ? cells_[column.index] : std::string_view();
    record[column.name.field] = {true, column.name, header_[column.index], text};
  }
  return builder.add(record);
}

Result<> CsvRecords::check_header(bool at_end) const {
  constexpr int kMostLinesAbove = 50;
  if (separator_ != 0 || lines_above_ <= (at_end ? 0 : kMostLinesAbove)) return {};
  return refuse("The trace has no ", missing_.empty() ? "columns for prompt and output" : cat("column for ", missing_),
                " tokens: its header is ", in_quotes(nearest_header_), ". It needs both. ", kNamesHelp);
}

}  // namespace kvcalc::traffic
