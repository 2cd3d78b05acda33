#include "answer/grid.hpp"

#include <algorithm>

#include "size/cache.hpp"

namespace kvcalc {
namespace {

constexpr Count kMostCells = 20'000;
constexpr Count kShownFirst = 32'768;

Result<Grid::Row> make_row(const Model& model, const Scenario& scenario, const Variant& variant,
                           const std::vector<Count>& contexts) {
  Grid::Row row{.variant = variant,
                .label = variant_label(scenario, variant),
                .deployment = KVCALC_TRY(deploy_variant(model, scenario, variant))};
  for (const Count context : contexts) {
    Plan plan = KVCALC_TRY(row.deployment.plan(context));
    const Verdict verdict = verdict_of(row.deployment, plan);
    row.cells.push_back({whole_cache(row.deployment.footprint, context).bytes, std::move(plan), verdict});
  }
  return row;
}

// A cell is named by its row and column, or by its model, variant and column, which outlast rows that come and go.
std::size_t chosen_row(const std::vector<Grid::Row>& rows, const std::vector<Count>& cell) {
  if (cell.size() == 2) return cell[0] <= count_of(rows) ? static_cast<std::size_t>(cell[0].value() - 1) : 0;
  std::size_t chosen = 0;
  for (std::size_t index = rows.size(); cell.size() == 3 && index-- > 0;) {
    if (rows[index].model_number != cell[0]) continue;
    chosen = index;
    if (rows[index].variant_number == cell[1]) break;
  }
  return chosen;
}

std::size_t chosen_column(const std::vector<Count>& contexts, const Model& model, const std::vector<Count>& cell) {
  if (cell.size() >= 2 && cell.back() <= count_of(contexts)) return static_cast<std::size_t>(cell.back().value() - 1);
  const Count longest = model.context.value > 0 ? std::min(kShownFirst, model.context.value) : kShownFirst;
  std::size_t chosen = 0;
  for (std::size_t column = 0; column < contexts.size(); ++column) {
    if (contexts[column] <= longest) chosen = column;
  }
  return chosen;
}

Result<> explain_chosen_cell(const Question& question, Grid& grid) {
  grid.chosen_row = chosen_row(grid.rows, question.scenario.view.cell);
  const Grid::Row& row = grid.rows[grid.chosen_row];
  grid.chosen_column = chosen_column(grid.contexts, row.deployment.model(), question.scenario.view.cell);
  const Count context = grid.contexts[grid.chosen_column];
  grid.working.units = question.scenario.view.units;
  grid.plan = KVCALC_TRY(row.deployment.plan(context, &grid.working));
  if (needs_remedy(row.cells[grid.chosen_column].verdict)) {
    grid.remedies = KVCALC_TRY(
        find_remedies(question, row.variant.changes, row.deployment, context, smallest_setup(row.deployment, context)));
  }
  if (row.cells[grid.chosen_column].verdict == Verdict::kShort) return {};
  const traffic::Demand demand = KVCALC_TRY(demand_of(row.deployment.scenario, context));
  grid.speed = speed_of(row.deployment, grid.plan, demand);
  if (grid.speed && grid.plan.requests > row.deployment.scenario.users) {
    const auto& [pace, estimate] = *grid.speed;
    grid.full_speed = {pace, speed::estimate_users(pace, estimate.lengths, grid.plan.requests.real())};
  }
  return {};
}

}  // namespace

bool Grid::nothing_fits() const {
  return std::ranges::all_of(rows, [](const Row& row) {
    return std::ranges::all_of(row.cells, [](const Cell& cell) { return cell.verdict == Verdict::kShort; });
  });
}

Result<Grid> make_grid(const Question& question) {
  Grid grid{.contexts = question.contexts(), .variants = KVCALC_TRY(variants_of(question))};
  if (count_of(question.models) * count_of(grid.variants) * count_of(grid.contexts) > kMostCells) {
    return refuse("A grid can have at most ", kMostCells, " cells. Use fewer models, variants or contexts.");
  }

  std::optional<Error> first_refusal;
  for (const Model& model : question.models) {
    const std::size_t first_row = grid.rows.size();
    for (const Variant& variant : grid.variants) {
      Result<Scenario> scenario = question.scenario_for(model, variant.changes);
      if (!scenario) return refuse_setting("variants", scenario.error().message);
      Result<Grid::Row> row = make_row(model, *scenario, variant, grid.contexts);
      if (row) {
        row->model_number = &model - question.models.data() + 1;
        row->variant_number = &variant - grid.variants.data() + 1;
        const auto same = [&](const Grid::Row& other) { return other.label == row->label; };
        if (std::ranges::none_of(std::span(grid.rows).subspan(first_row), same)) grid.rows.push_back(std::move(*row));
        continue;
      }
      // What the scenario itself asks for is not a variant to leave out: a lone model that cannot run so is refused.
      const bool is_the_scenario = variant.changes.entries().empty() && question.models.size() == 1;
      if (is_the_scenario) return Refusal(row.error());
      if (!first_refusal) first_refusal = row.error();
      const std::string label = variant_label(*scenario, variant);
      grid.left_out.push_back(cat("“", label, "” is left out for ", model.name, ". ", row.error().message));
    }
  }
  if (grid.rows.empty()) return Refusal(first_refusal.value_or(Error{"The grid has no variants."}));
  KVCALC_TRY(explain_chosen_cell(question, grid));
  return grid;
}

}  // namespace kvcalc
