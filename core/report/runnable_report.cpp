#include "report/runnable_report.hpp"

#include <algorithm>
#include <array>
#include <utility>

#include "answer/variants.hpp"
#include "report/answer.hpp"
#include "report/capacity.hpp"
#include "report/csv.hpp"
#include "report/scenario_words.hpp"
#include "report/setups_report.hpp"
#include "report/speed.hpp"

namespace kvcalc {
namespace {

constexpr std::array kTiers{"Wholly on the device", "Partly in system memory: slower",
                            "Under 4 bits a weight: much quality is lost"};

std::string describe_placement(const Runnable& run) {
  const Offloaded& host = run.offloaded;
  std::string moved;
  if (host.expert_layers > 0) append_item(moved, cat("experts of ", plural(host.expert_layers, "layer")));
  if (host.layers > 0) append_item(moved, plural(host.layers, "layer"), " and ");
  if (moved.empty() && host.dense > Bytes()) moved = "MLP weights";
  if (host.layers == 0 && host.cache > Bytes()) append_item(moved, "the cache", " and ");
  return moved.empty() ? "all on the device" : cat(moved, " in RAM");
}

std::string_view precision_of(const Runnable& run) {
  return run.weight_format.empty() ? std::string_view(run.model->weights.format) : run.weight_format;
}

std::string billions(Count parameters) { return cat(rounded(parameters.real() / 1e9), "B"); }

Settings choice_of(const Runnable& run) { return Settings(run.changes).set("model", run.model->name); }

std::string note_of(const Runnable& run) {
  std::string note = describe_reach(run.reach);
  if (!run.step_needed.empty()) append_item(note, run.step_needed, "; ");
  if (run.is_assumed) append_item(note, "assumed", "; ");
  return note;
}

Json models_table(const RunnableList& list) {
  const Units units = list.scenario.view.units;
  const std::string_view order = list.scenario.options<ListOrder>().by;
  Table table("models", "Models that run");
  const auto sorted_column = [&](std::string_view label, std::string_view detail, std::string_view by) {
    table.column(label, true, detail).sorts(Settings().set("rank-by", by), order == by ? "descending" : "");
  };
  table.column("Model", false);
  sorted_column("Parameters", "", "size");
  table.column("Weights");
  sorted_column("Tokens/s", "for each user", "speed");
  table.column("Longest context");
  sorted_column("Released", "", "date");

  // By size alone, the list would open with the slowest and coarsest.
  const bool is_grouped = order == "size";
  std::vector<const Runnable*> rows;
  rows.reserve(list.runs.size());
  for (const Runnable& run : list.runs) rows.push_back(&run);
  if (is_grouped) std::ranges::stable_sort(rows, {}, &Runnable::tier);
  for (const Runnable* row : rows) {
    const Runnable& run = *row;
    std::string detail = is_grouped && run.tier == Runnable::Tier::kOnDevice ? "" : describe_placement(run);
    if (run.cache_format->bits() < 16) append_item(detail, cat(run.cache_format->name, " cache"));
    if (const std::string note = note_of(run); !note.empty()) append_item(detail, note, "; ");
    table.row(is_grouped ? kTiers[std::to_underlying(run.tier)] : "")
        .cell(run.model->name)
        .set("detail", detail)
        .set("apply", choice_of(run).to_json());
    Json& size = table.cell(billions(run.parameters.total));
    if (run.parameters.active < run.parameters.text / 2)
      size.set("detail", cat(billions(run.parameters.active), " active"));
    table.cell(format_size(run.weights, units)).set("detail", precision_of(run));
    Json& speed = table.cell(run.estimate ? about(run.estimate->user_tokens_per_second()) : "?");
    if (run.estimate) speed.set("detail", tokens_per_second_range(*run.estimate));
    table.cell(cat(run.longest_context));
    table.cell(run.model->released.substr(0, 7));
  }
  return std::move(table).finish(
      "Each is at the finest precision that the devices hold, down to 4 bits; after that, system memory comes before "
      "coarser weights. kvcalc does not rank quality: fewer bits cost some, and larger is not always better.");
}

std::string describe_left_out(const RunnableList& list) {
  std::string reasons;
  const auto add = [&](Count count, std::string_view reason) {
    if (count > 0) append_item(reasons, cat(count, " ", reason));
  };
  add(list.too_large, "too large");
  add(list.too_slow, "too slow");
  add(list.too_short, "made for a shorter context");
  add(list.refused, "that this engine or layout cannot run");
  return reasons.empty() ? "" : cat("Left out: ", reasons, ".");
}

Report models_report(const RunnableList& list) {
  const Scenario& scenario = list.scenario;
  const Targets& targets = scenario.options<Targets>();
  const std::string changes = describe_changes(scenario, scenario.key_format, scenario.weight_format);
  Report report(cat(list.runs.empty() ? "No model" : plural(count_of(list.runs), "model"),
                    list.runs.size() > 1 ? " run for " : " runs for ", plural(scenario.users, "user"), " at ",
                    plural(list.context, "token"), targets.any() ? cat(", with ", describe_targets(targets)) : "",
                    changes.empty() ? "" : cat(" (", changes, ")"), ": ", describe_hardware(scenario),
                    scenario.engine != nullptr ? cat(" under ", scenario.engine->name) : "", "."),
                describe_left_out(list));
  if (!list.runs.empty()) report.add(models_table(list));

  const bool could_offload = scenario.engine != nullptr && scenario.engine->offloads && scenario.device.pcie > 0;
  if (could_offload && !scenario.host.memory && list.too_large > 0)
    report.note("info", "State your system memory (ram) to add the models that run partly from it.");
  const auto timed = std::ranges::find_if(list.runs, [](const Runnable& run) { return run.estimate.has_value(); });
  if (timed != list.runs.end()) {
    const speed::Lengths& lengths = timed->estimate->lengths;
    report.note("info",
                cat("Speeds are estimates, for prompts of ", plural(checked::truncate(lengths.prompt), "token"),
                    " and outputs of ", Count(checked::truncate(lengths.output)), ". Shorter prompts are faster."));
  } else if (!list.runs.empty()) {
    report.note(targets.any() ? "warning" : "info",
                "Speed is not known: choose a listed device, or state bandwidth and tflops.");
  }
  if (std::ranges::any_of(list.runs, &Runnable::is_assumed))
    report.note("assumed", "Rows marked assumed rest on a guess, and their plans name it.");
  note_estimated_memory(report, scenario.device);
  return report;
}

Json row_data(const Runnable& run) {
  const std::optional<speed::Estimate>& estimate = run.estimate;
  return Json::object({
      {"model", run.model->name},
      {"released", run.model->released.empty() ? Json() : Json(run.model->released)},
      {"parameters", run.parameters.total},
      {"active_parameters", run.parameters.active},
      {"weight_dtype", precision_of(run)},
      {"weight_bytes", run.weights},
      {"kv_dtype", run.cache_format->name},
      {"placement", describe_placement(run)},
      {"system_memory_bytes", run.offloaded.total()},
      {"tokens_per_second", estimate ? Json(estimate->user_tokens_per_second()) : Json()},
      {"tokens_per_second_low", estimate ? Json(1 / estimate->next_token.high) : Json()},
      {"tokens_per_second_high", estimate ? Json(1 / estimate->next_token.low) : Json()},
      {"max_context", run.longest_context},
      {"confidence", run.is_assumed ? "assumed" : "exact"},
      {"note", note_of(run)},
      {"settings", run.changes.to_json()},
  });
}

}  // namespace

Json report_runnable(const Question& question, const RunnableList& list) {
  Json rows = Json::array();
  std::string csv;
  append_csv_row(csv, {"model", "released", "parameters", "weight_dtype", "weight_bytes", "kv_dtype", "placement",
                       "tokens_per_second", "max_context", "note"});
  for (const Runnable& run : list.runs) {
    rows.push(row_data(run));
    append_csv_row(csv, {run.model->name, run.model->released, digits(run.parameters.total), precision_of(run),
                         digits(run.weights.count()), run.cache_format->name, describe_placement(run),
                         run.estimate ? decimal(run.estimate->user_tokens_per_second(), 1) : "",
                         digits(run.longest_context), note_of(run)});
  }
  const Engine* engine = list.scenario.engine;
  Json data = Json::object({{"engine", engine != nullptr ? Json(engine->id) : Json()},
                            {"context", list.context},
                            {"users", list.scenario.users},
                            {"rows", std::move(rows)}});
  return finish_answer(question, std::move(data), models_report(list), csv);
}

}  // namespace kvcalc
