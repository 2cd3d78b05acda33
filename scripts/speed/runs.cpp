#include "runs.hpp"

#include <cmath>
#include <map>
#include <utility>

#include "base/units.hpp"
#include "read/document.hpp"
#include "read/presets.hpp"
#include "scenario/settings.hpp"

namespace kvcalc::speed {
namespace {

constexpr double kMillisecond = 1e-3;

Result<const Model*> preset(const std::string& id) {
  static std::map<std::string, Model> models;
  if (!models.contains(id)) {
    const Json document = KVCALC_TRY(preset_document(id));
    models.emplace(id, KVCALC_TRY(read_model(document, id)));
  }
  return &models.at(id);
}

Result<Run> read_run(Run run, std::string_view cells) {
  const auto number = [&] { return parse_number(take_until(cells, '\t')).value_or(0); };
  run.users = number();
  run.lengths.prompt = number();
  run.lengths.output = number();
  run.next_token = kMillisecond * number();
  run.first_token = kMillisecond * number();
  run.lengths.cached_share = number() / run.lengths.prompt;

  const Count context = std::llround(run.lengths.prompt + run.lengths.output);
  Settings settings;
  settings.set("users", decimal(run.users, 0)).set("context", digits(context));
  for (std::string_view setting : split(run.settings, ' ')) {
    const std::string_view name = take_until(setting, '=');
    settings.set(name, setting);
  }
  const Scenario scenario = KVCALC_TRY(read_scenario(settings));
  const Deployment deployment = KVCALC_TRY(deploy(*KVCALC_TRY(preset(run.model)), scenario));
  std::optional<Work> work = work_of(deployment, KVCALC_TRY(deployment.plan(context)));
  if (!work) return decline("It has no speed.");
  run.work = *std::move(work);

  const Architecture& shape = deployment.footprint.architecture;
  run.shape = cat(Count(std::ssize(shape.layers)), " ", shape.hidden_size, " ", shape.experts);
  run.device = scenario.device.id;
  run.chip = scenario.device.vendor == "apple" ? run.device.substr(0, run.device.rfind('-')) : run.device;
  return run;
}

}  // namespace

Result<std::vector<Run>> read_runs(std::string_view text) {
  std::vector<Run> runs;
  Run set_up;
  while (!text.empty()) {
    std::string_view line = take_until(text, '\n');
    if (line.starts_with('#')) continue;
    if (!line.starts_with('\t')) {
      set_up.source = take_until(line, '\t');
      set_up.model = take_until(line, '\t');
      set_up.settings = line;
      continue;
    }
    Result<Run> run = read_run(set_up, line.substr(1));
    if (!run) return refuse(set_up.model, " with ", set_up.settings, ": ", run.error().message);
    runs.push_back(*std::move(run));
  }
  return runs;
}

MeasuredRun as_measured(const Run& run) {
  return {.users = run.users,
          .prompt = run.lengths.prompt,
          .output = run.lengths.output,
          .cached = run.lengths.prompt * run.lengths.cached_share,
          .first_token = run.first_token,
          .next_token = run.next_token};
}

Estimate estimate_run(const Run& run, const Terms& terms) {
  return estimate_users(Pace(run.work, terms), run.lengths, run.users);
}

}  // namespace kvcalc::speed
