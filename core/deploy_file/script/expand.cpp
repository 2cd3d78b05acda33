#include "deploy_file/script/expand.hpp"

#include <algorithm>
#include <cctype>
#include <utility>

#include "deploy_file/script/conditions.hpp"
#include "deploy_file/script/tokens.hpp"

namespace kvcalc::deploy_file {
namespace {

enum class Mode { kWords, kValue, kText, kLiteralWords };

// One word as written becomes any number of words.
class Expansion {
 public:
  Expansion(Expander& expander, Mode mode) : expander_(expander), mode_(mode) {}

  WordList run(const Traced& raw) && {
    read(raw, mode_ == Mode::kText);
    end_word();
    return std::move(words_);
  }

 private:
  void read(const Traced& raw, bool quoted) {
    const Reading::Level level(expander_.reading);
    for (std::size_t at = 0; at < raw.size() && level && expander_.reading.spend(1);) {
      const std::string_view rest = raw.from(at);
      const bool is_live = (raw.origins[at].marks & kUnknown) == 0;
      const bool takes_quotes = is_live && mode_ != Mode::kText;
      if (is_live && rest[0] == '$' && mode_ != Mode::kLiteralWords) {
        at = variable(raw, at, quoted);
      } else if (takes_quotes && rest[0] == '"') {
        quoted = !quoted;
        has_quotes_ = true;
        ++at;
      } else if (takes_quotes && rest[0] == '\'' && !quoted) {
        const std::size_t length = std::min(rest.find('\'', 1), rest.size());
        word_.add(raw.part(at + 1, length - 1));
        has_quotes_ = true;
        at += length + 1;
      } else if (takes_quotes && is_escape(rest, quoted)) {
        if (rest[1] != '\n') word_.add(raw, at + 1);
        at += 2;
      } else {
        add(raw.part(at++, 1), quoted);
      }
    }
  }

  // Before a letter a backslash is taken to be part of a Windows path.
  static bool is_escape(std::string_view rest, bool quoted) {
    if (rest[0] != '\\' || rest.size() < 2) return false;
    return quoted ? std::string_view("\"\\$`\n").contains(rest[1]) : !is_name_character(rest[1]) && rest[1] != '.';
  }

  std::size_t variable(const Traced& raw, std::size_t at, bool quoted) {
    const std::string_view rest = raw.from(at + 1);
    if (rest.starts_with('$') && mode_ == Mode::kText) {
      word_.add(raw, at + 1);
      return at + 2;
    }
    if (rest.starts_with('(') || rest.starts_with('{')) {
      const std::size_t end = std::min(end_of_group(raw.text, at), raw.size());
      const Traced inner = raw.part(at + 2, std::max(end, at + 3) - at - 3);
      rest[0] == '{' ? parameter(inner, quoted) : substitute(inner, quoted);
      return end;
    }
    const bool is_special = !rest.empty() && std::string_view("@*#?!$0123456789").contains(rest[0]);
    const std::size_t length = is_special ? 1 : leading_name(rest).size();
    length > 0 ? parameter(raw.part(at + 1, length), quoted) : add(raw.part(at, 1), true);
    return at + 1 + length;
  }

  void substitute(const Traced& script, bool quoted) {
    std::optional<Traced> output;
    if (script.text.starts_with('(')) {
      const Traced sum = Expander{expander_.reading, expander_.scope}.value(script);
      if (const auto number = calculate(sum, expander_.scope)) output = Traced::made_up(digits(*number));
    } else if (mode_ != Mode::kText) {
      output = output_of(expander_.reading, script, expander_.scope);
    }
    const std::string_view program = std::string_view(script.text).substr(0, script.text.find_first_of(" \t\n()"));
    output ? add(*output, quoted) : add(unknown_variable(cat("(", program, ")")), true);
  }

  // What stands between ${ and }.
  void parameter(const Traced& inner, bool quoted) {
    const bool counts = inner.size() > 1 && inner.text[0] == '#';
    std::string_view rest = inner.from(counts ? 1 : 0);
    // A macro's name may have dashes in it.
    const std::size_t length = expander_.scope.find(rest) ? rest.size() : leading_name(rest).size();
    const std::string_view name = rest.substr(0, std::max<std::size_t>(length, 1));
    rest.remove_prefix(name.size());
    const bool is_list = rest.starts_with("[@]") || rest.starts_with("[*]");
    const bool keeps_words = rest.starts_with("[@]") || name == "@";
    if (is_list) rest.remove_prefix(3);
    const WordList* values = expander_.scope.find(name == "*" ? "@" : name);
    const bool has_colon = rest.starts_with(':');
    const Traced whole = values == nullptr ? Traced() : joined(*values);
    const bool is_set = values != nullptr && (!has_colon || !whole.empty());
    const std::string_view operation = rest.substr(has_colon ? 1 : 0);
    const char sign = rest.empty() ? '?' : operation.empty() ? ':' : operation[0];
    const Traced operand = inner.part(operation.substr(operation.empty() ? 0 : 1));
    if (!expander_.reading.spend(whole.size())) return;

    if (counts && is_list && !whole.has(kDoubtful | kUnknown)) {
      add(Traced::made_up(digits(values == nullptr ? 0 : count_of(*values))), true);
    } else if (counts || !std::string_view("-=+?").contains(sign)) {
      add(counts || values == nullptr ? unknown_variable(name) : trimmed(whole, rest), quoted);
    } else if (sign == '+') {
      if (is_set) read(whole.has(kDoubtful | kUnknown) ? operand.marked(kDoubtful) : operand, quoted);
    } else if (!is_set && sign != '?') {
      if (sign == '=') expander_.scope.set(name, expander_.value(operand).marked(kDefault));
      read(operand.marked(kDefault), quoted);
    } else if (values == nullptr) {
      if (!expander_.unset_is_empty || !expander_.scope.unseen.empty()) add(unknown_variable(name), true);
    } else if (keeps_words && mode_ == Mode::kWords && word_.empty() && (quoted || values->size() > 1)) {
      words_.insert(words_.end(), values->begin(), values->end());
      is_list_ = true;
    } else {
      add(whole, quoted);
    }
  }

  // ${NAME,,}, ${NAME%suffix} and ${NAME#prefix}, with no pattern in them. Any other is unknown.
  static Traced trimmed(Traced value, std::string_view operation) {
    const std::string_view affix = operation.substr(std::min(operation.find_first_not_of("#%"), operation.size()));
    if (operation == ",,") {
      value.text = lowercase(value.text);
    } else if (affix.size() == operation.size() || affix.find_first_of("*?[$") != std::string_view::npos) {
      return unknown_variable("{…}");
    } else if (operation[0] == '%' && value.text.ends_with(affix)) {
      return value.part(0, value.size() - affix.size());
    } else if (operation[0] == '#' && value.text.starts_with(affix)) {
      return value.part(affix.size());
    }
    return value;
  }

  void add(const Traced& text, bool quoted) {
    for (std::size_t at = 0; at < text.size(); ++at) {
      const bool splits = !quoted && mode_ == Mode::kWords && std::isspace(static_cast<unsigned char>(text.text[at]));
      splits ? end_word() : void(word_.add(text, at));
    }
  }

  void end_word() {
    if (!word_.empty() || (has_quotes_ && !is_list_)) words_.push_back(word_of(std::exchange(word_, {})));
    has_quotes_ = false;
  }

  Expander& expander_;
  Mode mode_;
  WordList words_;
  Traced word_;
  bool has_quotes_ = false;
  bool is_list_ = false;
};

WordList placed(WordList words, const Word& raw) {
  const bool is_list = raw.text.contains("[@]") || raw.text.contains("$@");
  if (words.size() == 1 && !is_list) {
    words.front().place = raw.place;
    words.front().notation = raw.notation;
  }
  return words;
}

}  // namespace

WordList Expander::words(const Word& raw) { return placed(Expansion(*this, Mode::kWords).run(raw), raw); }

Traced Expander::value(const Traced& raw) { return joined(Expansion(*this, Mode::kValue).run(raw)); }

Traced Expander::text(const Traced& raw) { return joined(Expansion(*this, Mode::kText).run(raw)); }

WordList split_words(Reading& reading, const Traced& line, Notation notation, Scope* scope) {
  Scope none;
  Expander expander{reading, scope == nullptr ? none : *scope};
  WordList words;
  for (const Token& token : tokens_of(reading, line, notation)) {
    if (token.kind != Token::Kind::kWord) continue;
    const Mode mode = scope == nullptr ? Mode::kLiteralWords : Mode::kWords;
    for (Word& word : placed(Expansion(expander, mode).run(token.raw), token.raw)) words.push_back(std::move(word));
  }
  return words;
}

}  // namespace kvcalc::deploy_file
