#include "answer/idle_settings.hpp"

#include <algorithm>
#include <array>
#include <utility>

#include "engine/engine.hpp"
#include "scenario/setting.hpp"

namespace kvcalc {
namespace {

// Settings that another one overrules.
struct Overruled {
  std::string_view names;
  std::string_view by;
  std::string_view views;
};

constexpr auto kOverruled = std::to_array<Overruled>({
    {"weight-dtype load-dtype", "weights", "capacity model"},
    {"device memory", "devices", "capacity"},
    {"reserve", "kv-pool", "capacity traffic"},
    {"prices", "price", "traffic"},
});

constexpr std::string_view kNeedEngine = "engine-version launch-as";
constexpr std::string_view kNeedOffload = "ram ram-speed";

std::string_view name_of_view(std::string_view view) {
  if (view == "capacity") return "the capacity grid";
  if (view == "model") return "the model's own figures";
  if (view == "fit") return "the fit of one deployment";
  if (view == "models") return "the list of models";
  return view == "plan" ? "a plan" : "the traffic replay";
}

// The end of a sentence that starts "NAME has no effect"; empty if it has one.
std::string why_idle(const Setting& setting, const Question& question, std::string_view view) {
  if (!has_word(setting.views, view) || (view == "models" && is_of_one_model(setting)))
    return cat("on ", name_of_view(view));
  if (setting.name == "sort" && question.models.size() == 1) return "with one model";
  const Engine* engine = question.scenario.engine;
  const bool is_shared = find_shared_setting(setting.name) != nullptr;
  if (engine == nullptr) {
    const bool pages_nothing = setting.name == "prefix-caching" && view != "traffic";
    if (!is_shared || pages_nothing || has_word(kNeedEngine, setting.name)) return "without an engine";
    if (has_word(kNeedOffload, setting.name)) return "on these figures without an engine that offloads";
  } else if (!is_shared && find_engine_setting(*engine, setting.name) == nullptr) {
    return cat("in ", engine->name);
  }
  for (const Overruled& rule : kOverruled) {
    if (has_word(rule.names, setting.name) && has_word(rule.views, view) && !question.settings[rule.by].empty())
      return cat("while ", rule.by, " is set");
  }
  return "";
}

}  // namespace

std::vector<std::string> idle_settings(const Question& question, std::string_view view) {
  std::vector<std::pair<std::string, std::string>> names_by_reason;
  for (const auto& [name, text] : question.settings.entries()) {
    if (trim(text).empty()) continue;
    std::string reason = why_idle(**find_setting(name, question.engines), question, view);
    if (reason.empty()) continue;
    const auto same = std::ranges::find(names_by_reason, reason, &std::pair<std::string, std::string>::first);
    append_item(same == names_by_reason.end() ? names_by_reason.emplace_back(reason, "").second : same->second, name);
  }
  std::vector<std::string> sentences;
  sentences.reserve(names_by_reason.size());
  for (const auto& [reason, names] : names_by_reason)
    sentences.push_back(cat(names, names.contains(',') ? " have" : " has", " no effect ", reason, "."));
  return sentences;
}

}  // namespace kvcalc
