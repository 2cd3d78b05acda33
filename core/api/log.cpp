#include "api/handlers.hpp"
#include "report/log_report.hpp"
#include "scenario/setting.hpp"

namespace kvcalc {
namespace {

// A log with its line of flags says all there is to say of the engine and layout, so settings left from another
// deployment are cleared. Beside a log without one, they fill the gaps.
Result<bool> is_superseded(std::string_view name, const Launch& logged, const Settings& given) {
  if (name == "command" || name == "kv-pool") return true;
  if (name == "engine-version") return !given["engine"].empty() && given["engine"] != logged.settings["engine"];
  return !logged.model.empty() && has_word("engine layout cache", KVCALC_TRY(find_setting(name))->group);
}

}  // namespace

Result<Json> ask_log(const Request& request) {
  const StartupLog log = KVCALC_TRY(read_log(request.bytes));
  if (const Result<Scenario> checked = read_scenario(log.launch.settings); !checked) {
    return refuse("In the log, ", checked.error().message);
  }
  const Settings given = KVCALC_TRY(read_settings(request.body["settings"]));
  Settings kept;
  Settings adopted;
  for (const auto& [name, text] : given.entries()) {
    if (!log.launch.settings[name].empty() || text.empty()) continue;
    KVCALC_TRY(is_superseded(name, log.launch, given)) ? adopted.set(name, "") : kept.set(name, text);
  }
  const Settings logged = settings_of(log.launch);
  // The grid keeps its own lengths.
  for (const auto& [name, text] : logged.entries()) {
    if (name != "context") adopted.set(name, text);
  }

  const Question question = KVCALC_TRY(build_question(log.launch, kept, request.body["models"], "fit"));
  const LogComparison comparison = KVCALC_TRY(compare_log(question, log));
  adopted.merge(comparison.measured);
  return report_log(question, comparison, adopted, log.launch.model);
}

}  // namespace kvcalc
