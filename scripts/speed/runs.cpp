#include "runs.hpp"

#include <cstdio>
#include <cstdlib>
#include <filesystem>
#include <fstream>
#include <iterator>
#include <map>
#include <utility>

#include "read/document.hpp"
#include "read/presets.hpp"
#include "scenario/settings.hpp"

namespace kvcalc::speed {
namespace {

using Row = std::map<std::string_view, std::string_view>;

double number_in(Row& row, std::string_view column) { return parse_number(row[column]).value_or(0); }

Result<const Model*> preset(const std::string& id) {
  static std::map<std::string, Model> models;
  if (!models.contains(id)) {
    const Json document = KVCALC_TRY(preset_document(id));
    models.emplace(id, KVCALC_TRY(read_model(document, id)));
  }
  return &models.at(id);
}

Result<Run> run_of(Row& row) {
  Settings settings;
  for (const auto& [name, cell] : row) {
    if (!cell.empty() && !name.starts_with('=') && !has_word("source model note cached-share", name))
      settings.set(name, cell);
  }
  const Scenario scenario = KVCALC_TRY(read_scenario(settings));
  const Deployment deployment = KVCALC_TRY(deploy(*KVCALC_TRY(preset(std::string(row["model"]))), scenario));
  const Lengths lengths{number_in(row, "prompt"), number_in(row, "output"), number_in(row, "cached-share")};
  const Plan plan = KVCALC_TRY(deployment.plan(std::llround(lengths.prompt + lengths.output)));
  std::optional<Work> work = work_of(deployment, plan);
  if (!work) return decline("It has no speed.");
  return Run{.source = std::string(row["source"]),
             .model = std::string(row["model"]),
             .device = std::string(row["device"]),
             .work = *std::move(work),
             .lengths = lengths,
             .users = scenario.users.real(),
             .next_token = number_in(row, "=speed.next_token_seconds"),
             .first_token = number_in(row, "=speed.first_token_seconds")};
}

}  // namespace

std::string read_file(const std::string& path) {
  std::ifstream file(path);
  if (!file) {
    std::fprintf(stderr, "Cannot read %s\n", path.c_str());
    std::exit(EXIT_FAILURE);
  }
  return {std::istreambuf_iterator<char>(file), {}};
}

std::vector<Run> read_runs(const std::string& path) {
  const std::string content = read_file(path);
  std::string_view text = content;
  const std::vector<std::string_view> columns = split(take_until(text, '\n'), '\t');
  std::vector<Run> runs;
  while (!text.empty()) {
    const std::string line(take_until(text, '\n'));
    std::string_view cells = line;
    Row row;
    for (const std::string_view column : columns) row[column] = take_until(cells, '\t');
    Result<Run> run = run_of(row);
    if (!run) {
      std::fprintf(stderr, "Left out: %s on %s: %s\n", std::string(row["model"]).c_str(),
                   std::string(row["device"]).c_str(), run.error().message.c_str());
      continue;
    }
    run->table = std::filesystem::path(path).stem();
    run->line = line;
    runs.push_back(*std::move(run));
  }
  return runs;
}

}  // namespace kvcalc::speed
