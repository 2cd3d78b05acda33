// A server's words, given their meaning by its engine.
#include <algorithm>
#include <cctype>
#include <span>
#include <utility>

#include "base/units.hpp"
#include "deploy_file/comments.hpp"
#include "deploy_file/guard.hpp"
#include "deploy_file/own_file.hpp"
#include "engine/deployment.hpp"
#include "engine/engine.hpp"

namespace kvcalc {
namespace {

using namespace deploy_file;

constexpr std::string_view kServedNameFlags = "--served-model-name --served_model_name --alias -a";

bool is_unknown(const Traced& text) {
  return text.has(kUnknown) || text.text.contains('$') || text.text.contains("{{") || text.text.starts_with('<');
}

// vllm/vllm-openai:v0.19.0-cu130 gives 0.19.0, and llama.cpp:server-cuda-b9222 gives 9222.
std::string_view version_of_image(const Server& server) {
  if (!mentions(server.image, server.dialect->images) || !server.image.contains(':')) return "";
  const std::string_view image = std::string_view(server.image).substr(0, server.image.find('@'));
  const auto is_digit = [](char character) { return std::isdigit(static_cast<unsigned char>(character)) != 0; };
  std::string_view tag = image.substr(image.rfind(':') + 1);
  const std::string_view last = tag.substr(tag.rfind('-') + 1);
  if (last.size() > 1 && last[0] == 'b' && std::ranges::all_of(last.substr(1), is_digit)) return last.substr(1);
  if (tag.starts_with('v')) tag.remove_prefix(1);
  return tag.size() > 2 && is_digit(tag[0]) && tag[1] == '.' ? take_until(tag, '-') : "";
}

// An image's tag gives the engine's version, if there are rules for it.
void read_version(const Server& server, Launch& launch) {
  const std::string_view version = version_of_image(server);
  if (version.empty()) return;
  const Result<Scenario> scenario =
      read_scenario(Settings().set("engine", server.dialect->engine).set("engine-version", version));
  const Result<Resolved> resolved = scenario ? resolve(Model(), *scenario) : Refusal(scenario.error());
  if (resolved || resolved.error().subject != "engine-version") {
    launch.settings.set("engine-version", version);
  } else {
    launch.unmodelled.push_back(
        cat("the image's version, ", version.substr(0, kLongestFlagName), " (sized as the newest)"));
  }
}

// Keeps the arguments whose values are certain, and accounts for the rest.
class Sieve {
 public:
  explicit Sieve(const Server& server) : unread(server.unread), server_(server) {}

  Result<> take(Argument argument, const Traced& name, const Traced& value) {
    const Flag* flag = flag_for(*server_.dialect, argument.name);
    const bool is_model =
        argument.name.empty() ? !std::exchange(has_positional_, true) : flag && flag->read == read_model_name;
    const bool matters = flag != nullptr || is_model || is_listed(server_.dialect->unmodelled, argument.name);
    const bool may_hold_flags =
        argument.name.empty() || (!matters && mentions(lowercase(value.text), "args flags opts extra"));
    uses_defaults |= matters && value.has(kDefault);
    if (name.has(kDoubtful) || (is_model && value.has(kDoubtful))) {
      if (matters) name_unread(is_model ? "the model" : argument.name, "set in a branch that may not be taken");
      return {};
    }
    if (may_hold_flags && value.has(kUnknown) && value.text.starts_with('$') && (!is_model || !may_be_model(value))) {
      name_unread(value.text, "a variable with no value here");
      has_positional_ &= !is_model;
      return {};
    }
    const bool lacks_value = is_unknown(value) && !is_json(value);
    if (flag != nullptr && !is_model && (lacks_value || value.has(kDoubtful))) {
      if (lacks_value && value.text.contains("$(")) {
        return refuse_setting("command", argument.name, " is worked out as the script runs, by ", in_quotes(value.text),
                              ". Put the value in its place.");
      }
      return refuse_setting("command", argument.name,
                            value.has(kDoubtful) ? " depends on a branch of the script that may or may not be taken"
                                                 : cat(" is set by the variable ", in_quotes(value.text),
                                                       ", which has no value in the command"),
                            ". Put the value in its place, or give it in variables: NAME=value.");
    }
    if (has_word(kServedNameFlags, argument.name)) served_name = argument.value;
    kept.push_back(std::move(argument));
    return {};
  }

  std::vector<Argument> kept;
  std::vector<std::string> unread;
  std::string served_name;
  bool uses_defaults = false;

 private:
  static bool may_be_model(const Traced& value) { return !mentions(lowercase(value.text), "args flags opts extra"); }
  // A path inside it may be unknown without harm.
  static bool is_json(const Traced& value) {
    return value.text.starts_with("{\"") && !mentions(value.text, "\":$") && !value.text.contains("\": $");
  }

  void name_unread(std::string_view what, std::string_view why) {
    std::string item = cat(what.substr(0, kLongestFlagName), " (", why, ")");
    if (unread.size() < kMostUnread && std::ranges::count(unread, item) == 0) unread.push_back(std::move(item));
  }

  static constexpr std::size_t kMostUnread = 10;

  const Server& server_;
  bool has_positional_ = false;
};

Result<> sift(const Server& server, Sieve& sieve) {
  for (const Word& variable : server.variables) {
    const std::string_view name = leading_name(variable.text);
    const Traced value = variable.part(name.size() + 1);
    // Which devices are visible is rarely known, and seldom matters.
    if (name.ends_with("VISIBLE_DEVICES") && (is_unknown(value) || value.has(kDoubtful))) continue;
    KVCALC_TRY(sieve.take({std::string(name), value.text}, {}, value));
  }
  // A program with defaults of its own is listed as a switch.
  if (find_flag(*server.dialect, server.program)) sieve.kept.push_back({server.program, ""});
  for (Argument& argument : arguments_of(server)) {
    if (argument.name.empty() && argument.value == "serve") continue;
    const Traced name = server.words[argument.first_word].part(0, argument.name.size());
    const Traced value = value_of(server, argument);
    KVCALC_TRY(sieve.take(std::move(argument), name, value));
  }
  return {};
}

void read_comments(const OwnFile& file, const Server& server, ServerLaunch& read) {
  Settings said;
  for (const Comment& comment : comments_in(file.text)) {
    for (const auto& [name, value] : comment.fields.entries()) {
      if (comment.is_about(server.name) && !is_variable_name(name) && !has_word("server command source", name))
        said.set(name, value);
    }
  }
  for (const auto& [name, value] : said.entries()) {
    if (const std::string_view own = read.launch.settings[name]; !own.empty()) read.overruled.set(name, own);
    name == "model" ? void(read.launch.model = value) : void(read.launch.settings.set(name, value));
  }
  if (!said.entries().empty())
    read.warnings.push_back(
        cat("The engine does not see this comment, but the answer follows it: ", comment_text(said)));
}

Count devices_of_one_copy(const Launch& launch, Count copies) {
  const Result<Scenario> scenario = read_scenario(launch.settings);
  return scenario ? scenario->layout.devices() / copies : 0;
}

// The flags set the layout. An engine that only shares out layers takes every GPU that it is given.
void check_gpus(const Server& server, ServerLaunch& read) {
  Settings& settings = read.launch.settings;
  const Count copies = std::max<Count>(parse_tokens(server.replicas.text).value_or(1), 1);
  if (copies > 1) settings.set("replicas", digits(copies * parse_tokens(settings["replicas"]).value_or(1)));
  const Count asked = parse_tokens(server.gpus.text).value_or(0) * server.nodes;
  if (asked == 0) return;
  const auto is_own = [&](const Engine* engine) {
    return engine->dialect == server.dialect && !engine->splits_tensors;
  };
  const auto limits_devices = [](const Word& word) { return word.text == "none" || word.text.ends_with("=none"); };
  if (asked > 1 && std::ranges::any_of(engines(), is_own) && settings["pp"].empty() &&
      std::ranges::none_of(server.words, limits_devices)) {
    settings.set("pp", digits(asked));
  }
  const Count used = devices_of_one_copy(read.launch, copies);
  const auto joins_nodes = [](const Word& word) {
    return is_listed("--nnodes* --data-parallel-size-local* ray *=ray", word.text);
  };
  if (used == 0 || used == asked || (used > asked && std::ranges::any_of(server.words, joins_nodes))) return;
  read.lacks_gpus = used > asked;
  read.warnings.push_back(cat("The file asks for ", plural(asked, "GPU"), ", but its flags use ", used, ": ",
                              used > asked ? "it will not start." : "the rest stay idle."));
}

}  // namespace

Traced deploy_file::value_of(const Server& server, const Argument& argument) {
  const Word& last = server.words[argument.first_word + argument.word_count - 1];
  return last.part(last.size() - argument.value.size());
}

Result<ServerLaunch> launch_of(const OwnFile& file, const Server& server) {
  Sieve sieve(server);
  KVCALC_TRY(sift(server, sieve));
  ServerLaunch read{KVCALC_TRY(read_arguments(*server.dialect, sieve.kept)), sieve.served_name, server.remarks};
  Launch& launch = read.launch;
  read_version(server, launch);
  check_gpus(server, read);
  read_comments(file, server, read);

  const Leftovers leftovers = find_leftovers(file, server, launch.model.empty());
  const bool is_bare = server.evidence == Server::Evidence::kMention && server.words.size() <= 1;
  if (is_bare && trim(file.text).contains('\n')) sieve.unread.emplace_back("its flags (none was found in this text)");
  if (!server.unseen_variables.empty() &&
      (sieve.uses_defaults || leftovers.has_untaken_flags || launch.model.empty())) {
    sieve.unread.push_back(
        cat(server.unseen_variables.substr(0, kLongestFlagName), " (variables that are not in this text)"));
  } else if (sieve.uses_defaults || leftovers.has_untaken_flags) {
    read.warnings.emplace_back("Its variables are taken at their defaults. Give any others in variables: NAME=value.");
  }
  launch.unmodelled.insert(launch.unmodelled.end(), sieve.unread.begin(), sieve.unread.end());
  for (const std::string& item : leftovers.unread) launch.unmodelled.push_back(item);
  // A bad value is the command's fault, not that of a setting that the user never typed.
  if (const Result<Scenario> checked = read_scenario(launch.settings); !checked) {
    return refuse_setting("command", "In the launch command, ", checked.error().message);
  }
  return read;
}

}  // namespace kvcalc
