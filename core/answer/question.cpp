#include "answer/question.hpp"

#include <algorithm>

#include "answer/home_machine.hpp"
#include "answer/idle_settings.hpp"
#include "engine/engine.hpp"
#include "scenario/setting.hpp"
#include "speed/settings.hpp"
#include "traffic/demand.hpp"

namespace kvcalc {
namespace {

constexpr Count kContextIfUnknown = 4096;
constexpr Count kContextOfList = 8192;

Result<> check_given(const GivenModel& given, Engines engines) {
  if (!given.model.draft_method.empty()) {
    return refuse(given.model.name, " is a draft head (", given.model.draft_method, "), not a model to serve. ",
                  "Give the model that it drafts for, and this as its draft-model.");
  }
  for (const auto& [name, text] : given.own.entries()) {
    if (KVCALC_TRY(find_setting(name, engines))->owner == Setting::Owner::kModel) continue;
    return refuse_setting(name, name, " is no fact about one model. Give it with the other settings.");
  }
  KVCALC_TRY(read_scenario(given.own, engines));
  return {};
}

std::string distinct_name(const std::string& wanted, const std::vector<Model>& earlier) {
  std::string name = wanted;
  for (int copy = 2; std::ranges::find(earlier, name, &Model::name) != earlier.end(); ++copy)
    name = cat(wanted, " (", copy, ")");
  return name;
}

// A running request is more likely to be a long one, and half of its output is still to come.
Result<> settle_typical_length(Question& question, std::string_view view) {
  const std::string_view given = question.settings["typical"];
  if (!has_word("capacity fit plan", view)) {
    question.scenario.typical.reset();
    question.settings.set("typical", "");
  } else if (given == "auto" || (given.empty() && view == "plan")) {
    const Count longest = view == "capacity" ? std::ranges::max(question.contexts()) : question.context();
    const traffic::Demand demand = KVCALC_TRY(traffic::read_demand(question.scenario.traffic, longest));
    const double typical =
        std::max(demand.mean_prompt + demand.mean_output, demand.mean_resident_tokens + (demand.mean_output / 2));
    if (!demand.stated || (typical >= longest.real() && question.scenario.traffic.shared_prefix == 0)) return {};
    question.scenario.typical = std::min<Count>(checked::truncate(typical), longest);
    question.settings.set("typical", digits(*question.scenario.typical));
    question.takes_typical_from_lengths = true;
  }
  return {};
}

Result<> warn_of_longer_requests(Question& question) {
  const Count context = question.context();
  const traffic::Demand demand = KVCALC_TRY(traffic::read_demand(question.scenario.traffic, context));
  if (!demand.stated || demand.longest <= context) return {};
  question.warnings.push_back(cat("Requests of up to ", plural(demand.longest, "token"),
                                  " were given, but memory is sized for ", context,
                                  " at most. A server would turn longer ones away: raise the context to hold them."));
  return {};
}

Result<> choose_engine_for_machine(Question& question) {
  const Engine* engine = offloading_engine(question.engines);
  if (engine == nullptr || !is_home_machine(question.scenario) || !question.settings["engine"].empty()) return {};
  question.scenario = KVCALC_TRY(read_scenario(question.settings.set("engine", engine->id), question.engines));
  return {};
}

Result<> drop_facts_of_one_model(Question& question) {
  for (const Setting* setting : all_settings(question.engines)) {
    if (is_of_one_model(*setting) && !question.settings[setting->name].empty())
      question.settings.set(setting->name, "");
  }
  question.scenario = KVCALC_TRY(read_scenario(question.settings, question.engines));
  return {};
}

}  // namespace

Settings Question::settings_for(const Model& model) const {
  Settings all = settings;
  for (std::size_t index = 0; index < models.size(); ++index) {
    if (&models[index] == &model) all.merge(own_settings[index]);
  }
  return all;
}

Result<Scenario> Question::scenario_for(const Model& model, const Settings& changes) const {
  Settings all = settings_for(model);
  // A stated memory corrects the scenario's own device, not another.
  if (!changes["device"].empty() && changes["device"] != scenario.device.id) all.set("memory", "");
  all.merge(changes);
  if (takes_typical_from_lengths && all["typical"] == "auto") all.set("typical", settings["typical"]);
  Scenario changed = KVCALC_TRY(read_scenario(all, engines));
  if (changed.options<SpeedOptions>().measured)
    changed.options<SpeedOptions>().measured_on = scenario.options<SpeedOptions>().measured_on;
  return changed;
}

Settings Question::lapses_in(const Scenario& changed) const {
  const auto& speed = scenario.options<SpeedOptions>();
  return speed.measured && speed.measured_on != set_up_of(changed) ? Settings().set("measured-speed", "") : Settings();
}

std::vector<Count> Question::contexts() const {
  return scenario.contexts.empty() ? std::vector<Count>{4096, 8192, 32'768, 131'072} : scenario.contexts;
}

Count Question::context() const {
  const std::vector<Count>& given = scenario.contexts;
  if (!given.empty()) {
    const Count column = scenario.view.cell.size() >= 2 ? scenario.view.cell.back() : 1;
    return column <= count_of(given) ? given[static_cast<std::size_t>(column.value() - 1)] : given.front();
  }
  if (models.empty()) return kContextOfList;
  const Engine* engine = scenario.engine;
  const Model& model = models.front();
  const bool has_own_rule = engine != nullptr && engine->default_context != nullptr;
  const Count own = has_own_rule ? engine->default_context(model, scenario) : model.context.value;
  return own > 0 ? own : kContextIfUnknown;
}

Result<Question> make_question(std::vector<GivenModel> models, Settings settings, Engines engines,
                               std::string_view view) {
  Question question{.settings = std::move(settings), .engines = engines};
  const bool is_about_one = has_word("fit plan traffic", view);
  if (is_about_one && models.size() > 1) {
    models.resize(1);
    question.warnings.push_back(cat("This answer is about the first model alone, ", models.front().model.name, "."));
  }
  for (GivenModel& given : models) {
    KVCALC_TRY(check_given(given, engines));
    given.model.name = distinct_name(given.model.name, question.models);
    question.models.push_back(std::move(given.model));
    question.own_settings.push_back(std::move(given.own));
  }
  if (models.size() == 1) question.settings.merge(question.own_settings.front());
  question.scenario = KVCALC_TRY(read_scenario(question.settings, engines));

  if (view == "models") KVCALC_TRY(choose_engine_for_machine(question));
  for (std::string& warning : idle_settings(question, view)) question.warnings.push_back(std::move(warning));
  // These answers are for users who are always there; a rate would still decide how long sessions keep their history.
  if (has_word("capacity fit models", view)) {
    question.scenario.traffic.rate = 0;
    question.settings.set("rate", "");
  }
  if (view == "models") KVCALC_TRY(drop_facts_of_one_model(question));
  KVCALC_TRY(settle_typical_length(question, view));
  if (has_word("fit plan", view)) KVCALC_TRY(warn_of_longer_requests(question));
  if (has_word("fit plan models", view) && question.scenario.contexts.size() > 1) {
    question.warnings.push_back(cat("This answer is about one context alone, ", plural(question.context(), "token"),
                                    ". The grid compares several."));
  }
  if (const std::string_view flags = question.settings["unmodelled"]; !flags.empty() && view != "model") {
    question.guesses.push_back(cat("These flags may change memory and are not modelled: ", flags, "."));
  }
  return question;
}

}  // namespace kvcalc
