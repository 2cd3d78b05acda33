// The results of `llama-bench`, as its Markdown table, CSV, JSON or JSON lines.
#include <algorithm>
#include <string>
#include <vector>

#include "speed/benchmarks.hpp"

namespace kvcalc::speed {
namespace {

constexpr std::string_view kRateKey = "\"avg_ts\"";

struct Test {
  double prompt = 0;
  double generated = 0;
  double depth = 0;
  double tokens_per_second = 0;
  std::string set_up;  // the columns that tell one model or configuration from another
};

double number_after(std::string_view text, std::string_view name) {
  const std::size_t at = text.find(name);
  return at == std::string_view::npos ? 0 : leading_number(text.substr(at + name.size()));
}

// "pp512", "tg 128", "pp512 @ d4096", "pp512+tg128".
bool names_test(std::string_view cell) {
  return (cell.starts_with("pp") || cell.starts_with("tg")) && leading_number(cell.substr(2)) > 0;
}

// A table that was pasted into one line has its header before the first row's cells.
std::string set_up_in(std::string_view cells) {
  std::string set_up;
  while (!cells.empty()) {
    const std::string_view cell = trim(take_until(cells, '|'));
    if (cell.starts_with("--")) set_up.clear();  // the rule under the header
    if (cell.empty() || cell.starts_with("--")) continue;
    append_item(set_up, cell);
  }
  return set_up;
}

std::vector<Test> table_tests(std::string_view text) {
  std::vector<Test> tests;
  while (!text.empty()) {
    std::string_view line = take_until(text, '\n');
    for (std::string_view rest = line; !rest.empty();) {
      const std::string_view before = line.substr(0, line.size() - rest.size());
      const std::string_view cell = trim(take_until(rest, '|'));
      if (!names_test(cell)) continue;
      tests.push_back({number_after(cell, "pp"), number_after(cell, "tg"), number_after(cell, "@ d"),
                       leading_number(take_until(rest, '|')), set_up_in(before)});
      line = rest;
    }
  }
  return tests;
}

std::vector<Test> json_tests(std::string_view text) {
  std::vector<Test> tests;
  while (!text.empty()) {
    const std::string_view object = take_until(text, '}');
    if (!object.contains(kRateKey)) continue;
    tests.push_back({number_after(object, "\"n_prompt\""), number_after(object, "\"n_gen\""),
                     number_after(object, "\"n_depth\""), number_after(object, kRateKey),
                     decimal(number_after(object, "\"model_size\""), 0)});
  }
  return tests;
}

// Names of devices hold commas, inside their quotes.
std::vector<std::string> cells_of(std::string_view line, char separator) {
  std::vector<std::string> cells(1);
  bool quoted = false;
  for (const char letter : line) {
    if (letter == '"') {
      quoted = !quoted;
    } else if (letter == separator && !quoted) {
      cells.emplace_back();
    } else if (letter > ' ' && letter <= '~') {  // spaces of any kind may group digits
      cells.back() += letter;
    }
  }
  return cells;
}

std::string_view take_line(std::string_view& text) {
  const std::string_view line = text.substr(0, text.find_first_of("\r\n"));
  text.remove_prefix(std::min(line.size() + 1, text.size()));
  return line;
}

// A spreadsheet may have saved it with semicolons or tabs.
std::vector<Test> csv_tests(std::string_view text) {
  std::string_view header;
  while (!text.empty() && !header.contains("avg_ts")) header = take_line(text);
  const std::size_t separator_at = header.find_first_of(",;\t");
  if (separator_at == std::string_view::npos) return {};
  const std::vector<std::string> names = cells_of(header, header[separator_at]);
  std::vector<Test> tests;
  while (!text.empty()) {
    const std::vector<std::string> cells = cells_of(take_line(text), header[separator_at]);
    if (cells.size() != names.size() || cells == names || cells == std::vector<std::string>(cells.size())) continue;
    const auto number = [&](std::string_view name) {
      const auto column = static_cast<std::size_t>(std::ranges::find(names, name) - names.begin());
      return column < cells.size() ? leading_number(cells[column]) : 0;
    };
    tests.push_back(
        {number("n_prompt"), number("n_gen"), number("n_depth"), number("avg_ts"), decimal(number("model_size"), 0)});
  }
  return tests;
}

// Of the tests of one kind, the shallowest and then the longest. Null if there is none.
Result<const Test*> choose(const std::vector<Test>& tests, double Test::* tokens) {
  const Test* chosen = nullptr;
  for (const Test& test : tests) {
    if (test.*tokens == 0) continue;
    const bool same_test = chosen != nullptr && test.depth == chosen->depth && test.*tokens == chosen->*tokens;
    if (same_test || test.set_up != tests.front().set_up) {
      return refuse("This llama-bench result compares several models or set-ups. Give the rows of one.");
    }
    if (chosen == nullptr || test.depth < chosen->depth ||
        (test.depth == chosen->depth && test.*tokens > chosen->*tokens)) {
      chosen = &test;
    }
  }
  return chosen;
}

}  // namespace

bool is_llama_bench(std::string_view text) {
  return (text.contains("avg_ts") && text.contains("n_gen")) || (text.contains('|') && !table_tests(text).empty());
}

Result<MeasuredRun> read_llama_bench(std::string_view text) {
  std::vector<Test> tests = text.contains(kRateKey) && text.contains('{') ? json_tests(text)
                            : text.contains("avg_ts")                     ? csv_tests(text)
                                                                          : table_tests(text);
  if (std::ranges::any_of(
          tests, [](const Test& test) { return test.tokens_per_second == 0 || test.prompt + test.generated == 0; })) {
    return refuse("A row of this llama-bench result has no readable t/s or length. Give it as llama-bench printed it.");
  }
  // A test of both at once gives one rate, which cannot be told apart.
  std::erase_if(tests, [](const Test& test) { return test.prompt > 0 && test.generated > 0; });
  if (tests.empty()) return refuse("This llama-bench result has no pp or tg row with its t/s. Give the whole table.");
  const Test* prompt = KVCALC_TRY(choose(tests, &Test::prompt));
  const Test* decode = KVCALC_TRY(choose(tests, &Test::generated));
  MeasuredRun run{.prompt = 1, .output = 1};
  if (prompt != nullptr) {
    run.prompt = prompt->depth + prompt->prompt;
    run.cached = prompt->depth;
    run.first_token = prompt->prompt / prompt->tokens_per_second;
  }
  if (decode != nullptr) {
    run.output = decode->generated;
    run.depth = decode->depth;
    run.next_token = 1 / decode->tokens_per_second;
  }
  return run;
}

}  // namespace kvcalc::speed
