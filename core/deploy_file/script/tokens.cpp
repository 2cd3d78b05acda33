#include "deploy_file/script/tokens.hpp"

#include <algorithm>
#include <array>
#include <utility>

namespace kvcalc::deploy_file {
namespace {

using enum Token::Kind;

constexpr std::size_t kNever = std::string_view::npos;
constexpr std::size_t kLongestPlaceholder = 60;

constexpr auto kOperators = std::to_array<std::pair<std::string_view, Token::Kind>>({
    {";;", kCaseEnd},
    {"&&", kAnd},
    {"||", kOr},
    {";", kEnd},
    {"&", kEnd},
    {"|", kPipe},
    {"(", kOpen},
    {")", kClose},
});

// Of the line that ends a here-document which starts at `body`.
Span closing_line(std::string_view text, std::size_t body, std::string_view delimiter) {
  while (body < text.size()) {
    const std::size_t end = std::min(text.find('\n', body), text.size());
    if (trim(text.substr(body, end - body)) == delimiter) return {body, end};
    body = end + 1;
  }
  return {text.size(), text.size()};
}

// After <<, as in <<-'END'.
std::string_view delimiter_at(std::string_view rest) {
  return leading_name(rest.substr(std::min(rest.find_first_not_of("<- '\"\\"), rest.size())));
}

class Lexer {
 public:
  Lexer(Reading& reading, const Traced& text, Notation notation)
      : reading_(reading), text_(text), notation_(notation) {}

  std::vector<Token> run() && {
    while (at_ < text_.size() && reading_.spend(1)) step();
    return std::move(tokens_);
  }

 private:
  [[nodiscard]] std::string_view rest() const { return text_.from(at_); }
  [[nodiscard]] std::size_t past(std::string_view characters, std::size_t from) const {
    return std::min(text_.text.find_first_not_of(characters, from), text_.size());
  }

  // Where the text goes on after a line continuation that starts here; 0 if none does.
  [[nodiscard]] std::size_t after_continuation(bool in_word) const {
    if (rest().find_first_of("\\`^") != 0) return 0;
    const std::size_t next = past(" \t", at_ + 1);
    if (next == text_.size() || text_.text[next] == '\n') return std::min(next + 1, text_.size());
    // A one-line field turns the line break after a backslash into a space.
    const bool is_folded = rest()[0] == '\\' && next > at_ + 1 && (!in_word || text_.text[next] == '-');
    return is_folded ? next : 0;
  }

  void step() {
    const std::string_view ahead = rest();
    const auto sign = std::ranges::find_if(kOperators, [&](const auto& row) { return ahead.starts_with(row.first); });
    if (const std::size_t next = std::max(after_continuation(false), past(" \t`", at_)); next > at_ && !opens_ticks()) {
      at_ = next;
    } else if (ahead[0] == '#') {
      at_ += std::min(ahead.find('\n'), ahead.size());
    } else if (ahead[0] == '\n') {
      end_line();
    } else if (ahead.starts_with("<<") && !ahead.starts_with("<<<")) {
      open_document();
    } else if (ahead[0] == '>' || (ahead.substr(1).starts_with('>') && ahead.find_first_of("12&") == 0)) {
      at_ = past(" \t", past(">&", at_ + 1));
      tokens_.push_back({kOutput, take_word()});
    } else if (sign != kOperators.end() && !ahead.starts_with("((")) {
      tokens_.push_back({sign->second, word_of(text_.part(at_, sign->first.size()))});
      at_ += sign->first.size();
    } else if (Word word = take_word(); word.text != "-") {
      tokens_.push_back({kWord, std::move(word)});
    }
  }

  // Backticks around a whole command are Markdown's; after a flag they run a command.
  [[nodiscard]] bool opens_ticks() const {
    const bool follows_word = !tokens_.empty() && tokens_.back().kind == kWord && tokens_.back().raw.text[0] == '-';
    return follows_word && rest()[0] == '`' && after_continuation(false) == 0 && closes_ticks() != kNever;
  }

  [[nodiscard]] std::size_t closes_ticks() const {
    const std::size_t close = text_.text.find_first_of("`\n", at_ + 1);
    return close != kNever && text_.text[close] == '`' ? close + 1 : kNever;
  }

  void open_document() {
    const std::string_view delimiter = delimiter_at(rest());
    const std::size_t name = past("<- ", at_);
    const bool is_quoted = text_.from(name).find_first_of("'\"\\") == 0;
    documents_.emplace_back(tokens_.size(), delimiter);
    tokens_.push_back({is_quoted ? kQuotedDocument : kHereDocument});
    at_ = std::min(text_.text.find_first_of(" \t\n;|>)", name), text_.size());
  }

  void end_line() {
    for (const auto& [token, delimiter] : std::exchange(documents_, {})) {
      const Span closing = closing_line(text_.text, at_ + 1, delimiter);
      tokens_[token].raw = word_of(text_.part(at_ + 1, closing.begin - std::min(at_ + 1, closing.begin)));
      at_ = closing.end;
    }
    at_ = past(" \t\n", at_);
    // No command starts with a dash: such a line goes on from the one above, whose backslash was lost.
    const std::string_view first = rest().substr(0, rest().find_first_of(" \n"));
    const bool is_case_pattern = first.contains(')') && !first.contains('(');
    if (!first.starts_with('-') || is_case_pattern) tokens_.push_back({kEnd});
  }

  // <your-model>
  [[nodiscard]] std::size_t placeholder_length() const {
    const std::string_view ahead = rest().substr(0, kLongestPlaceholder);
    const std::size_t end = ahead.find_first_of(">\n$(");
    const bool is_one = ahead[0] == '<' && end != kNever && ahead[end] == '>' && is_name_character(ahead[1]);
    return is_one ? end + 1 : 0;
  }

  Word take_word() {
    Traced raw;
    while (at_ < text_.size()) {
      const std::string_view ahead = rest();
      if (const std::size_t next = after_continuation(true); next > 0) {
        at_ = next;
        if (rest().starts_with('-') || text_.text[at_ - 1] != '\n') break;
        continue;
      }
      const bool is_arithmetic = raw.empty() && ahead.starts_with("((");
      const bool is_ticked = ahead[0] == '`' && closes_ticks() != kNever;
      if (ahead.substr(0, 1).find_first_of(" \t\n;&|()>`") == 0 && !is_arithmetic && !is_ticked) break;
      std::size_t end = at_ + (ahead[0] == '\\' ? 2 : 1);
      const bool is_group = ahead[0] == '\'' || ahead[0] == '"' || ahead.starts_with("$(") || ahead.starts_with("${");
      if (is_group || is_arithmetic) end = end_of_group(text_.text, at_);
      if (end == kNever) {
        reading_.fail(refuse_setting("command", "The command opens a quote or bracket at ",
                                     in_quotes(ahead.substr(0, ahead.find('\n'))),
                                     " and never closes it. Paste the whole command."));
        end = text_.size();
      }
      const std::size_t unknown = is_ticked ? closes_ticks() - at_ : placeholder_length();
      raw.add(unknown > 0 ? text_.part(at_, unknown).marked(kUnknown) : text_.part(at_, end - at_));
      at_ = unknown > 0 ? at_ + unknown : std::min(end, text_.size());
    }
    Word word = word_of(std::move(raw));
    word.notation = notation_;
    if (notation_ == Notation::kBare && word.text.find_first_of("'\"") != kNever) word.place = {};
    return word;
  }

  Reading& reading_;
  const Traced& text_;
  Notation notation_;
  std::size_t at_ = 0;
  std::vector<Token> tokens_;
  std::vector<std::pair<std::size_t, std::string_view>> documents_;  // whose bodies follow this line
};

}  // namespace

std::size_t end_of_group(std::string_view text, std::size_t at) {
  std::string closers;
  for (; at < text.size(); ++at) {
    const std::string_view rest = text.substr(at);
    const char within = closers.empty() ? ')' : closers.back();
    if (!closers.empty() && rest[0] == within) {
      closers.pop_back();
      if (closers.empty()) return at + 1;
    } else if (within == '\'') {
      continue;
    } else if (rest[0] == '\\') {
      ++at;
    } else if (rest.starts_with("$(") || rest.starts_with("${")) {
      closers += text[++at] == '(' ? ')' : '}';
    } else if (within != '"' && (rest[0] == '"' || rest[0] == '\'')) {
      closers += rest[0];
    } else if (within == ')' && rest[0] == '(') {
      closers += ')';
    } else if (within == ')' && rest.starts_with(" # ")) {
      at = std::min(text.find('\n', at), text.size());
    } else if (within == ')' && rest.starts_with("<<") && !closers.ends_with("))")) {
      const bool is_string = rest.starts_with("<<<");
      at = is_string ? at + 2 : closing_line(text, at, delimiter_at(rest)).end;
    }
  }
  return kNever;
}

std::vector<Token> tokens_of(Reading& reading, const Traced& text, Notation notation) {
  return Lexer(reading, text, notation).run();
}

}  // namespace kvcalc::deploy_file
