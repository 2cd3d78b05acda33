#include "report/grid_report.hpp"

#include <algorithm>

#include "report/answer.hpp"
#include "report/capacity.hpp"
#include "report/csv.hpp"
#include "report/speed.hpp"
#include "size/cache.hpp"

namespace kvcalc {
namespace {

std::optional<Count> known_requests(const Grid::Row& row, const Grid::Cell& cell) {
  return row.deployment.pool_known() ? std::optional(cell.plan.requests) : std::nullopt;
}

Bytes per_token(const Grid::Cell& cell, Count context) { return (cell.request + Bytes(context / 2)) / context; }

// "80gb", "4x_h200"; empty where the rows differ in it.
std::string memory_in_use(const Grid& grid) {
  std::string name;
  for (const Grid::Row& row : grid.rows) {
    const Scenario& scenario = row.deployment.scenario;
    const Bytes memory = scenario.device.memory;
    const Device* listed = find_device(scenario.device.id);
    const bool binary = memory.count() % kGiB.count() == 0;
    const Count count = scenario.layout.devices();
    std::string own = cat("_", count > 1 ? cat(digits(count), "x") : "",
                          listed && listed->memory == memory
                              ? std::string(listed->id)
                              : cat(rounded(memory.real() / (binary ? kGiB : kGB).real()), binary ? "gib" : "gb"));
    if (!name.empty() && own != name) return "";
    name = std::move(own);
  }
  for (char& letter : name) letter = letter == '-' || letter == ',' ? '_' : letter;
  return name;
}

void write_rows(const Question& question, const Grid& grid, Json& rows, std::string& csv) {
  const bool binary = question.scenario.view.units == Units::kBinary;
  append_csv_row(
      csv, {"model", "variant", "kv_bytes_per_token", "context", binary ? "kv_gib_per_request" : "kv_gb_per_request",
            cat("concurrent_requests", memory_in_use(grid)), "note"});
  for (const Grid::Row& row : grid.rows) {
    const Model& model = row.deployment.model();
    for (std::size_t column = 0; column < grid.contexts.size(); ++column) {
      const Grid::Cell& cell = row.cells[column];
      const Count context = grid.contexts[column];
      const std::optional<Count> requests = known_requests(row, cell);
      std::string note = row_note(model, row.deployment.scenario, context);
      const bool is_guessed = is_assumed(model, row.deployment.scenario);
      const bool assumed = is_guessed || !cell.plan.guesses.empty() || !question.guesses.empty();
      if (assumed && !is_guessed) append_item(note, "assumed", "; ");
      if (cell.verdict == Verdict::kTight) append_item(note, "may not fit", "; ");
      rows.push(Json::object({{"model", model.name},
                              {"variant", row.label},
                              {"kv_bytes_per_token", per_token(cell, context)},
                              {"context", context},
                              {"kv_bytes_per_request", cell.request},
                              {"concurrent_requests", requests},
                              {"confidence", assumed ? "assumed" : "exact"},
                              {"note", note}}));
      append_csv_row(csv, {model.name, row.label, digits(per_token(cell, context).count()), digits(context),
                           decimal(cell.request.real() / (binary ? kGiB : kGB).real(), 6),
                           requests ? digits(*requests) : "", note});
    }
  }
}

std::string describe_cost(const Grid::Row& row, Count context, Units units) {
  const Footprint& footprint = row.deployment.footprint;
  const Bytes first = whole_cache(footprint, 1).bytes;
  const Bytes request = whole_cache(footprint, context).bytes;
  if (request == first * context) return cat(format_size(first, units), " a token");
  return cat(format_size(request / context, units), " a token at ", format_tokens(context));
}

Json grid_table(const Question& question, const Grid& grid) {
  const Units units = question.scenario.view.units;
  const bool several = question.models.size() > 1;
  Table table("grid", "Requests that fit, by tokens per request");
  table.column("Variant", false);
  for (const Count context : grid.contexts) {
    const std::string label = format_tokens(context);
    table.column(label, true, label == cat(context) ? "" : cat(context));
  }
  std::string footnote;
  for (const Grid::Row& row : grid.rows) {
    const Model& model = row.deployment.model();
    table.row(several ? model.name : "")
        .cell(row.label)
        .set("detail", describe_cost(row, grid.contexts[grid.chosen_column], units));
    for (std::size_t column = 0; column < grid.contexts.size(); ++column) {
      const std::optional<Count> requests = known_requests(row, row.cells[column]);
      Json& cell = table.cell(requests ? cat(*requests) : "?");
      cell.set("detail", format_size(row.cells[column].request, units)).set("mark", name_of(row.cells[column].verdict));
      cell.set("apply", Json::object({{"cell", cat(digits(row.model_number), ",", digits(row.variant_number), ",",
                                                   digits(static_cast<int>(column) + 1))}}));
      if (&row == &grid.rows[grid.chosen_row] && column == grid.chosen_column) cell.set("chosen", true);
      const std::string past = describe_reach(reach_of(model, grid.contexts[column]));
      if (past.empty()) continue;
      cell.set("flag", "*");
      if (const std::string line = cat(several ? cat(model.name, ": ") : "", past); !footnote.contains(line))
        append_item(footnote, line, "; ");
    }
  }
  const bool has_no_gqa =
      std::ranges::any_of(grid.rows, [](const Grid::Row& row) { return row.deployment.scenario.kv_heads == Count(0); });
  return std::move(table).finish(
      cat("Under each count is one request's KV cache, the keys and values that it keeps for its tokens",
          question.scenario.engine == nullptr ? "." : ", before the engine's own formats and padding.",
          has_no_gqa ? " No GQA is the model as if each attention head kept its own keys and values." : "",
          footnote.empty() ? "" : cat(" * ", footnote, ".")));
}

Report grid_report(const Question& question, const Grid& grid) {
  const bool leads_with_remedy = grid.nothing_fits() && !grid.remedies.empty();
  const std::string more = leads_with_remedy ? cat("What would fit: ", grid.remedies.front().label, ".")
                           : grid.full_speed ? cat("With all ", grid.plan.requests, " at once, about ",
                                                   tokens_per_second_text(grid.full_speed->estimate), " each.")
                                             : "";
  Report report = start_capacity_report(grid.rows[grid.chosen_row].deployment, grid.plan,
                                        grid.contexts[grid.chosen_column], grid.speed, more);
  if (leads_with_remedy) add_remedies(report, grid.remedies, question.scenario.view.units);
  report.add(grid_table(question, grid));
  if (!leads_with_remedy) add_remedies(report, grid.remedies, question.scenario.view.units);
  report.add(working_block(grid.working, grid.plan, grid.speed));

  for (const std::string& reason : grid.left_out) report.note("info", reason);
  for (const Grid::Row& other : grid.rows) {
    for (const std::string& guess : other.cells[grid.chosen_column].plan.guesses) report.note("assumed", guess);
    note_levers(report, other.deployment.scenario);
    if (other.deployment.scenario.kv_heads || other.deployment.scenario.window) {
      report.note("info", "Cache variants keep the shipped weights. Other KV heads or windows would take retraining.");
    }
  }
  return report;
}

Json variant_ids(const Grid& grid) {
  Json ids = Json::array();
  for (const Variant& variant : grid.variants) ids.push(variant.id);
  return ids;
}

}  // namespace

Json report_grid(const Question& question, const Grid& grid) {
  Json left_out = Json::array();
  for (const std::string& reason : grid.left_out) left_out.push(reason);
  Json rows = Json::array();
  std::string csv;
  write_rows(question, grid, rows, csv);
  Json data =
      Json::object({{"rows", std::move(rows)}, {"variants", variant_ids(grid)}, {"left_out", std::move(left_out)}});
  data.set("speed", grid.speed ? speed_data(grid.speed->pace, grid.speed->estimate) : Json());
  return finish_answer(question, std::move(data), grid_report(question, grid), csv);
}

}  // namespace kvcalc
