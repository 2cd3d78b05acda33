// Dockerfiles and systemd units: one instruction to a line, and a command at the end.
#include <utility>

#include "deploy_file/script/expand.hpp"

namespace kvcalc::deploy_file {
namespace {

// Lines that end in a backslash stay together, less the comments between them.
std::vector<Traced> instructions_of(const Traced& text) {
  std::vector<Traced> instructions;
  bool goes_on = false;
  for (const Traced& line : lines_of(text)) {
    const std::string_view content = trim(line.text);
    if (content.empty() || content.starts_with('#') || content.starts_with(';')) continue;
    goes_on ? void(instructions.back().add("\n").add(line)) : instructions.push_back(line.part(content));
    goes_on = content.ends_with('\\');
  }
  return instructions;
}

WordList shell_form(const Traced& line) {
  // It has no quotes around it, as a YAML block has none.
  Word script = word_of(Traced(line).add("\n"));
  script.notation = Notation::kBlockItem;
  return {word_of(Traced::made_up("sh")), word_of(Traced::made_up("-c")), std::move(script)};
}

void set_variables(Reading& reading, const Traced& line, Scope& scope) {
  const WordList words = split_words(reading, line, Notation::kShell, &scope);
  if (words.size() > 1 && !words.front().text.contains('=')) {
    return scope.set(words.front().text, joined({words.begin() + 1, words.end()}));
  }
  for (const Word& word : words) scope.assign(word);
}

}  // namespace

void read_dockerfile(Reading& reading, const Traced& text, Scope scope) {
  Container container{.environment = std::move(scope)};
  bool has_shell_entrypoint = false;
  for (const Traced& line : instructions_of(text)) {
    const std::string verb = lowercase(leading_name(line.text));
    const Traced rest = line.part(trim(line.from(verb.size())));
    if (verb == "arg" || verb == "env") {
      set_variables(reading, rest, container.environment);
    } else if (verb == "from") {
      for (const Word& word : split_words(reading, rest, Notation::kShell, &container.environment)) {
        if (word.text.contains('/') && !word.text.starts_with('-')) container.image = word.text;
      }
    } else if (verb == "cmd" || verb == "entrypoint") {
      const std::optional<WordList> list = read_list(rest);
      (verb == "cmd" ? container.arguments : container.entrypoint) = list ? *list : shell_form(rest);
      if (verb == "entrypoint") has_shell_entrypoint = !list;
    }
  }
  if (has_shell_entrypoint) container.arguments.clear();
  read_container(reading, container);
}

void read_unit(Reading& reading, const Traced& text, Scope scope) {
  Container container;  // of a Podman quadlet
  Traced command;
  for (const Traced& line : instructions_of(text)) {
    const std::string_view key = leading_name(line.text);
    Traced value = line.part(trim(line.from(line.text.find('=') + 1)));
    if (key == "Environment") set_variables(reading, value, scope);
    if (key == "EnvironmentFile") scope.unseen = base_name(value.text);
    if (key == "Image") container.image = value.text;
    if (key == "Entrypoint") container.entrypoint = {word_of(value)};
    if (key == "ExecStart" || key == "Exec") command = value.part(value.text.find_first_not_of("-+!@:"));
  }
  // A file of variables wins over the unit's own.
  if (!scope.unseen.empty()) {
    for (auto& [name, words] : scope.variables) words = {word_of(joined(words).marked(kDefault))};
  }
  container.arguments = split_words(reading, command, Notation::kShell, &scope);
  container.environment = scope;
  container.image.empty() ? read_command(reading, container.arguments, scope) : read_container(reading, container);
}

}  // namespace kvcalc::deploy_file
