#include "deploy_file/own_file.hpp"

#include <algorithm>
#include <array>
#include <utility>

#include "deploy_file/comments.hpp"
#include "deploy_file/script/expand.hpp"
#include "engine/engine.hpp"

namespace kvcalc {
namespace {

using namespace deploy_file;

constexpr std::size_t kMostListed = 20;

// What word processors, web pages and Windows make of plain characters.
constexpr auto kTypography = std::to_array<std::pair<std::string_view, std::string_view>>({
    {"\r\n", "\n"},
    {"\r", "\n"},
    {"\u00a0", " "},
    {"\ufeff", ""},
    {"\u200b", ""},
    {"\u201c", "\""},
    {"\u201d", "\""},
    {"\u2018", "'"},
    {"\u2019", "'"},
    {"\u2013", "--"},
    {"\u2014", "--"},
    {"\u2011", "-"},
});

Traced plain_text(std::string_view text) {
  Traced plain;
  // Beside straight quotes curly ones are prose, as is a dash that starts no flag.
  const bool has_quotes = text.contains('"') && text.contains('\n');
  const bool opens_single_quotes = text.contains("\u2018");
  for (std::size_t at = 0; at < text.size();) {
    const std::string_view rest = text.substr(at);
    const auto row = std::ranges::find_if(kTypography, [&](const auto& pair) { return rest.starts_with(pair.first); });
    const bool is_changed = row != kTypography.end() && (row->second != "\"" || !has_quotes) &&
                            (row->second != "'" || opens_single_quotes) &&
                            (row->second != "--" || !leading_name(rest.substr(row->first.size())).empty());
    plain.add(is_changed ? row->second : rest.substr(0, 1), {.at = static_cast<std::int32_t>(at)});
    at += is_changed ? row->first.size() : 1;
  }
  return plain;
}

Scope given_variables(Reading& reading, std::string_view text, std::string_view variables) {
  Scope scope;
  read_script(reading, Traced::made_up(plain_text(variables).text), scope, Notation::kBare);
  for (const Comment& comment : comments_in(text)) {
    for (const auto& [name, value] : comment.fields.entries()) {
      if (is_variable_name(name) && !scope.find(name)) scope.set(name, Traced::made_up(value));
    }
  }
  return scope;
}

// --config FILE, where the text writes that file itself. Flags win over it, so its keys go first.
void take_in_config(Reading& reading, Server& server) {
  for (const Argument& argument : arguments_of(server)) {
    const auto file = reading.files.find(base_name(argument.value));
    const bool is_config = argument.name == "--config" || argument.name.starts_with("--extra");
    if (!is_config || file == reading.files.end()) continue;
    const auto first = server.words.begin() + static_cast<std::ptrdiff_t>(argument.first_word);
    server.words.erase(first, first + static_cast<std::ptrdiff_t>(argument.word_count));
    const WordList keys = read_engine_config(reading, file->second, *server.dialect);
    server.words.insert(server.words.begin(), keys.begin(), keys.end());
    return;
  }
}

std::optional<Server> server_of_own_kind(std::string_view text) {
  for (const Engine* engine : engines()) {
    if (engine->dialect == nullptr || engine->dialect->read_own_file == nullptr) continue;
    Server server{.dialect = engine->dialect};
    for (const Argument& argument : engine->dialect->read_own_file(text)) {
      const bool is_bare = argument.name.empty() || argument.value.empty();
      const Word word = word_of(Traced::made_up(cat(argument.name, is_bare ? "" : "=", argument.value)));
      (is_variable_name(argument.name) ? server.variables : server.words).push_back(word);
    }
    if (!server.words.empty() || !server.variables.empty()) return server;
  }
  return std::nullopt;
}

// Variables alone, however they are set, for an engine that a service starts: OLLAMA_NUM_PARALLEL=4.
std::optional<Server> server_of_variables(const Traced& text) {
  for (const Engine* engine : engines()) {
    if (engine->dialect == nullptr || !engine->dialect->merges_commands) continue;
    Server server{.dialect = engine->dialect};
    for (const Traced& line : lines_of(text)) {
      const std::size_t at = lowercase(line.text).find(cat(engine->id, "_"));
      const std::string_view name = trim(line.text).starts_with('#') ? "" : leading_name(line.from(at));
      if (!is_variable_name(name)) continue;
      std::string_view value = line.from(line.text.find_first_not_of(" =:\"'", at + name.size()));
      value = value.substr(0, value.find_first_of(" \"';"));
      if (!value.empty()) server.variables.push_back(word_of(Traced::made_up(cat(name, "=")).add(line.part(value))));
    }
    if (!server.variables.empty()) return server;
  }
  return std::nullopt;
}

// A server that is started by one command and given its model by another.
void merge_commands(std::vector<Server>& servers) {
  std::vector<Server> merged;
  for (Server& server : servers) {
    const auto same = std::ranges::find(merged, server.dialect, &Server::dialect);
    if (!server.dialect->merges_commands || same == merged.end() || (!same->words.empty() && !server.words.empty())) {
      merged.push_back(std::move(server));
      continue;
    }
    same->words.insert(same->words.end(), server.words.begin(), server.words.end());
    same->variables.insert(same->variables.end(), server.variables.begin(), server.variables.end());
    same->evidence = std::max(same->evidence, server.evidence);
  }
  servers = std::move(merged);
}

// Those with the best evidence, each once: a script often starts one server in two ways.
std::vector<Server> distinct_servers(std::vector<Server> all) {
  const auto best = std::ranges::max(all, {}, &Server::evidence).evidence;
  const auto key_of = [](const Server& server) {
    return cat(server.name, joined(server.words).text, joined(server.variables).text);
  };
  std::vector<Server> kept;
  std::vector<std::string> keys;
  for (Server& server : all) {
    std::string key = key_of(server);
    if (server.evidence != best || std::ranges::count(keys, key) > 0) continue;
    keys.push_back(std::move(key));
    kept.push_back(std::move(server));
  }
  return kept;
}

// Services such as llm-1 and llm-2 that differ only in their devices and ports.
void merge_replicas(std::vector<Server>& servers) {
  const auto key_of = [](const Server& server) {
    const std::string_view stem =
        std::string_view(server.name).substr(0, server.name.find_last_not_of("0123456789") + 1);
    const bool is_copy = stem.size() < server.name.size() && server.replicas.empty() && !server.image.empty();
    WordList variables = server.variables;
    std::erase_if(variables, [](const Word& word) { return word.text.contains("VISIBLE_DEVICES"); });
    return is_copy ? cat(stem, server.image, server.gpus.text, joined(server.words).text, joined(variables).text) : "";
  };
  const std::string key = key_of(servers.front());
  const auto is_alike = [&](const Server& server) { return key_of(server) == key; };
  if (servers.size() == 1 || key.empty() || !std::ranges::all_of(servers, is_alike)) return;
  const Count copies = count_of(servers);
  servers.resize(1);
  servers.front().replicas = word_of(Traced::made_up(digits(copies)));
  servers.front().remarks.push_back(
      cat("Its ", copies, " servers are alike, and count as replicas. A change is shown for the first."));
}

void name_servers(OwnFile& file) {
  std::vector<std::string> taken;
  for (Server& server : file.servers) {
    if (server.name.empty() && file.servers.size() > 1) {
      const Result<Launch> launch = read_arguments(*server.dialect, arguments_of(server));
      if (launch) server.name = base_name(launch->model);
    }
    if (server.name.empty()) server.name = server.dialect->engine;
    taken.push_back(server.name);
    if (const auto copies = std::ranges::count(taken, server.name); copies > 1) server.name += cat("#", Count(copies));
  }
}

Refusal refuse_no_server(const Reading& reading) {
  if (!reading.unseen_script.empty()) {
    return refuse_setting("command", "This starts its server through ", in_quotes(reading.unseen_script),
                          ", which is not in the text. Paste that script.");
  }
  return refuse_setting(
      "command",
      "The command starts no engine that is known here. It should hold vllm serve, "
      "sglang.launch_server, trtllm-serve, llama-server, ollama or mlx_lm.server, or one of their container images.");
}

}  // namespace

std::vector<Argument> deploy_file::arguments_of(const Server& server) {
  Words texts;
  for (const Word& word : server.words) texts.push_back(word.text);
  return arguments_of(*server.dialect, texts);
}

Result<OwnFile> read_own_file(std::string_view text, const Settings& given, JsonView parsed_yaml) {
  if (text.size() > kLongestFile || given["variables"].size() > kLongestFile) {
    return refuse_setting("command", "A command or deployment file can be at most 256 KiB long.");
  }
  const Traced plain = plain_text(text);
  Reading reading;
  const auto is_started = [](const Server& server) { return server.evidence != Server::Evidence::kMention; };
  for (const bool takes_every_branch : {false, true}) {
    reading = {};
    reading.parsed_yaml = parsed_yaml;
    reading.engine = given["engine"];
    reading.takes_every_branch = takes_every_branch;
    reading.passed_over.resize(text.size());
    read_text(reading, plain, given_variables(reading, text, given["variables"]));
    if (reading.failure || std::ranges::any_of(reading.servers, is_started)) break;
  }
  for (Server& server : reading.servers) take_in_config(reading, server);
  merge_commands(reading.servers);
  const bool awaits_yaml = reading.failure && reading.failure->code == Error::Code::kNeedsYaml;
  if (std::optional<Server> own = awaits_yaml ? std::nullopt : server_of_own_kind(plain.text)) {
    if (std::ranges::none_of(reading.servers, is_started)) {
      reading.servers = {*std::move(own)};
      reading.failure.reset();
    } else if (Server& first = reading.servers.front(); first.dialect == own->dialect) {
      first.words.insert(first.words.end(), own->words.begin(), own->words.end());
    }
  }
  if (!reading.failure && std::ranges::none_of(reading.servers, is_started)) {
    if (std::optional<Server> own = server_of_variables(plain)) reading.servers = {*std::move(own)};
  }
  if (reading.failure) return Refusal(*std::move(reading.failure));
  const bool is_elsewhere = !reading.unseen_script.empty() && std::ranges::none_of(reading.servers, is_started);
  if (reading.servers.empty() || is_elsewhere) return refuse_no_server(reading);
  OwnFile file{std::string(text), distinct_servers(std::move(reading.servers)), std::move(reading.passed_over)};
  merge_replicas(file.servers);
  name_servers(file);
  return file;
}

Result<> choose_server(OwnFile& file, std::string_view wanted) {
  std::string names;
  for (file.chosen = 0; file.chosen < file.servers.size(); ++file.chosen) {
    const std::string number = std::to_string(file.chosen + 1);
    if (wanted == file.server().name || wanted == number || (wanted.empty() && file.servers.size() == 1)) return {};
    if (file.chosen < kMostListed) append_item(names, cat(number, " ", in_quotes(file.server().name)));
  }
  return refuse_setting(
      "server", wanted.empty() ? "This starts more than one server" : cat("No server is ", in_quotes(wanted)),
      ". Set server to the name or number of one: ", names, file.servers.size() > kMostListed ? ", …" : ".");
}

}  // namespace kvcalc
