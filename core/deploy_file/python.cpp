// Python and notebook cells: strings, lists and the calls that take them. No condition is decided, so what an
// indented line changes is doubtful.
#include <algorithm>
#include <optional>
#include <utility>

#include "base/units.hpp"
#include "deploy_file/script/conditions.hpp"
#include "deploy_file/script/expand.hpp"

namespace kvcalc::deploy_file {
namespace {

// Constructors that take an engine's flags as keywords, and the engine of each.
constexpr std::string_view kConstructors = "LLM=vllm EngineArgs=vllm AsyncEngineArgs=vllm Engine=sglang";

constexpr std::size_t kLongestArithmetic = 100;

bool is_number(const WordList& words) { return words.size() == 1 && parse_number(words.front().text); }

class Python {
 public:
  Python(Reading& reading, const Traced& text, Scope scope)
      : reading_(reading), text_(text), scope_(std::move(scope)) {}

  void run() {
    while (at_ < text_.size() && reading_.spend(1)) {
      const std::size_t line = at_;
      skip(" \t");
      statement(at_ - line);
      while (!rest().empty() && !is_at("\n") && reading_.spend(1)) {
        term();
        skip(" \t");
      }
      ++at_;
    }
  }

 private:
  [[nodiscard]] std::string_view rest() const { return text_.from(at_); }
  [[nodiscard]] bool is_at(std::string_view characters) const {
    return !rest().empty() && characters.contains(rest()[0]);
  }

  void skip(std::string_view blanks) {
    while (is_at(blanks) || is_at("#") || rest().starts_with("\\\n")) {
      at_ += is_at("#") ? std::min(rest().find('\n'), rest().size()) : is_at("\\") ? 2 : 1;
    }
  }

  bool take(std::string_view sign) {
    skip(brackets_ > 0 ? " \t\n" : " \t");
    if (!rest().starts_with(sign)) return false;
    at_ += sign.size();
    return true;
  }

  void statement(std::size_t indent) {
    const std::size_t start = at_;
    if (is_at("\n")) return;
    while (!conditions_.empty() && indent <= conditions_.back()) conditions_.pop_back();
    const std::string name(leading_name(rest()));
    if (has_word("if elif else for while except", name)) conditions_.push_back(indent);
    if (take("!") || take("%env ")) return shell_line();
    at_ += name.size();
    const bool appends = take("+=") || take(".extend") || take(".append");
    const bool assigns = !name.empty() && (appends || (!take("==") && take("=")));
    if (!assigns) {
      at_ = start;
      return;
    }
    WordList words = appends && scope_.find(name) ? *scope_.find(name) : WordList();
    for (Word& word : expression()) words.push_back(std::move(word));
    if (!reading_.spend(joined(words).size())) return;
    Scope changed{.variables = {{name, std::move(words)}}};
    if (!conditions_.empty() && scope_.find(name)) changed.merge({.variables = {{name, *scope_.find(name)}}});
    scope_.variables[name] = *changed.find(name);
  }

  void shell_line() {
    const std::size_t start = at_;
    while (!rest().empty() && !is_at("\n")) at_ += rest().starts_with("\\\n") ? 2 : 1;
    read_script(reading_, formatted(text_.part(start, at_ - start)), scope_, Notation::kBare);
  }

  // With each {name} filled in.
  Traced formatted(const Traced& text) {
    Traced out;
    for (std::size_t at = 0; at < text.size() && reading_.spend(1); ++at) {
      const std::string_view ahead = text.from(at);
      const std::string_view name = leading_name(ahead.substr(1));
      if (ahead.starts_with("{{") || ahead.starts_with("}}")) {
        out.add(text, ++at);
      } else if (ahead[0] == '{' && !name.empty() && !out.text.ends_with('$') && ahead.contains('}')) {
        const WordList* value = ahead.find('}') == name.size() + 1 ? scope_.find(name) : nullptr;
        out.add(value == nullptr ? unknown_variable(name) : joined(*value));
        reading_.spend(out.size());
        at += ahead.find('}');
      } else {
        out.add(text, at);
      }
    }
    return out;
  }

  // A sum of whole numbers and of variables that hold them, such as 32 * 1024.
  std::optional<Word> arithmetic() {
    skip(" \t");
    const std::string_view ahead = rest().substr(0, kLongestArithmetic);
    const std::string_view written = trim(ahead.substr(0, ahead.find_first_of(",)]}:#\n")));
    if (written.find_first_of("+-*/", 1) == std::string_view::npos || written.size() == kLongestArithmetic)
      return std::nullopt;
    std::string sum(written);
    for (std::size_t at = 0; (at = sum.find('/', at)) != std::string::npos; ++at) {
      if (sum[at + 1] != '/') return std::nullopt;  // one alone gives a fraction
      sum.erase(at, 1);
    }
    const std::optional<Count> number = calculate(Traced::made_up(sum), scope_);
    if (!number) return std::nullopt;
    at_ += written.size();
    return Word{Traced::made_up(digits(*number)), text_.part(written).span(), Notation::kFlowItem};
  }

  // Lists are added as lists, and strings as strings. Any other operator gives what is not known.
  WordList expression() {
    const Reading::Level level(reading_);
    if (!level) return {};
    if (std::optional<Word> number = arithmetic()) return {*std::move(number)};
    WordList words = term();
    while (level) {
      const bool adds = take("+");
      if (!adds && (rest().empty() || is_at(",)]}:\n"))) break;
      const bool is_string = is_at("'\"") || rest().starts_with("f\"") || rest().starts_with("f'");
      const WordList more = term();
      if (!is_string && (!adds || (is_number(words) && is_number(more)))) {
        words = {word_of(unknown_variable("(…)"))};
      } else if (words.size() == 1 && more.size() == 1) {
        words = {word_of(words.front().add(more.front()))};
        reading_.spend(words.front().size());
      } else {
        words.insert(words.end(), more.begin(), more.end());
      }
    }
    return words;
  }

  WordList term() {
    take("*");
    const std::size_t start = at_;
    if (take("[") || take("(") || take("{")) return items(nullptr);
    while (is_name_character(rest().empty() ? ' ' : rest()[0]) || is_at(".")) ++at_;
    const Traced name = text_.part(start, at_ - start);
    Traced value = name;
    if (is_at("'\"")) {
      value = take_string(text_, at_);
      if (name.text.contains('f')) value = formatted(value);
    } else if (name.empty()) {
      ++at_;
      return {};
    } else if (is_at("(")) {
      return call(name.text);
    } else if (const WordList* known = scope_.find(name.text);
               known != nullptr && reading_.spend(joined(*known).size())) {
      if (known->size() != 1) return *known;
      value = known->front();
    } else if (name.text.find_first_not_of("0123456789._") != std::string::npos &&
               !has_word("True False None", name.text)) {
      value = unknown_variable(name.text);
    }
    return {{std::move(value), text_.part(start, at_ - start).span(), Notation::kFlowItem}};
  }

  // Up to the closing bracket. Keywords become flags.
  WordList items(WordList* keywords) {
    WordList words;
    for (++brackets_; !take(")") && !take("]") && !take("}") && !rest().empty() && reading_.spend(1);) {
      if (take(",") || take(":")) continue;
      const std::size_t start = at_;
      const std::string_view name = leading_name(rest());
      at_ += name.size();
      const bool is_keyword = !name.empty() && !take("==") && take("=");
      if (!is_keyword) at_ = start;
      const WordList value = expression();
      if (!is_keyword) {
        words.insert(words.end(), value.begin(), value.end());
      } else if (keywords != nullptr && joined(value).text != "None") {
        Traced flag = Traced::made_up("--").add(text_.part(name)).add("=").add(joined(value));
        const Span place = text_.part(trim(text_.from(start).substr(0, at_ - start))).span();
        keywords->push_back({std::move(flag), place, Notation::kKeyword});
      }
    }
    --brackets_;
    return words;
  }

  WordList call(std::string_view path) {
    const std::string_view function = path.substr(path.rfind('.') + 1);
    WordList keywords;
    ++at_;
    WordList words = items(&keywords);
    if (has_word("str int float split strip", function) && words.size() == 1) {
      words.front().place = {};
      return function == "split" ? split_words(reading_, words.front(), Notation::kBare) : words;
    }
    if (has_word("get getenv", function) && words.size() == 2) return {word_of(words.back().marked(kDefault))};
    for (std::string_view row : split(kConstructors, ' ')) {
      if (take_until(row, '=') != function) continue;
      words.insert(words.end(), keywords.begin(), keywords.end());
      read_flags(reading_, words, scope_, row);
      return {};
    }
    if (is_listed("Popen run call check_call system exec* launch_server* *_command*", function)) {
      Scope own = scope_;
      reading_.spend(own.bytes());
      words.size() == 1 ? read_script(reading_, words[0], own, Notation::kBare) : read_command(reading_, words, own);
    }
    return function == "join" ? WordList{word_of(joined(words))} : WordList{word_of(unknown_variable(function))};
  }

  Reading& reading_;
  const Traced& text_;
  Scope scope_;
  std::size_t at_ = 0;
  int brackets_ = 0;
  std::vector<std::size_t> conditions_;  // the indents of those that are open
};

}  // namespace

void read_python(Reading& reading, const Traced& text, Scope scope) { Python(reading, text, std::move(scope)).run(); }

std::optional<WordList> read_list(const Traced& text) {
  const std::string_view list = trim(text.text);
  if (!list.starts_with('[') || !list.ends_with(']')) return std::nullopt;
  WordList words;
  for (std::size_t at = text.text.find('[') + 1; at < text.size();) {
    const std::size_t start = at = std::min(text.text.find_first_not_of(" \t\n,\\", at), text.size());
    const std::string_view rest = text.from(at);
    if (trim(rest) == "]") return words;
    const std::size_t number = std::min(rest.find_first_not_of("-0123456789."), rest.size());
    if (number == 0 && rest.find_first_of("'\"") != 0) break;
    Traced value = number > 0 ? text.part(std::exchange(at, at + number), number) : take_string(text, at);
    words.push_back({std::move(value), text.part(start, at - start).span(), Notation::kFlowItem});
  }
  return std::nullopt;
}

}  // namespace kvcalc::deploy_file
