// Windows batch files, read by putting each line as a POSIX shell would have it.
#include <algorithm>
#include <utility>

#include "deploy_file/reading.hpp"

namespace kvcalc::deploy_file {
namespace {

constexpr std::string_view kUndecided = "[ -f x ]";

bool starts_with_word(const Traced& line, std::string_view word) {
  return lowercase(line.from(0).substr(0, word.size())) == word && leading_name(line.from(word.size())).empty();
}

Traced after(const Traced& line, std::size_t length) { return line.part(trim(line.from(length))); }

// After a backslash. One that ends a word closes a folder's name.
bool is_escaped_quote(std::string_view rest) { return rest.starts_with('"') && rest.size() > 1 && rest[1] != ' '; }

// %NAME% and !NAME! become ${NAME}. Batch files have no single quotes and no escapes by backslash.
Traced with_posix_words(const Traced& line) {
  Traced out;
  bool quoted = false;
  for (std::size_t at = 0; at < line.size(); ++at) {
    const char character = line.text[at];
    const std::string_view name = leading_name(line.from(at + 1));
    const bool is_sign = character == '%' || character == '!';
    if (is_sign && !name.empty() && line.from(at + 1 + name.size()).starts_with(character)) {
      out.add(cat("${", lowercase(name), "}"));
      at += name.size() + 1;
    } else if (line.from(at).starts_with("%~dp0") || line.from(at).starts_with("%*")) {
      at += line.text[at + 1] == '*' ? 1 : 4;
    } else if (character == '\\' && !is_escaped_quote(line.from(at + 1))) {
      out.add("/", line.origins[at]);
    } else if (character == '%' || character == '$' || character == '`' ||
               (!quoted && std::string_view("'#();").contains(character))) {
      out.add(character == '%' ? "%" : "_", {line.origins[at].at, kUnknown});
    } else {
      quoted ^= character == '"';
      out.add(line, at);
    }
  }
  return quoted ? out.add("\"") : out;
}

class Translation {
 public:
  Traced run(const Traced& text) && {
    Traced whole;
    for (const Traced& line : lines_of(text)) {
      const Traced content = line.part(trim(line.text));
      const bool goes_on = content.text.ends_with('^');
      whole.add(content.part(0, content.size() - (goes_on ? 1 : 0))).add(goes_on ? " " : "");
      if (!goes_on) statement(std::exchange(whole, {}));
    }
    statement(whole);
    return std::move(script_);
  }

 private:
  void statement(Traced line) {
    if (line.text.starts_with('@')) line = line.part(1);
    int opened = 0;
    for (; starts_with_word(line, "if") && opened < kMostConditions; ++opened) line = condition(after(line, 2));
    if (line.text == "(" || (starts_with_word(line, "for") && line.text.ends_with('('))) {
      script_.add(opened > 0 ? "" : cat("if ", kUndecided, "; then\n"));
      return;
    }
    if (line.text.starts_with('(') && line.text.ends_with(')')) line = after(line.part(0, line.size() - 1), 1);
    if (line.text.starts_with(')')) {
      const Traced rest = after(after(line, 1), std::string_view("else").size());
      script_.add(rest.empty() ? "fi\n" : rest.text == "(" ? "else\n" : cat("elif ", kUndecided, "; then\n"));
    } else if (line.text.starts_with(':') && !line.text.starts_with("::")) {
      // A goto may lead to any label.
      script_.add(std::exchange(in_section_, true) ? "fi\n" : "").add(cat("if ", kUndecided, "; then\n"));
    } else if (starts_with_word(line, "set")) {
      assignment(after(line, 3));
    } else if (!line.text.starts_with("::") &&
               !is_listed("rem echo for title goto", lowercase(leading_name(line.text)))) {
      command(line);
    }
    for (; opened > 0; --opened) script_.add("fi\n");
  }

  // Gives what follows the condition.
  Traced condition(Traced line) {
    if (lowercase(line.text).starts_with("/i ")) line = after(line, 2);
    const bool is_negated = starts_with_word(line, "not");
    if (is_negated) line = after(line, 3);
    const Traced first = take_operand(line);
    script_.add(is_negated ? "if ! " : "if ");
    if (starts_with_word(first, "defined")) {
      script_.add(cat("[ -n \"$", lowercase(take_operand(line).text), "\" ]"));
    } else if (line.text.starts_with("==")) {
      const Traced second = take_operand(line = after(line, 2));
      script_.add("[ ").add(with_posix_words(first)).add(" = ").add(with_posix_words(second)).add(" ]");
    } else {
      if (is_listed("equ neq lss leq gtr geq", lowercase(take_operand(line).text))) take_operand(line);
      script_.add(kUndecided);
    }
    script_.add("; then\n");
    return line;
  }

  static Traced take_operand(Traced& line) {
    const std::size_t closing = line.text.starts_with('"') ? line.text.find('"', 1) : 0;
    const std::size_t end = std::min(line.text.find_first_of(" =", closing), line.size());
    Traced operand = line.part(0, end);
    line = after(line, end);
    return operand;
  }

  // set NAME=value, set "NAME=value"; with /p or /a the value is not known.
  void assignment(Traced line) {
    const bool is_unknown = line.text.starts_with('/');
    if (is_unknown) line = after(line, 2);
    if (line.text.starts_with('"')) line = line.part(1, line.text.rfind('"') - 1);
    const std::string_view name = leading_name(line.text);
    const Traced value = is_unknown ? unknown_variable(name) : with_posix_words(line.part(name.size() + 1));
    script_.add(cat(lowercase(name), "=\""));
    for (std::size_t at = 0; at < value.size(); ++at) {
      if (value.text[at] != '"') script_.add(value, at);
    }
    // A batch file takes a name in any case, and an engine in capitals.
    script_.add(cat("\" ", name, "=\"$", lowercase(name), "\"\n"));
  }

  // cmd /k "…" takes the outer quotes off all that follows it.
  void command(Traced line) {
    const std::string lower = lowercase(line.text);
    const std::size_t option = std::min(lower.find(" /k "), lower.find(" /c "));
    if (option != std::string::npos && lower.substr(0, option).contains("cmd")) {
      line = after(line, option + 3);
      if (line.text.starts_with('"') && line.text.ends_with('"')) line = line.part(1, line.size() - 2);
    } else if (starts_with_word(line, "start")) {
      line = after(line, 5);
      if (line.text.starts_with('"')) take_operand(line);  // the window's title
    }
    script_.add(with_posix_words(line)).add("\n");
  }

  static constexpr int kMostConditions = 4;

  Traced script_;
  bool in_section_ = false;
};

}  // namespace

void read_batch(Reading& reading, const Traced& text, Scope scope) {
  read_script(reading, Translation().run(text), scope, Notation::kBare);
}

}  // namespace kvcalc::deploy_file
