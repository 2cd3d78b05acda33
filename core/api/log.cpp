#include "api/log.hpp"

#include "api/handlers.hpp"
#include "engine/log/plain_log.hpp"
#include "report/log_report.hpp"
#include "scenario/setting.hpp"

namespace kvcalc {
namespace {

constexpr std::string_view kOfTheFile = "source server variables launch-as";

// A log with its line of flags says all there is to say of the engine and layout, so settings left from another
// deployment are cleared. Beside a log without one, they fill the gaps.
Result<bool> is_superseded(std::string_view name, const StartupLog& log, const Settings& given) {
  const std::string_view engine = log.launch.settings["engine"];
  const bool is_another_engine = !engine.empty() && !given["engine"].empty() && given["engine"] != engine;
  if (has_word(kOfTheFile, name) || name == "engine-version") return is_another_engine;
  if (name == "kv-pool") return !log.failure || !log.measured[name].empty();
  const std::string_view group = KVCALC_TRY(find_setting(name))->group;
  if (is_another_engine && group == "engine") return true;
  // A server's log knows nothing of its replicas.
  return !log.launch.model.empty() && log.has_all_flags && name != "replicas" && has_word("engine layout cache", group);
}

bool are_same(std::string_view one, std::string_view other) {
  return one == other || (parse_tokens(one) && parse_tokens(one) == parse_tokens(other)) ||
         (parse_share(one) && parse_share(one) == parse_share(other));
}

// The command that a terminal shows above its output.
std::string leading_command(std::string_view text) {
  const std::string plain = plain_log(trim(text).substr(0, kLongestFile));
  std::size_t end = plain.find('\n');
  while (end != std::string::npos && end > 0 && plain[end - 1] == '\\') end = plain.find('\n', end + 1);
  const std::string command = plain.substr(0, end);
  const Result<OwnFile> file = command.contains(" -") ? read_own_file(command, {}, {}) : refuse();
  return file && file->server().evidence == deploy_file::Server::Evidence::kNamed ? command : "";
}

Result<Question> question_of(const Request& request, const LogCase& read, const Launch& launch, const Settings& kept,
                             JsonView models) {
  Result<Question> question = build_question(request.parts, launch, kept, models, "fit");
  if (question || !read.log.failure || models.size() > 0) return question;
  Settings settings = settings_of(launch);
  settings.merge(kept);
  Question bare = KVCALC_TRY(make_question({}, std::move(settings), request.parts.engines, "fit"));
  bare.notes.push_back(
      cat(launch.model.empty() ? "The log does not name its model" : cat(in_quotes(launch.model), " is no preset"),
          ". Give the model to set the log beside a prediction."));
  return bare;
}

}  // namespace

Result<LogCase> open_log(const Request& request, std::string_view text, Settings given, JsonView models) {
  if (given["command"].empty() && given["source"].empty()) given.set("command", leading_command(text));
  Result<GivenLaunch> line = read_given_launch(given, models, request.body["yaml"]);
  if (!line) return Refusal(line.error());
  Settings adopted;
  if (!given["command"].empty()) {
    adopted = settings_of(line->launch).set("source", given["command"]).set("command", "");
    Settings all = adopted;
    all.merge(given.set("command", ""));
    given = std::move(all);
    adopted.merge(given);
  }
  LogCase read{.log = KVCALC_TRY(read_log(text, given["engine"]))};
  const StartupLog& log = read.log;
  if (const Result<Scenario> checked = read_scenario(log.launch.settings); !checked) {
    return refuse("In the log, ", checked.error().message);
  }

  GivenLaunch logged{.launch = log.launch};
  if (logged.launch.model.empty()) logged.launch.model = line->launch.model;
  if (const Result<> settled = settle_model(logged, "", models); !settled) {
    if (line->launch.model.empty() && !log.failure) return Refusal(settled.error());
    if (!line->launch.model.empty()) logged.launch.model = line->launch.model;
  }
  Settings kept;
  for (const auto& [name, value] : given.entries()) {
    const std::string_view said = logged.launch.settings[name];
    if (value.empty() || name == "log") continue;
    if (said.empty()) {
      KVCALC_TRY(is_superseded(name, log, given)) ? adopted.set(name, "") : kept.set(name, value);
    } else if (!are_same(said, value) && !has_word("memory engine-version gguf-file", name) && !value.contains(',')) {
      logged.warnings.push_back(
          cat("The log says ", name, " ", said, ", which counts in the place of ", in_quotes(value), "."));
    }
  }
  adopted.merge(logged.launch.settings);
  if (!given["log"].empty()) adopted.set("log", "");
  if (!log.launch.unmodelled.empty()) adopted.set("unmodelled", settings_of(log.launch)["unmodelled"]);
  if (!log.launch.unmodelled.empty()) kept.set("unmodelled", adopted["unmodelled"]);
  read.adopted = std::move(adopted);

  read.question = KVCALC_TRY(question_of(request, read, logged.launch, kept, models));
  if (!kept["source"].empty()) add_reading(*line, read.question);
  add_reading(logged, read.question);
  if (!read.question.models.empty()) {
    if (logged.launch.model.empty() && !line->file) {
      read.question.notes.push_back(
          cat("The log does not name its model. It is taken to be ", read.question.models.front().name, "."));
    }
    Result<LogComparison> comparison = read.question.scenario.engine == nullptr
                                           ? refuse("The log does not name its engine. Set engine.")
                                           : compare_log(read.question, log);
    if (!comparison && !log.failure) return Refusal(comparison.error());
    comparison ? void(read.comparison = *std::move(comparison))
               : read.question.warnings.push_back(comparison.error().message);
  }
  if (log.failure)
    read.diagnosis = diagnose(*log.failure, read.question, read.comparison ? read.comparison->measured : log.measured);
  return read;
}

Result<Json> ask_log(const Request& request) {
  const Settings given = KVCALC_TRY(read_settings(request.body["settings"]));
  const std::string_view text = request.bytes.empty() ? given["log"] : request.bytes;
  return report_log(KVCALC_TRY(open_log(request, text, given, request.body["models"])));
}

}  // namespace kvcalc
