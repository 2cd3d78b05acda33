#include "deploy_file/write/wanted.hpp"

#include "deploy_file/comments.hpp"
#include "deploy_file/given.hpp"
#include "engine/deployment.hpp"
#include "scenario/setting.hpp"

namespace kvcalc {
namespace deploy_file {
namespace {

// They change how the model is read, which a deployment of the model as it was read cannot show.
constexpr std::string_view kReadersSettings = "hf-overrides draft-model";

bool is_of_launch(std::string_view name) {
  if (has_word("command source server variables launch-as log unmodelled pipelines", name)) return false;
  const Result<const Setting*> setting = find_setting(name);
  return has_word("context kv-pool overhead", name) ||
         (setting && has_word("cache weights layout engine", (*setting)->group));
}

struct Answered {
  Deployment deployment;
  Count context;
};

Result<Answered> answer_for(const Question& question, const Settings& settings) {
  Question asked{.models = question.models, .scenario = KVCALC_TRY(read_scenario(settings))};
  return Answered{KVCALC_TRY(deploy(question.models.front(), asked.scenario)), asked.context()};
}

// The figures of an answer, as one text. Empty if there is none.
std::string figures_of(const Question& question, const Settings& settings) {
  const Result<Answered> answered = answer_for(question, settings);
  if (!answered) return "";
  const Result<Plan> plan = answered->deployment.plan(answered->context);
  if (!plan) return "";
  std::string figures;
  for (const Count figure : {answered->context, answered->deployment.scenario.layout.devices(), plan->requests,
                             plan->weights.count(), plan->pool.count(), plan->request.count(),
                             plan->kv_tokens.value_or(0), plan->allocated_cache.value_or(Bytes()).count()}) {
    append_item(figures, digits(figure));
  }
  for (const std::string_view name : split(kReadersSettings, ' ')) figures += settings[name];
  return figures;
}

}  // namespace

Result<std::string> Wanted::command(const Settings& under) const {
  const auto& [deployment, context] = KVCALC_TRY(answer_for(question, under));
  return write_launch(deployment.footprint, deployment.scenario, context);
}

Result<Settings> Wanted::read_back(const Server& server, std::string_view comments) const {
  const OwnFile file{.text = std::string(comments), .passed_over = std::vector<bool>(comments.size())};
  ServerLaunch read = KVCALC_TRY(launch_of(file, server));
  GivenLaunch given{.launch = std::move(read.launch)};
  KVCALC_TRY(settle_model(given, read.served_name, Json::array().push(model().name)));
  for (const auto& [name, text] : settings.entries()) {
    if (!is_of_launch(name)) given.launch.settings.set(name, text);
  }
  return given.launch.settings;
}

Settings Wanted::unsaid(const Settings& read) const {
  const std::string goal = figures_of(question, settings);
  if (figures_of(question, read) == goal) return {};
  Settings all = read;
  all.merge(settings);
  Settings tried = settings;
  Settings fields;
  for (const auto& [name, text] : all.entries()) {
    if (read[name] == settings[name]) continue;
    if (figures_of(question, Settings(tried).set(name, read[name])) == goal) {
      tried.set(name, read[name]);
    } else {
      fields.set(name, settings[name]);
    }
  }
  return fields;
}

std::vector<std::string> remarks_in(std::string_view command) {
  std::vector<std::string> remarks;
  for (const std::string_view line : split(command, '\n')) {
    if (line.starts_with("# ")) remarks.emplace_back(line.substr(2));
  }
  return remarks;
}

}  // namespace deploy_file

namespace {

using namespace deploy_file;

Result<WrittenLaunch> write_command(const Wanted& wanted) {
  WrittenLaunch written{"command", KVCALC_TRY(wanted.command(wanted.settings))};
  const OwnFile file = KVCALC_TRY(read_own_file(written.text, {}, {}));
  const Settings unsaid = wanted.unsaid(KVCALC_TRY(wanted.read_back(file.server())));
  if (!unsaid.entries().empty()) written.text.insert(0, cat("# ", comment_text(unsaid), "\n"));
  return written;
}

}  // namespace

Result<WrittenLaunch> write_out(const Question& question, const Settings& changes) {
  Wanted wanted{question, question.settings_for(question.models.front())};
  if (!changes["device"].empty()) wanted.settings.set("memory", "");
  wanted.settings.merge(changes);
  wanted.scenario = KVCALC_TRY(read_scenario(wanted.settings));
  if (wanted.scenario.engine == nullptr) return refuse_setting("engine", "Choose an engine to get its launch command.");
  // Of several lengths, the answer is about one.
  if (wanted.scenario.contexts.size() > 1) wanted.settings.set("context", digits(question.context()));
  const std::string_view form = wanted.settings["launch-as"];
  if (form.empty() && question.file && question.file->server().dialect == wanted.scenario.engine->dialect) {
    return mend_file(wanted, *question.file);
  }
  if (form.empty() || form == "command") return write_command(wanted);
  Result<WrittenLaunch> container = write_container(wanted, form);
  if (container) return container;
  WrittenLaunch command = KVCALC_TRY(write_command(wanted));
  command.notes.push_back(container.error().message);
  return command;
}

}  // namespace kvcalc
