#include "deploy_file/script/simple_command.hpp"

#include <algorithm>
#include <utility>

#include "deploy_file/script/expand.hpp"

namespace kvcalc::deploy_file {
namespace {

constexpr std::size_t kNumberedArguments = 9;

bool assign(Expander& expander, const SimpleCommand::Item& item) {
  const std::string name(leading_name(item.raw.text));
  const std::string_view sign = item.raw.from(name.size());
  const bool appends = sign.starts_with("+=");
  if (name.empty() || !(appends || sign.starts_with('='))) return false;
  const WordList* old = appends ? expander.scope.find(name) : nullptr;
  WordList words = old == nullptr ? WordList() : *old;
  if (item.list) {
    for (const Word& raw : *item.list) {
      for (Word& word : expander.words(raw)) words.push_back(std::move(word));
    }
  } else {
    words = {word_of(joined(words).add(expander.value(item.raw.part(name.size() + (appends ? 2 : 1)))))};
  }
  expander.reading.spend(joined(words).size());
  expander.scope.variables[name] = std::move(words);
  return true;
}

}  // namespace

WordList SimpleCommand::expand(Reading& reading, Scope& scope) const {
  Expander expander{reading, scope};
  const bool declares = !items.empty() && has_word("export local readonly declare typeset", items.front().raw.text);
  WordList words;
  for (const Item& item : items) {
    if ((words.empty() && assign(expander, item)) || declares) continue;
    for (Word& word : expander.words(item.raw)) words.push_back(std::move(word));
  }
  return words;
}

std::optional<Truth> run_test(Reading& reading, const SimpleCommand& command, Scope& scope) {
  if (command.items.empty()) return std::nullopt;
  const Word& first = command.items.front().raw;
  Expander expander{reading, scope, true};
  if (first.text == "true" || first.text == "false") return truth_of(first.text == "true");
  if (first.text.starts_with("((")) {
    const std::optional<Count> result = calculate(expander.value(first), scope);
    return result ? truth_of(*result != 0) : Truth::kMaybe;
  }
  if (!has_word("[ [[ test", first.text)) return std::nullopt;
  if (!command.output.empty()) return Truth::kMaybe;  // a > between [[ and ]]
  WordList words;
  for (const SimpleCommand::Item& item : std::span(command.items).subspan(1)) {
    if (!has_word("] ]]", item.raw.text)) words.push_back(word_of(expander.value(item.raw)));
  }
  return test(words);
}

bool run_builtin(const WordList& words, Scope& scope) {
  const std::string& name = words.front().text;
  const WordList rest(words.begin() + 1, words.end());
  if (name == "set" && !rest.empty() && rest.front().text == "--") {
    set_arguments(scope, {rest.begin() + 1, rest.end()});
  } else if (const WordList* all = scope.find("@"); name == "shift" && all != nullptr) {
    const std::ptrdiff_t count = !rest.empty() && rest.front().text == "2" ? 2 : 1;
    set_arguments(scope, {all->begin() + std::min(count, std::ssize(*all)), all->end()});
  } else if (name == "unset") {
    for (const Word& word : rest) scope.variables.erase(word.text);
  } else if (has_word("read mapfile readarray getopts", name)) {
    for (const Word& word : rest) scope.set(word.text, unknown_variable(word.text));
  } else if ((name == "source" || name == ".") && !rest.empty()) {
    const std::string_view file = base_name(rest.front().text);
    if (!mentions(file, "activate conda bashrc profile setvars set_env"))
      scope.unseen = rest.front().has(kUnknown | kDoubtful) && !file.contains(".env") ? "a sourced file" : file;
  } else {
    return has_word("set shift : exit return trap wait sleep cd", name);
  }
  return true;
}

void set_arguments(Scope& scope, const WordList& arguments) {
  for (std::size_t index = 0; index < kNumberedArguments; ++index) {
    const std::string name = std::to_string(index + 1);
    index < arguments.size() ? scope.set(name, arguments[index]) : void(scope.variables.erase(name));
  }
  scope.set("#", Traced::made_up(digits(count_of(arguments))));
  scope.variables["@"] = arguments;
}

}  // namespace kvcalc::deploy_file
