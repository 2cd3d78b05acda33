// PowerShell: variables, arrays and commands. No condition is decided, so what a block changes is doubtful after it.
#include <algorithm>
#include <utility>

#include "deploy_file/script/expand.hpp"

namespace kvcalc::deploy_file {
namespace {

class PowerShell {
 public:
  PowerShell(Reading& reading, const Traced& text, Scope scope)
      : reading_(reading), text_(text), scope_(std::move(scope)) {}

  void run() {
    for (; at_ < text_.size() && !reading_.failure; ++at_) block();
  }

 private:
  [[nodiscard]] std::string_view rest() const { return text_.from(at_); }
  [[nodiscard]] bool is_at(std::string_view characters) const {
    return !rest().empty() && characters.contains(rest()[0]);
  }
  void skip_past(std::string_view end) {
    at_ += std::min(rest().find(end), rest().size() - std::min(end.size(), rest().size())) + end.size();
  }

  void skip(std::string_view blanks) {
    while (true) {
      if (is_at(blanks)) {
        ++at_;
      } else if (rest().starts_with("<#")) {
        skip_past("#>");
      } else if (is_at("`") && trim(rest().substr(1, rest().find('\n'))).empty()) {
        skip_past("\n");
      } else if (is_at("#")) {
        at_ += std::min(rest().find('\n'), rest().size());
      } else {
        return;
      }
    }
  }

  void block() {
    const Reading::Level level(reading_);
    for (skip(" \t\n;,)|"); level && !rest().empty() && !is_at("}") && reading_.spend(1); skip(" \t\n;,)|")) {
      if (is_at("{")) {
        if (!reading_.spend(scope_.bytes())) return;
        const Scope before = scope_;
        ++at_;
        block();
        ++at_;
        scope_.merge(before);
      } else if (is_at("[")) {
        skip_past("]");  // a parameter's type
      } else if (lowercase(leading_name(rest())) == "param") {
        skip_past("(");
        in_parameters_ = true;
      } else if (!assignment()) {
        command();
      }
    }
  }

  // $name, $env:NAME or ${name}. The engine reads those of the environment by their own case.
  std::string take_name() {
    const bool is_braced = text_.from(++at_).starts_with('{');
    at_ += is_braced ? 1 : 0;
    const bool is_environment = lowercase(rest().substr(0, 4)) == "env:";
    if (is_environment || rest().starts_with("script:")) skip_past(":");
    const std::string_view name = leading_name(rest());
    at_ += name.size() + (is_braced ? 1 : 0);
    return is_environment ? std::string(name) : lowercase(name);
  }

  bool assignment() {
    const std::size_t start = at_;
    if (!is_at("$")) return false;
    const std::string name = take_name();
    skip(" \t");
    const bool appends = rest().starts_with("+=");
    if (!appends && !is_at("=")) {
      in_parameters_ = in_parameters_ && is_at(",)\n");
      if (!in_parameters_) at_ = start;
      return in_parameters_;
    }
    skip_past("=");
    WordList words = appends && scope_.find(name) ? *scope_.find(name) : WordList();
    for (Word& word : value_of(items(in_parameters_ ? ",\n;)}" : "\n;)}"), name)) words.push_back(std::move(word));
    in_parameters_ = in_parameters_ && is_at(",");
    reading_.spend(joined(words).size());
    scope_.variables[name] = std::move(words);
    return true;
  }

  // Of the commands that give a value, only Join-Path is followed.
  WordList value_of(WordList words, std::string_view name) {
    if (words.empty() || words.front().notation == Notation::kFlowItem || !words.front().text.contains('-') ||
        words.front().text.starts_with('-') || words.front().place.empty()) {
      return words;
    }
    if (lowercase(words.front().text) == "join-path") return {word_of(Traced::made_up("./").add(words.back()))};
    run_command(words);
    return {word_of(unknown_variable(name))};
  }

  void command() {
    in_parameters_ = false;
    const std::size_t start = at_;
    const WordList words = items("\n;|{})");
    at_ += at_ == start ? 1 : 0;
    if (!words.empty() && !is_listed("if elseif while foreach function throw", lowercase(words[0].text)))
      run_command(words);
  }

  void run_command(const WordList& words) {
    if (lowercase(words.front().text) != "start-process") return read_command(reading_, words, scope_);
    // Start-Process joins its arguments into one line, and its own options start with a capital.
    WordList kept;
    std::string option = "-filepath";
    for (const Word& word : std::span(words).subspan(1)) {
      if (word.notation == Notation::kBare && word.size() > 1 && word.text[0] == '-' &&
          word.text[1] != lowercase(word.text)[1]) {
        option = lowercase(word.text);
      } else if (option == "-filepath" || !word.text.contains(" -")) {
        if (is_listed("-filepath -arg*", option)) kept.push_back(word);
      } else if (option.starts_with("-arg")) {
        for (Word& part : split_words(reading_, word, Notation::kBare)) kept.push_back(std::move(part));
      }
    }
    read_command(reading_, kept, scope_);
  }

  // Words and values up to one of `ends`. A comma at the end of a line goes on to the next.
  WordList items(std::string_view ends) {
    const Reading::Level level(reading_);
    WordList words;
    const std::string_view blanks = ends.contains('\n') ? " \t" : " \t\n";
    for (skip(blanks); level && !rest().empty() && !is_at(ends) && reading_.spend(1); skip(blanks)) {
      WordList more;
      if (is_at(",+&")) {
        ++at_;
        skip(" \t\n");
      } else if (is_at("(") || rest().starts_with("@(")) {
        skip_past("(");
        more = value_of(items(")"), "(…)");
        ++at_;
      } else {
        more = item();
      }
      words.insert(words.end(), more.begin(), more.end());
    }
    return words;
  }

  // --tensor-split 3,1
  [[nodiscard]] bool is_within_numbers(const Traced& before) const {
    constexpr std::string_view kNumerals = "0123456789.,";
    return !before.empty() && before.text.find_first_not_of(kNumerals) == std::string::npos && is_at(",") &&
           text_.from(at_ + 1).find_first_of("0123456789") == 0;
  }

  WordList item() {
    const std::size_t start = at_;
    if (is_at("$@")) {
      const std::string name = take_name();
      const WordList* value = scope_.find(name);
      if (value != nullptr && value->size() != 1 && reading_.spend(joined(*value).size())) return *value;
      at_ = start;
    }
    Traced text;
    char quote = 0;
    while (!rest().empty() && (at_ == start || quote != 0 || !is_at(" \t\n,;|(){}") || is_within_numbers(text)) &&
           reading_.spend(1)) {
      if (quote == 0 ? is_at("'\"") : rest()[0] == quote) {
        quote = quote == 0 ? rest()[0] : '\0';
        ++at_;
      } else if (quote != '\'' && (is_at("$") || (at_ == start && is_at("@")))) {
        const std::string name = take_name();
        const WordList* value = scope_.find(name);
        text.add(value == nullptr ? unknown_variable(name) : joined(*value));
        reading_.spend(text.size());
      } else {
        at_ += quote != '\'' && is_at("`") && rest().size() > 1 ? 1 : 0;
        text.add(text_, at_++);
      }
    }
    const bool is_listed_item = text_.from(start).find_first_of("'\"") == 0 || is_at(",");
    const bool is_literal = text_.text[start] != '$';
    const Span place = is_literal ? text_.part(start, at_ - start).span() : Span();
    return {{std::move(text), place, is_listed_item ? Notation::kFlowItem : Notation::kBare}};
  }

  Reading& reading_;
  const Traced& text_;
  Scope scope_;
  std::size_t at_ = 0;
  bool in_parameters_ = false;
};

}  // namespace

void read_powershell(Reading& reading, const Traced& text, Scope scope) {
  PowerShell(reading, text, std::move(scope)).run();
}

}  // namespace kvcalc::deploy_file
