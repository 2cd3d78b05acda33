// Finds the engine in a command: after its wrappers, in a container, or in a string for another shell.
#include <algorithm>
#include <span>
#include <utility>

#include "deploy_file/reading.hpp"
#include "engine/engine.hpp"

namespace kvcalc::deploy_file {
namespace {

using Evidence = Server::Evidence;

// Programs that speak of an engine without starting it.
constexpr std::string_view kBystanders =
    "echo printf log log_* *_log info warn* error die fail ok say print* Write-* title pkill killall pgrep taskkill "
    "tasklist grep which where type command cp mv ln rm ls chmod cmake make git curl wget systemctl cat sed";
constexpr std::string_view kShells = "sh bash zsh ash dash cmd cmd.exe";
constexpr std::string_view kDockerSwitches =
    "-d -i -t -it -ti -itd -dit -dt -P --rm --detach --interactive --tty --privileged --init --read-only --replace "
    "--no-healthcheck --oom-kill-disable --sig-proxy --quiet";

WordList words_from(const WordList& words, std::size_t first) {
  return {words.begin() + static_cast<std::ptrdiff_t>(std::min(first, words.size())), words.end()};
}

std::string_view flag_name(const Word& word) { return word.from(0).substr(0, word.text.find_first_of("= ")); }

Server start_server(const Dialect& dialect, WordList words, const Scope& scope) {
  Server server{.dialect = &dialect, .words = std::move(words), .unseen_variables = scope.unseen};
  for (const auto& [name, value] : scope.variables) {
    if (name.starts_with('-') || (!find_flag(dialect, name) && !is_listed(dialect.unmodelled, name))) continue;
    if (!joined(value).empty()) server.variables.push_back(word_of(Traced::made_up(cat(name, "=")).add(joined(value))));
  }
  const auto serves = [&](const Word& word) {
    return word.text.starts_with('-')
               ? find_flag(dialect, flag_name(word)) || is_listed(dialect.unmodelled, flag_name(word))
               : word.text != "serve";
  };
  const auto asks_for_help = [](const Word& word) { return has_word("--help --version --list-devices", word.text); };
  if (std::ranges::any_of(server.words, asks_for_help) ||
      (server.variables.empty() && std::ranges::none_of(server.words, serves))) {
    server.evidence = Evidence::kMention;
  }
  return server;
}

struct Program {
  const Dialect* dialect = nullptr;
  std::string name = {};  // as the dialect lists it
};

Program program_at(const WordList& words, std::size_t index) {
  std::string_view name = base_name(words[index].text);
  if (name.ends_with(".exe")) name.remove_suffix(4);
  // One of several builds: llama-server-cuda.
  if (const std::size_t end = name.find("-server-");
      index == 0 && end != std::string_view::npos && !name.contains('.')) {
    name = name.substr(0, end + std::string_view("-server").size());
  }
  const bool is_named_thing = index > 0 && has_word("--name -n -s -t -S -u activate", words[index - 1].text);
  if (words[index].text.contains('=') || name.contains(':') || is_named_thing) return {};
  const std::string_view verb = index + 1 < words.size() ? words[index + 1].from(0) : "";
  for (const Engine* engine : engines()) {
    if (engine->dialect == nullptr) continue;
    if (has_word(engine->dialect->programs, cat(name, ":", verb))) return {engine->dialect, cat(name, ":", verb)};
    // A bare "vllm" also names containers and folders: it starts the engine only before "serve".
    if (has_word(engine->dialect->programs, name) && (name != engine->id || verb == "serve"))
      return {engine->dialect, cat(name)};
  }
  return {};
}

const Dialect* dialect_of_image(std::string_view image) {
  for (const Engine* engine : engines()) {
    if (engine->dialect != nullptr && mentions(image, engine->dialect->images)) return engine->dialect;
  }
  return nullptr;
}

// --gpus 2 or --gpus '"device=0,1"'
Word gpus_of_option(const Traced& value) {
  if (!value.text.contains("device=")) return word_of(value);
  return word_of(Traced::made_up(digits(count_of(split(value.text, ',')))));
}

// From the word after "docker run".
Container container_of_options(const WordList& words, std::size_t at, const Scope& scope) {
  Container container;
  // Options kept in a variable that is not known stand before the image too.
  const auto is_option = [&](const Word& word) {
    return word.text.starts_with('-') || (word.has(kUnknown) && !mentions(lowercase(word.text), "image img :"));
  };
  for (; at < words.size() && is_option(words[at]); ++at) {
    const std::string_view name = flag_name(words[at]);
    if (has_word(kDockerSwitches, words[at].text) || !name.starts_with('-')) continue;
    const bool is_joined = name.size() < words[at].size() || (!name.starts_with("--") && name.size() > 2);
    if (!is_joined && at + 1 == words.size()) break;
    const Traced value = is_joined ? words[at].part(name.size() + 1) : Traced(words[++at]);
    if (name == "--name") container.name = value.text;
    if (name == "--gpus") container.gpus = gpus_of_option(value);
    if (name == "--entrypoint" && !value.empty()) container.entrypoint = {word_of(value)};
    if (name == "--env-file") container.environment.unseen = base_name(value.text);
    if ((name == "-e" || name == "--env") && !container.environment.assign(value) && scope.find(value.text)) {
      container.environment.variables[value.text] = *scope.find(value.text);
    }
  }
  if (at < words.size()) container.image = words[at].text;
  container.arguments = words_from(words, at + 1);
  return container;
}

// bash -c SCRIPT, ssh HOST "…", eval, and a script that the text itself has written.
bool read_inner_script(Reading& reading, const WordList& words, std::size_t index, Scope scope) {
  const Word& word = words[index];
  const std::string_view before = index > 0 ? words[index - 1].from(0) : "";
  const auto is_shell = [](const Word& each) { return has_word(kShells, base_name(each.text)); };
  const bool follows_shell = before.starts_with('-') && before.contains('c') && !before.starts_with("--") &&
                             std::ranges::any_of(std::span(words).first(index), is_shell);
  const auto file = word.text.ends_with(".sh") ? reading.files.find(base_name(word.text)) : reading.files.end();
  const std::size_t found_before = reading.servers.size();
  // A YAML block has no quotes of its own around it.
  const bool is_block = word.notation == Notation::kBlockItem && word.text.contains('\n');
  if (file != reading.files.end()) {
    const Traced script = std::move(reading.files.extract(file).mapped());
    read_script(reading, script, scope, Notation::kBare, words_from(words, index + 1));
    reading.files[std::string(base_name(word.text))] = script;
  } else if (before == "eval") {
    read_script(reading, joined(words_from(words, index)), scope, Notation::kBare);
  } else if (follows_shell) {
    read_script(reading, word, scope, is_block ? Notation::kShell : Notation::kBare, words_from(words, index + 2));
  } else if (word.text.contains(" -") && word.text.contains("serve") && !word.text.starts_with('-')) {
    // What follows a whole command line in a list of words goes on from it.
    read_script(reading, word, scope, Notation::kBare);
  }
  return reading.servers.size() > found_before;
}

// True if the words start an engine that they name.
bool read_named(Reading& reading, const WordList& words, Scope scope) {
  const Reading::Level level(reading);
  const auto fetches = [](const Word& word) { return has_word("install pull clone", word.text); };
  if (words.empty() || is_listed(kBystanders, base_name(words.front().text))) return false;
  for (std::size_t index = 0; index < words.size() && level && !fetches(words[index]); ++index) {
    const Word& word = words[index];
    if (word.text == "run" && index > 0 &&
        has_word("docker podman nerdctl container", base_name(words[index - 1].text))) {
      read_container(reading, container_of_options(words, index + 1, scope));
      return true;
    }
    if (Program program = program_at(words, index); program.dialect != nullptr) {
      const std::size_t first = index + (program.name.contains(':') ? 2 : 1);
      reading.servers.push_back(start_server(*program.dialect, words_from(words, first), scope));
      reading.servers.back().program = std::move(program.name);
      return true;
    }
    const bool may_be_script = word.text.contains(' ') || word.text.ends_with(".sh") || words.front().text == "eval";
    if (may_be_script && reading.spend(scope.bytes()) && read_inner_script(reading, words, index, scope)) return true;
    scope.assign(word.text.starts_with("--env=") ? word.part(word.text.find('=') + 1) : Traced(word));
  }
  return false;
}

// How well the flags suit an engine: those that it has a rule for, less those that it does not know.
int score(const Dialect& dialect, const WordList& words) {
  int total = 0;
  for (const Word& word : words) {
    std::string name(flag_name(word));
    std::ranges::replace(name, '_', '-');
    if (!name.starts_with('-')) continue;
    const bool is_known = is_listed(dialect.harmless, name) || is_listed(dialect.unmodelled, name);
    total += find_flag(dialect, name) ? 2 : is_known ? 0 : -1;
  }
  return total;
}

}  // namespace

void read_flags(Reading& reading, const WordList& words, const Scope& scope, std::string_view hint) {
  constexpr int kConvincing = 3;
  constexpr int kHinted = 2;
  const Engine* best = nullptr;
  int best_score = kConvincing - 1;
  bool is_named = false;
  for (const Engine* engine : engines()) {
    if (engine->dialect == nullptr) continue;
    const bool is_hinted = lowercase(hint).contains(engine->id) || reading.engine == engine->id;
    const int total = score(*engine->dialect, words) + (is_hinted ? kHinted : 0);
    if (total <= best_score) continue;
    best = engine;
    best_score = total;
    is_named = is_hinted;
  }
  if (best == nullptr) return;
  Server& server = reading.servers.emplace_back(start_server(*best->dialect, words, scope));
  if (is_named) return;
  server.evidence = Evidence::kFlags;
  server.remarks.push_back(cat("The text names no engine. Its flags are read as those of ", best->name, "."));
}

void read_command(Reading& reading, const WordList& words, const Scope& scope) {
  // Most commands of a script can be passed by without a copy of its variables.
  const auto may_start = [](const Word& word) {
    return word.text.contains('-') || mentions(word.text, "serve run start .sh ollama mlx vllm sglang eval");
  };
  if (std::ranges::none_of(words, may_start) || is_listed(kBystanders, base_name(words.front().text))) return;
  if (!reading.spend(scope.bytes() + joined(words).size()) || read_named(reading, words, scope)) return;
  const auto is_image = [](const Word& word) { return !word.text.contains(' ') && dialect_of_image(word.text); };
  const auto is_flag = [](const Word& word) { return word.text.starts_with('-'); };
  // Another tool's way to run an image, or flags on their own, or after a program in a variable.
  if (const auto image = std::ranges::find_if(words, is_image); image < words.end() - 1 && words[0].text != "docker") {
    return read_container(reading, {.image = image->text, .arguments = {image + 1, words.end()}, .environment = scope});
  }
  const auto flags = std::ranges::find_if(words, is_flag);
  const bool follows_program = flags != words.begin() && flags != words.end() &&
                               (flags[-1].has(kUnknown | kDoubtful) || mentions(flags[-1].text, "server main"));
  if (words.size() > 1 && words[0].has(kUnknown | kDoubtful) && words[1].text == "serve") {
    read_flags(reading, words_from(words, 1), scope, words[0].text);
  } else if (flags == words.begin() || follows_program) {
    read_flags(reading, {flags, words.end()}, scope, "");
  }
}

void read_container(Reading& reading, const Container& container) {
  const std::size_t found_before = reading.servers.size();
  WordList words = container.entrypoint;
  words.insert(words.end(), container.arguments.begin(), container.arguments.end());
  const Scope& scope = container.environment;
  const Dialect* dialect = dialect_of_image(container.image);
  const std::string_view first = words.empty() ? "" : base_name(words.front().text);
  const bool runs_own_program = !container.entrypoint.empty() || has_word(kShells, first) || first.ends_with(".sh") ||
                                is_listed("python* sleep tail ray", first);
  if (!reading.spend(scope.bytes() + joined(words).size())) return;
  if (read_named(reading, words, scope)) {
    // Found.
  } else if (dialect != nullptr && !runs_own_program) {
    reading.servers.push_back(start_server(*dialect, words, scope));
  } else if (!runs_own_program) {
    read_flags(reading, words, scope, container.image);
  } else {
    const auto flags = std::ranges::find_if(words, [](const Word& word) { return word.text.starts_with("--"); });
    const std::string program(flags == words.begin() ? first : base_name(flags[-1].text));
    if (program.ends_with(".sh") && !program.contains(' ')) reading.unseen_script = program;
    read_flags(reading, {flags, words.end()}, scope, "");
    if (reading.servers.size() > found_before) {
      reading.servers.back().unread.push_back(cat(program, " (a program that may add flags)"));
    }
  }
  for (Server& server : std::span(reading.servers).subspan(found_before)) {
    if (server.name.empty()) server.name = container.name;
    if (server.image.empty()) server.image = container.image;
    if (server.gpus.empty()) server.gpus = container.gpus;
  }
}

}  // namespace kvcalc::deploy_file
