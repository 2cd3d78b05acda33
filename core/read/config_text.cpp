#include "read/config_text.hpp"

#include <algorithm>
#include <array>

namespace kvcalc {
namespace {

constexpr auto kNone = std::string_view::npos;

struct Spelling {
  std::string_view typed;
  char meant;
};

// What editors, web pages and input methods put in place of JSON's punctuation, and what Python does.
constexpr auto kSpellings = std::to_array<Spelling>({
    {"\r\n", '\n'},  {"\r", '\n'},    {"\t", ' '},     {"\u00a0", ' '}, {"\u2002", ' '}, {"\u2003", ' '},
    {"\u2009", ' '}, {"\u200b", ' '}, {"\u202f", ' '}, {"\u3000", ' '}, {"\ufeff", ' '}, {"“", '"'},
    {"”", '"'},      {"„", '"'},      {"‘", '\''},     {"’", '\''},     {"：", ':'},     {"，", ','},
    {"=", ':'},      {"(", '['},      {")", ']'},      {"//", '#'},     {"```", '#'},
});

bool is_word_letter(char letter) {
  const int lower = letter | 0x20;
  return (lower >= 'a' && lower <= 'z') || (letter >= '0' && letter <= '9') ||
         std::string_view("_.+-").contains(letter);
}

bool has_member(std::string_view text) { return text.contains("\":") || text.contains("':") || text.contains("”:"); }

// Rewrites one object as strict JSON, line for line, so that the parser's errors name the user's own lines.
// What it does not recognise it copies, for the parser to refuse.
class Rewriter {
 public:
  explicit Rewriter(std::string_view text) : rest_(text) {}

  // Stops after the bracket that closes the outermost object.
  void run(int depth) {
    while (!rest_.empty()) {
      const Spelling next = peek();
      const char letter = next.meant;
      if (is_word_letter(letter)) {
        word();
      } else if (letter == '#') {
        rest_.remove_prefix(std::min(rest_.find_first_of("\r\n"), rest_.size()));
      } else if (rest_.starts_with("/*")) {
        skip(std::min(rest_.find("*/"), rest_.size() - 2) + 2);
      } else {
        rest_.remove_prefix(next.typed.size());
        if (letter == '"' || letter == '\'') {
          string(next);
        } else {
          depth += punctuation(letter);
          if (depth == 0) return;
        }
      }
    }
  }

  void skip(std::size_t size) {
    json.append(static_cast<std::size_t>(std::ranges::count(rest_.substr(0, size), '\n')), '\n');
    rest_.remove_prefix(size);
  }

  [[nodiscard]] std::string_view rest() const { return rest_; }
  [[nodiscard]] char last() const { return last_; }

  std::string json;
  std::string_view unclear_number;  // 32.000, which is 32,000 in much of the world

 private:
  [[nodiscard]] Spelling peek() const {
    if (rest_[0] != ' ' && !is_word_letter(rest_[0])) {
      for (const Spelling& spelling : kSpellings) {
        if (rest_[0] == spelling.typed[0] && rest_.starts_with(spelling.typed)) return spelling;
      }
    }
    return {rest_.substr(0, 1), rest_[0]};
  }

  std::string_view take_word() {
    const std::string_view word(rest_.begin(), std::ranges::find_if_not(rest_, is_word_letter));
    rest_.remove_prefix(word.size());
    return word;
  }

  // A new line stands for a forgotten comma.
  void begin_value() {
    if (new_line_ && (last_ == '"' || last_ == '}' || last_ == ']')) json += ',';
    new_line_ = false;
    last_ = '"';
  }

  // Returns the change of depth.
  int punctuation(char letter) {
    const bool opens = letter == '{' || letter == '[';
    const bool closes = letter == '}' || letter == ']';
    if (opens) begin_value();
    if (closes && last_ == ',') json[json.rfind(',')] = ' ';
    json += letter;
    if (letter != ' ') new_line_ = letter == '\n';
    if (letter != ' ' && letter != '\n') last_ = letter;
    return static_cast<int>(opens) - static_cast<int>(closes);
  }

  void string(Spelling opening) {
    begin_value();
    bare_key_ = false;
    std::string text;
    while (!rest_.empty() && rest_[0] != '\n') {
      if (const std::string_view letters = take_word(); !letters.empty()) {
        text += letters;
        continue;
      }
      // Curly quotes close only a string that one opened.
      const Spelling next = opening.typed.size() > 1 ? peek() : Spelling{rest_.substr(0, 1), rest_[0]};
      const std::string_view taken = rest_.substr(0, next.meant == '\\' ? 2 : next.typed.size());
      rest_.remove_prefix(taken.size());
      if (next.meant == opening.meant) return quote(trim(text));
      text += taken == "\"" ? "\\\"" : taken == "\\'" ? "'" : taken;
    }
    json += cat("\"", text);
  }

  void word() {
    begin_value();
    const std::string_view typed = take_word();
    const std::size_t after = rest_.find_first_not_of(' ');
    const std::string lower = lowercase(typed);
    if (after != kNone && (rest_[after] == ':' || rest_[after] == '=')) {
      bare_key_ = true;
      quote(typed);
    } else if (typed[0] >= '0' && typed[0] <= '9') {
      if (typed.ends_with(".000") && typed.size() <= 7 && typed[0] != '0') unclear_number = typed;
      for (const char digit : typed) json.append(digit == '_' ? 0 : 1, digit);
    } else if (has_word("null none nan inf -inf infinity -infinity", lower)) {
      json += "null";
    } else if (typed[0] > '9' && !has_word("true false", lower) && (bare_key_ || typed.starts_with("torch."))) {
      quote(typed);  // after a key in quotes, a bare word is more likely a slip than text
    } else {
      json += lower;
    }
  }

  void quote(std::string_view text) { json.append(1, '"').append(text).append(1, '"'); }

  std::string_view rest_;
  char last_ = '{';  // the last token: its punctuation, or a quote for any plain value
  bool new_line_ = false;
  bool bare_key_ = false;
};

// Why text is no config at all, or nothing.
std::string_view other_content(std::string_view text) {
  if (text.starts_with("\ufeff")) text.remove_prefix(3);
  text = trim(text);
  if (text.empty()) return "The config is empty.";
  if (text.substr(0, 4096).contains('\0')) return "This is binary data, not text.";
  if (text.starts_with("{\\rtf")) return "This is rich text (RTF), not plain text.";
  if (text.starts_with('<')) return "This is a web page (HTML), not the raw file.";
  if (text.starts_with("version https://git-lfs")) return "This is a Git LFS pointer, not the file (run git lfs pull).";
  if (text.starts_with("\"{")) return "This is JSON inside a quoted string.";
  if (text.starts_with('[') && text.ends_with(']')) return "This is a list, and a config is one JSON object.";
  return "";
}

}  // namespace

Result<Json> parse_config_text(std::string_view text) {
  if (const std::string_view cause = other_content(text); !cause.empty()) return refuse(cause, " ", kGiveConfig);
  if (text.size() > kLargestConfig) return refuse("This is over 16 MB, which no config is. ", kGiveConfig);

  // What comes before the brace is a fence, a class name or a log's prefix, unless it holds keys itself.
  const std::size_t brace = text.find('{');
  const bool braced = brace != kNone && !has_member(text.substr(0, brace));
  if (!braced && (text.find_first_of(":=") == kNone || text.starts_with("http"))) {
    return refuse(in_quotes(trim(text)), " is not JSON. ", kGiveConfig);
  }
  Rewriter rewriter(text);
  if (braced) {
    rewriter.skip(brace);
    rewriter.run(0);
  } else {
    rewriter.json = "{";
    rewriter.run(1);
    rewriter.json += '}';
  }
  if (!rewriter.unclear_number.empty()) {
    return refuse(rewriter.unclear_number, " could have a decimal point or a thousands separator. Write it without.");
  }
  Result<Json> config = Json::parse(rewriter.json);

  // A part of a config would be filled up with its family's defaults, and so give wrong numbers.
  if (!braced && (rewriter.last() == ',' || (!config && rewriter.last() == '}'))) {
    return refuse("This is only a part of a config. Copy it whole, from the first brace { to the last }.");
  }
  const std::string_view rest = rewriter.rest();
  if (config && (rest.find_first_of("{}") != kNone || has_member(rest))) {
    return refuse("The config closes at line ", Count(std::ranges::count(rewriter.json, '\n') + 1),
                  ", but more JSON follows. Give one config at a time, and check its braces.");
  }
  return config;
}

}  // namespace kvcalc
