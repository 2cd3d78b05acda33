#include "deploy_file/reading.hpp"

#include <algorithm>
#include <utility>

namespace kvcalc::deploy_file {
namespace {

constexpr std::size_t kMostWork = 8 << 20;
constexpr int kDeepest = 40;
constexpr std::size_t kMostServers = 500;

using Lines = std::vector<std::string_view>;

// Without blank lines and comments.
Lines telling_lines(std::string_view text) {
  Lines lines;
  for (const std::string_view line : split(text, '\n')) {
    if (!trim(line).empty() && !trim(line).starts_with('#')) lines.push_back(trim(line));
  }
  return lines;
}

bool any_starts(const Lines& lines, std::string_view starts) {
  const Lines all = split(starts, '|');
  return std::ranges::any_of(lines, [&](std::string_view line) {
    return std::ranges::any_of(all, [&](std::string_view start) { return line.starts_with(start); });
  });
}

// name = value, which no POSIX shell takes.
bool assigns_with_spaces(std::string_view line) {
  const std::size_t length = leading_name(line).size();
  return length > 0 && line.substr(length).starts_with(" = ");
}

bool is_yaml_key(std::string_view line) {
  if (line.starts_with("- ")) line = trim(line.substr(2));
  const std::string_view key = line.substr(0, line.find(' '));
  return key.size() > 1 && key.ends_with(':') && !key.starts_with(':');
}

bool is_batch(std::string_view text, const Lines& lines) {
  const auto sets = [](std::string_view line) { return lowercase(line.substr(0, 4)) == "set " && line.contains('='); };
  return any_starts(lines, "@echo|@ECHO|REM |rem |setlocal|start \"") || text.contains("%~dp0") ||
         (std::ranges::any_of(lines, sets) && !text.contains('$'));
}

bool is_powershell(const Lines& lines) {
  return any_starts(lines, "$env:|param(|param (|Param(|Start-Process|& ") ||
         std::ranges::any_of(lines, [](std::string_view line) {
           const std::string_view name = leading_name(line.substr(1));
           return line.starts_with('$') && !name.empty() && trim(line.substr(name.size() + 1)).starts_with('=');
         });
}

bool is_python(std::string_view text, const Lines& lines) {
  if (any_starts(lines, "%%bash|%%sh") || text.contains("<<")) return false;
  const auto is_shell_escape = [](std::string_view line) { return line.starts_with('!') && !line.starts_with("! "); };
  return any_starts(lines, "import |from |%pip |%env |subprocess.|LLM(") ||
         std::ranges::any_of(lines, is_shell_escape) || std::ranges::any_of(lines, assigns_with_spaces);
}

// The code of a Markdown text; nothing if it has no fences of its own.
std::vector<Traced> fenced_blocks(const Traced& text) {
  constexpr std::string_view kFence = "```";
  std::vector<Traced> blocks;
  if (!text.text.starts_with(kFence) && !text.text.contains(cat("\n", kFence))) return blocks;
  for (std::size_t open = text.text.find(kFence); open != std::string::npos;) {
    std::size_t begin = open + kFence.size();
    const std::size_t language = leading_name(text.from(begin)).size();
    if (text.from(begin + language).starts_with('\n')) begin += language + 1;
    const std::size_t close = std::min(text.text.find(kFence, begin), text.size());
    blocks.push_back(text.part(begin, close - begin));
    open = text.text.find(kFence, close + kFence.size());
  }
  return blocks;
}

}  // namespace

Reading::Level::Level(Reading& reading) : reading_(reading) {
  if (++reading.depth_ > kDeepest) {
    reading.fail(refuse_setting("command", "This text is nested more than ", kDeepest, " levels deep."));
  }
  reading.spend(1);
}

bool Reading::spend(std::size_t bytes) {
  if (failure) return false;
  spent_ += bytes;
  if (spent_ > kMostWork || servers.size() > kMostServers) {
    fail(refuse_setting("command",
                        "With its variables and aliases written out, this text is too long. Paste only the part that "
                        "starts the server."));
  }
  return !failure;
}

void Reading::pass_over(const Traced& text) {
  spend(text.size());
  for (const Origin origin : text.origins) {
    if (const auto at = static_cast<std::size_t>(origin.at); at < passed_over.size()) passed_over[at] = true;
  }
}

void Reading::fail(Refusal refusal) {
  if (!failure) failure = std::move(refusal).error();
}

void read_text(Reading& reading, const Traced& text, const Scope& scope) {
  const Reading::Level level(reading);
  const Lines lines = telling_lines(text.text);
  if (!level || lines.empty() || !reading.spend(text.size() + scope.bytes())) return;
  const bool is_script = text.text.starts_with("#!") && !text.text.substr(0, text.text.find('\n')).contains("python");
  if (const std::vector<Traced> blocks = fenced_blocks(text); !blocks.empty() && !is_script) {
    for (const Traced& block : blocks) read_text(reading, block, scope);
    return;
  }
  const std::string_view first = lines.front();
  if (const std::optional<WordList> words = read_list(text)) return read_command(reading, *words, scope);
  if (is_yaml_key(first) || first == "---" || first.starts_with("- ") || (first.starts_with('{') && !is_script)) {
    return read_yaml(reading, text, scope);
  }
  if (any_starts({first}, "FROM |ARG |ENV |CMD |ENTRYPOINT ")) return read_dockerfile(reading, text, scope);
  if (any_starts({first}, "[Unit]|[Service]|[Container]|ExecStart=|Environment=")) {
    return read_unit(reading, text, scope);
  }
  if (!is_script && is_powershell(lines)) return read_powershell(reading, text, scope);
  if (!is_script && is_batch(text.text, lines)) return read_batch(reading, text, scope);
  if (!is_script && is_python(text.text, lines)) return read_python(reading, text, scope);
  Scope own = scope;
  read_script(reading, text, own, Notation::kShell);
}

}  // namespace kvcalc::deploy_file
