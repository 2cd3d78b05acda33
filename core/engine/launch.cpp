#include "engine/launch.hpp"

#include <algorithm>
#include <cctype>
#include <optional>

#include "engine/engine.hpp"
#include "engine/launch/dialect.hpp"

namespace kvcalc {
namespace {

constexpr int kDeepestShell = 2;  // bash -c "…" inside ssh "…"

// Where an engine's own words begin.
struct Start {
  const Dialect* dialect = nullptr;
  std::size_t after = 0;
  bool is_image = false;
};

// An image's name is followed by the engine's arguments, or by its program; the program wins.
Start find_start(const Words& words) {
  Start start;
  if (std::ranges::any_of(words, [](const auto& word) { return has_word("install pull clone cd", word); })) return {};
  for (std::size_t index = 0; index < words.size(); ++index) {
    const std::string_view word = words[index];
    if (index > 0 && has_word("--name --entrypoint -n activate", words[index - 1])) continue;
    std::string_view program = word.substr(word.find_last_of("/\\") + 1);
    if (program.ends_with(".exe")) program.remove_suffix(4);
    for (const Engine* engine : engines()) {
      const Dialect& dialect = *engine->dialect;
      // A bare "vllm" also names containers and folders: it starts the engine only before "serve".
      const bool has_verb = program != engine->id || (index + 1 < words.size() && words[index + 1] == "serve");
      if (has_word(dialect.programs, program) && has_verb) return {&dialect, index + 1};
      const auto is_part = [&](std::string_view part) { return word.contains(part) && !word.contains(' '); };
      if (!start.dialect && std::ranges::any_of(split(dialect.images, ' '), is_part))
        start = {&dialect, index + 1, true};
    }
  }
  return start;
}

// vllm/vllm-openai:v0.19.0-cu130 gives 0.19.0.
std::string_view version_of_image(const Dialect& dialect, std::span<const std::string> words) {
  for (const std::string_view word : words) {
    if (std::ranges::none_of(split(dialect.images, ' '), [&](auto part) { return word.contains(part); })) continue;
    std::string_view tag = word.substr(word.rfind(':') + 1);
    if (tag.starts_with('v')) tag.remove_prefix(1);
    const bool is_release = tag.size() > 2 && std::isdigit(static_cast<unsigned char>(tag[0])) != 0 && tag[1] == '.';
    if (is_release) return take_until(tag, '-');
  }
  return "";
}

// NAME=value, as a prefix, an export or a container's --env.
void collect_variables(std::span<const std::string> words, std::vector<Argument>& variables) {
  for (std::string_view word : words) {
    if (word.starts_with("--env=")) word.remove_prefix(6);
    const std::string_view name = take_until(word, '=');
    if (!word.empty() && !name.empty() && std::isupper(static_cast<unsigned char>(name[0])) != 0) {
      variables.push_back({std::string(name), std::string(word)});
    }
  }
}

Result<Launch> read_command(const Words& words, const Start& start, std::vector<Argument> arguments) {
  const std::span<const std::string> all = words;
  collect_variables(all.first(start.after), arguments);
  // A program with defaults of its own is listed as a switch.
  for (const std::string_view program : split(start.dialect->programs, ' ')) {
    if (find_flag(*start.dialect, program) && all[start.after - 1].contains(program))
      arguments.push_back({std::string(program), ""});
  }
  for (Argument& argument : arguments_of(*start.dialect, all.subspan(start.after))) {
    arguments.push_back(std::move(argument));
  }
  Launch launch = KVCALC_TRY(read_arguments(*start.dialect, arguments));
  const std::string_view version = version_of_image(*start.dialect, all.first(start.after));
  if (!version.empty()) launch.settings.set("engine-version", version);
  return launch;
}

// Nothing if no command starts an engine.
Result<std::optional<Launch>> read_script(std::string_view text, std::vector<Argument> variables, int depth) {
  std::optional<Launch> found;
  for (const Words& words : KVCALC_TRY(split_commands(text))) {
    const Start start = find_start(words);
    std::optional<Launch> launch;
    for (std::size_t index = 1; index < words.size() && depth < kDeepestShell && !launch; ++index) {
      if (!has_word("-c -lc -xc", words[index - 1]) || (start.dialect && !start.is_image)) continue;
      std::vector<Argument> outer = variables;
      collect_variables(std::span(words).first(index), outer);
      launch = KVCALC_TRY(read_script(words[index], std::move(outer), depth + 1));
    }
    if (!launch && start.dialect) launch = KVCALC_TRY(read_command(words, start, variables));
    if (launch && found) return refuse_setting("command", "This starts more than one server. Paste one command.");
    if (launch) {
      found = std::move(launch);
    } else {
      collect_variables(words, variables);
    }
  }
  return found;
}

}  // namespace

Result<Launch> read_launch(std::string_view command) {
  std::optional<Launch> launch = KVCALC_TRY(read_script(command, {}, 0));
  if (!launch) {
    return refuse_setting("command",
                          "The command starts no engine that is known here. It should hold vllm serve, "
                          "sglang.launch_server, trtllm-serve or llama-server, or one of their container images.");
  }
  // A bad value is the command's fault, not that of a setting that the user never typed.
  if (const Result<Scenario> checked = read_scenario(launch->settings); !checked) {
    return refuse_setting("command", "In the launch command, ", checked.error().message);
  }
  return *std::move(launch);
}

Result<std::string> write_launch(const Footprint& footprint, const Scenario& scenario, Count context) {
  if (scenario.engine == nullptr) return refuse_setting("engine", "Choose an engine to get its launch command.");
  return scenario.engine->write_launch(footprint, scenario, context);
}

}  // namespace kvcalc
