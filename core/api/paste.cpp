// Whatever was pasted or dropped: what kind of text it is, and the changes that it makes to the scenario.
#include <algorithm>

#include "api/handlers.hpp"
#include "api/log.hpp"
#include "deploy_file/secrets.hpp"
#include "engine/engine.hpp"
#include "engine/llamacpp/file_type.hpp"
#include "read/presets.hpp"
#include "report/log_report.hpp"
#include "scenario/setting.hpp"
#include "speed/measured_run.hpp"

namespace kvcalc {
namespace {

constexpr std::size_t kLookedAt = 1 << 20;

struct Pasted {
  std::string_view kind;  // "launch", "log", "metrics", "benchmark", "trace" or "other"
  Settings changes = {};
  std::optional<std::string> model = {};  // unset: the scenario's stay. Empty: the user is to be asked.
  std::string notice = {};
};

bool names_an_engine(std::string_view text) {
  return std::ranges::any_of(engines(), [&](const Engine* engine) {
    return text.contains(engine->id) || (engine->dialect != nullptr && mentions(text, engine->dialect->programs));
  });
}

bool is_trace(std::string_view text) {
  std::string start = lowercase(text.substr(0, kLookedAt));
  if (mentions(start, "\"model_type\" \"hidden_size\" \"n_layers\" \"cells\"")) return false;
  if (text.size() <= kLongestFile && (start.contains(" --") || start.contains("image:")) && names_an_engine(start))
    return false;
  std::erase_if(start, [](char character) { return character == ' ' || character == '_' || character == '-'; });
  return std::ranges::any_of(split("output completion generated response decode", ' '), [&](std::string_view kind) {
    return start.contains(cat(kind, "tokens")) || start.contains(cat(kind, "len"));
  });
}

// A script or a file may quote a log in its comments.
bool is_meant_as_log(std::string_view text) {
  if (text.size() > kLongestFile) return is_log(text);
  std::string uncommented;
  for (const std::string_view line : split(text, '\n')) {
    if (!trim(line).starts_with('#') && !line.contains("grep "))
      uncommented += cat(line.substr(0, line.find(" # ")), "\n");
  }
  return !text.starts_with("#!") && is_log(uncommented);
}

// A model that the user brought stays. A preset gives way to the one that the text names.
JsonView own_models(JsonView models) { return models.at(0)["config"] ? models : JsonView(); }

bool is_preset(std::string_view id) { return preset_document(id).has_value(); }

// Whatever the file leaves out goes back to the engine's default.
Settings without_last_launch(const Settings& given) {
  Settings cleared;
  for (const auto& [name, text] : given.entries()) {
    const Result<const Setting*> setting = find_setting(name);
    const bool is_decided = has_word("context cell kv-pool weight-dtype", name) ||
                            (setting && has_word("engine layout cache", (*setting)->group));
    if (is_decided && name != "pipelines") cleared.set(name, "");
  }
  return cleared;
}

Result<Pasted> take_launch(const Request& request, const Settings& given) {
  const std::string text = without_secrets(request.bytes);
  // Another file's server and variables are not this one's.
  const Settings with = request.body["as"].text() == "edit" ? given : Settings().set("engine", given["engine"]);
  OwnFile file = KVCALC_TRY(read_own_file(text, with, request.body["yaml"]));
  if (!choose_server(file, with["server"])) file.chosen = 0;
  Pasted pasted{"launch", without_last_launch(given)};
  pasted.changes.set("view", "plan")
      .set("source", text)
      .set("variables", without_secrets(request.body["as"] ? request.body["settings"]["variables"].text() : ""));
  if (text != request.bytes) pasted.notice = "Its keys and tokens are blanked out, so that no link holds them.";
  if (file.servers.size() > 1) {
    pasted.changes.set("server", file.server().name);
    append_item(pasted.notice,
                cat("It starts ", count_of(file.servers), " servers; this is ", in_quotes(file.server().name), "."),
                " ");
  }
  // The answer then says what is lacking, beside the fields that supply it.
  Result<ServerLaunch> server = launch_of(file, file.server());
  if (!server) return pasted;

  GivenLaunch read{.launch = std::move(server->launch)};
  const JsonView own = own_models(request.body["models"]);
  if (!settle_model(read, server->served_name, own)) {
    pasted.model = "";
    append_item(pasted.notice,
                cat("Which model is ", in_quotes(read.launch.model), "? Choose it, or paste its config.json."), " ");
    // The file's name would go with the model that is chosen next.
    const std::string type(llamacpp::format_in_name(read.launch.settings["gguf-file"]));
    if (!type.empty()) read.launch.settings.set("weight-dtype", type).set("gguf-file", "");
  } else if (!own && !read.launch.model.empty()) {
    pasted.model = read.launch.model;
  }
  pasted.changes.merge(settings_of(read.launch));
  return pasted;
}

Result<Pasted> take_log(const Request& request, Settings given) {
  const JsonView models = request.body["models"];
  const StartupLog log = KVCALC_TRY(read_log(request.bytes, given["engine"]));
  GivenLaunch named{.launch = log.launch};
  const bool is_clear = !log.launch.model.empty() && !own_models(models) && settle_model(named, "", {});
  Pasted pasted{log.is_metrics ? "metrics" : "log"};
  // The file of another model is of no use to this log.
  const JsonView chosen = models.at(0).is_text() ? models.at(0) : models.at(0)["preset"];
  if (is_clear && named.launch.model != chosen.text()) {
    pasted.model = named.launch.model;
    if (is_preset(named.launch.model) && !given["source"].empty()) {
      pasted.changes = without_last_launch(given);
      given.merge(pasted.changes);
    }
  }
  // A failure is explained without its model, rather than with the wrong one.
  const bool is_unknown = is_clear ? !is_preset(named.launch.model) : !log.launch.model.empty() && !own_models(models);
  if (is_unknown && !given["source"].empty()) pasted.model.reset();
  if (is_unknown && given["source"].empty() && log.failure) pasted.model = "";
  if (is_unknown && log.is_metrics) pasted.model.reset();

  const Result<LogCase> read = open_log(request, request.bytes, given, pasted.model ? JsonView() : models);
  if (!read && (read.error().code != Error::Code::kUnknownModel || log.is_metrics)) return Refusal(read.error());
  pasted.changes.merge(read ? read->adopted : log.launch.settings);
  if (read && read->question.models.size() == 1 && !read->adopted["source"].empty() && !own_models(models)) {
    const Result<GivenLaunch> line = read_given_launch(Settings().set("command", read->adopted["source"]), {}, {});
    if (line && !pasted.model && !line->launch.model.empty()) pasted.model = line->launch.model;
    pasted.changes.set("source", without_secrets(read->adopted["source"]));
  }
  if (!log.is_metrics) {
    pasted.changes.set("view", "plan").set("log", without_secrets(telling_lines_of(request.bytes, given["engine"])));
  } else if (read->comparison) {
    pasted.changes.merge(read->comparison->measured);
    pasted.changes.set("view", "traffic").set("log", "");
    pasted.notice = describe_metrics(*read);
    if (is_unknown)
      pasted.notice += cat(" They are of ", in_quotes(log.launch.model), ", which is taken to be the model chosen.");
  }
  return pasted;
}

Result<Pasted> take(const Request& request) {
  const std::string_view text = request.bytes;
  const Settings given = KVCALC_TRY(read_settings(request.body["settings"]));
  if (request.body["as"].text() == "edit") return take_launch(request, given);
  if (request.body["as"].text() == "log" || is_meant_as_log(text)) {
    Result<Pasted> log = take_log(request, given);
    // A benchmark's output may start with the engine's own lines.
    if (request.body["as"].text() == "log" || !speed::is_benchmark_result(text.substr(0, kLookedAt))) return log;
  }
  if (speed::is_benchmark_result(text.substr(0, kLookedAt))) {
    const std::string run = speed::measured_run_text(KVCALC_TRY(speed::read_measured_run(text)));
    return Pasted{"benchmark",
                  Settings().set("measured-speed", run),
                  {},
                  "Speeds are now scaled to this benchmark, taken as a run of the model and device chosen."};
  }
  if (is_trace(text)) return Pasted{"trace"};
  const bool seems_launch = names_an_engine(text) || text.contains(" --") || text.starts_with("--");
  if (trim(text).starts_with('{') && !seems_launch) return Pasted{"other"};
  Result<Pasted> launch = take_launch(request, given);
  return launch || seems_launch || launch.error().code == Error::Code::kNeedsYaml ? launch : Pasted{"other"};
}

}  // namespace

Result<Json> ask_blank_secrets(const Request& request) { return Json(without_secrets(request.bytes)); }

Result<Json> ask_read_paste(const Request& request) {
  const Pasted pasted = KVCALC_TRY(take(request));
  return Json::object({{"kind", pasted.kind},
                       {"changes", pasted.changes.to_json()},
                       {"model", pasted.model},
                       {"notice", pasted.notice}});
}

}  // namespace kvcalc
