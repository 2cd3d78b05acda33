#include "traffic/json_records.hpp"

#include <algorithm>
#include <optional>
#include <vector>

#include "traffic/json_scanner.hpp"

namespace kvcalc::traffic {
namespace {

constexpr std::size_t kMostWrappers = 8;
constexpr std::size_t kLargestWithParts = 1'000'000;  // bytes

bool has_counts(const Record& record) { return record[Field::kInput].present && record[Field::kOutput].present; }

// 0 if the text only ran out and more may come.
Result<std::size_t> stopped(const JsonScanner& scanner, std::string_view text, bool at_end) {
  if (scanner.at_end() && !at_end) return 0;
  if (scanner.at_end()) return refuse("The file ends in the middle of this record. Remove it, or copy the file again.");
  return refuse("It is not a whole JSON object; reading stopped at ", in_quotes(text.substr(scanner.position(), 1)),
                ". Correct the record or remove it.");
}

struct Wrapper {
  std::size_t length = 0;  // up to and with the list's bracket
  std::size_t objects = 0;
};

// Looks in the object that starts the text for a list whose first item is a request. The rest need not have come yet.
std::optional<Wrapper> find_wrapper(std::string_view text) {
  JsonScanner scanner(text);
  scanner.skip_letter();
  std::string_view ignored;
  for (std::size_t objects = 1; objects > 0;) {
    if (const char letter = scanner.next(); letter == ',' || letter == '}') {
      objects -= letter == '}' ? 1 : 0;
      scanner.skip_letter();
      continue;
    }
    if (!scanner.key(ignored)) break;
    if (scanner.next() == '{' && objects < kMostWrappers) {
      ++objects;
      scanner.skip_letter();
      continue;
    }
    if (scanner.next() == '[') {
      JsonScanner first(text.substr(scanner.position() + 1));
      if (first.next() == '{' && first.record_object() && has_counts(first.record())) {
        return Wrapper{scanner.position() + 1, objects};
      }
    }
    if (!scanner.value(ignored)) break;
  }
  return std::nullopt;
}

// {"input_lens": [5, 6], "output_lens": [1, 2]}. A value that is no list describes the whole run, not a request.
Result<> add_parallel_lists(const Record& lists, TraceBuilder& builder) {
  struct Column {
    const Cell* cell;
    JsonScanner items;
  };
  std::vector<Column> columns;
  Record record;
  record[Field::kBlockSize] = lists[Field::kBlockSize];
  for (const Cell& cell : lists.cells) {
    if (cell.text.starts_with('[')) columns.push_back({&cell, JsonScanner(cell.text.substr(1))});
  }
  const auto has_ended = [](Column& column) { return column.items.next() == ']'; };
  for (Count item = 1; !std::ranges::all_of(columns, has_ended); item += 1) {
    for (Column& column : columns) {
      Cell& cell = record[column.cell->name.field] = *column.cell;
      if (!column.items.value(cell.text)) {
        return refuse(in_quotes(cell.typed_name), " has only ", plural(item - 1, "item"),
                      ", and another list has more. Each needs one for each request.");
      }
      if (column.items.next() == ',') column.items.skip_letter();
    }
    if (const Result<> added = builder.add(record); !added) {
      return refuse("In item ", item, " of its lists: ", added.error().message);
    }
  }
  return {};
}

}  // namespace

Result<std::size_t> JsonRecords::take(std::string_view text, bool at_end, TraceBuilder& builder) {
  if (text[0] == ',') return 1;
  if (!in_list_ && open_wrappers_ > 0) return take_wrapper_end(text, at_end);
  if (text[0] == (in_list_ ? ']' : '[')) {
    in_list_ = !in_list_;
    return 1;
  }
  if (text[0] != '{') return stopped(JsonScanner(text), text, at_end);
  JsonScanner scanner(text);
  const bool is_whole = scanner.record_object();
  const std::size_t length = scanner.position();
  // The file's first object tells its form. Pages of an export may follow one another, each in its wrapper.
  if (!in_list_ && (builder.empty() || is_wrapped_)) {
    // A request may list its own parts, with counts for each; it is no wrapper if more like it follow.
    const bool may_be_request = !is_wrapped_ && length < kLargestWithParts;
    const bool more_follow = is_whole && scanner.next() != '\0';
    if (may_be_request && scanner.at_end() && !at_end) return 0;
    const bool is_request = may_be_request && more_follow && has_counts(scanner.record());
    if (const auto wrapper = is_request ? std::nullopt : find_wrapper(text)) {
      in_list_ = is_wrapped_ = true;
      open_wrappers_ = wrapper->objects;
      return wrapper->length;
    }
  }
  if (!is_whole) return stopped(scanner, text, at_end);
  if (const Cell* cell = scanner.contradicted()) {
    return refuse_cell(*cell, "The record gives another value for it too. Keep one of them.");
  }
  const Record& record = scanner.record();
  if (record[Field::kInput].text.starts_with('[') && record[Field::kOutput].text.starts_with('[')) {
    KVCALC_TRY(add_parallel_lists(record, builder));
  } else if (!is_wrapped_ || in_list_ || has_counts(record)) {  // else it is an empty page
    KVCALC_TRY(builder.add(record));
  }
  return length;
}

// What follows the list in its wrapper, such as "total": 3, a member at a time.
Result<std::size_t> JsonRecords::take_wrapper_end(std::string_view text, bool at_end) {
  if (text[0] == '}') {
    --open_wrappers_;
    return 1;
  }
  JsonScanner scanner(text);
  std::string_view name;
  std::string_view value;
  if (!scanner.key(name) || !scanner.value(value) || scanner.at_end()) return stopped(scanner, text, at_end);
  if (find_wrapper(cat("{", text.substr(0, scanner.position())))) {
    return refuse(in_quotes(name), " is a second list of requests. Keep one of them, or join them.");
  }
  return scanner.position();
}

}  // namespace kvcalc::traffic
