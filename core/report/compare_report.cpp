#include "report/compare_report.hpp"

#include <algorithm>
#include <cstddef>
#include <optional>
#include <string>
#include <utility>
#include <vector>

#include "report/compare_charts.hpp"
#include "report/scenario_words.hpp"

namespace kvcalc {
namespace {

using By = ModelOrder::By;

constexpr std::size_t kMostUnfoldedStrips = 6;

// The what-ifs, if they are the same for all.
std::optional<std::string> shared_what_ifs(std::span<const Inspected> items) {
  const auto what_ifs = [](const Inspected& item) { return describe_what_ifs(item.footprint, item.scenario); };
  const std::string first = what_ifs(items.front());
  const bool shared = std::ranges::all_of(items, [&](const Inspected& item) { return what_ifs(item) == first; });
  return shared ? std::optional(first) : std::nullopt;
}

void add_headings(Table& table, std::optional<ModelOrder> order, Count context) {
  const auto add = [&](By by, std::string_view label, bool numeric, std::string_view detail = "") {
    const bool is_current = order && order->by == by;
    const ModelOrder next{by, is_current && !order->descending};
    const std::string_view direction = order && order->descending ? "descending" : "ascending";
    table.column(label, numeric, detail).sorts(Settings().set("sort", setting_for(next)), is_current ? direction : "");
  };
  add(By::kName, "Model", false);
  add(By::kToken, "KV cache", true, "a token");
  add(By::kRequest, "KV cache", true, cat("at ", format_tokens(context)));
  add(By::kWeights, "Weights", true);
  add(By::kLayers, "Layers", false);
  add(By::kContext, "Context", true);
  add(By::kRelease, "Released", true);
}

Json rows_table(std::span<const Inspected> items, Count context, bool names_what_ifs) {
  const Scenario& scenario = items.front().scenario;
  const auto size = [&](Bytes bytes) { return format_size(bytes, scenario.view.units); };
  const std::optional<ModelOrder> order = scenario.options<CompareOptions>().order;

  Table table("facts", "The models");
  add_headings(table, order, context);
  bool any_past = false;
  bool any_fixed = false;
  for (const Inspected* item : as_shown(items, context)) {
    const Model& model = item->model();
    const bool is_past = reach_of(model, context).is != Reach::Is::kWithin;
    const bool has_fixed = item->growth.fixed > Bytes();
    any_past |= is_past;
    any_fixed |= has_fixed;
    table.row()
        .cell(short_name(*item, items))
        .set("detail", names_what_ifs ? describe_what_ifs(item->footprint, item->scenario) : "");
    table.cell(size(item->growth.per_token)).set("detail", has_fixed ? cat("+ ", size(item->growth.fixed)) : "");
    table.cell(cat(size(item->request(context)), is_past ? "*" : ""));
    table.cell(item->footprint.weights_known ? size(item->footprint.weights) : "unknown");
    table.cell(kinds_of_layer(item->footprint.architecture));
    table.cell(model.context.value > 0 ? format_tokens(model.context.value) : "not stated");
    table.cell(model.released.empty() ? "unknown" : model.released);
  }
  std::string footnote =
      any_fixed ? "The + figure is the most that sliding windows and recurrent state add to a request." : "";
  if (any_past) append_item(footnote, "* Past the model's native context.", " ");
  return std::move(table).finish(footnote);
}

}  // namespace

std::string kinds_of_layer(const Architecture& architecture) {
  const std::vector<Count> counts = layers_by_kind(architecture);
  std::vector<std::pair<std::string_view, Count>> named;
  for (std::size_t kind = 0; kind < counts.size(); ++kind) {
    const std::string_view name = architecture.kinds[kind].name;
    const auto same = std::ranges::find(named, name, &std::pair<std::string_view, Count>::first);
    (same == named.end() ? named.emplace_back(name, 0) : *same).second += counts[kind];
  }
  std::string words;
  for (const auto& [name, count] : named) {
    if (count > 0) append_item(words, cat(count, " ", name));
  }
  return words;
}

Report titled_report(const Scenario& scenario, std::string_view sentence, std::string_view caption) {
  const std::string& title = scenario.options<CompareOptions>().title;
  return title.empty() ? Report(sentence, caption) : Report(title, cat(sentence, " ", caption));
}

Report compare_report(std::span<const Inspected> items, Count context) {
  const Scenario& scenario = items.front().scenario;
  const std::vector<const Inspected*> ranked = sorted(items, {By::kRequest}, context);
  const auto size = [&](const Inspected* item) { return format_size(item->request(context), scenario.view.units); };
  const auto name = [&](const Inspected* item) { return short_name(*item, items); };
  const std::optional<std::string> what_ifs = shared_what_ifs(items);
  const std::string models =
      cat(plural(count_of(items), "model"), what_ifs.value_or("").empty() ? "" : cat(" (", what_ifs.value_or(""), ")"));

  const bool all_alike = ranked.front()->request(context) == ranked.back()->request(context);
  const std::string range = all_alike ? size(ranked.front()) : cat(size(ranked.front()), " to ", size(ranked.back()));
  const std::string ends = all_alike ? cat("the same in all ", models)
                                     : cat(models, ", from ", name(ranked.front()), " to ", name(ranked.back()));
  // Each model's own weights stand in the table, but a cache type is always shared, and the charts rest on it.
  Scenario shared = scenario;
  shared.weights.reset();
  const std::string of_all = what_ifs ? "" : describe_what_ifs(items.front().footprint, shared);
  Report report = titled_report(
      scenario, cat("A request of ", plural(context, "token"), " takes ", range, " of KV cache: ", ends, "."),
      cat("The KV cache is the GPU memory that each request holds beside the model's weights.",
          of_all.empty() ? "" : cat(" Counted with: ", of_all, ".")));

  report.add(ranked_bars(items, context));
  report.add(rows_table(items, context, !what_ifs));
  report.add(growth_chart(items, context));
  if (Json timeline = timeline_chart(items); timeline.view()) report.add(std::move(timeline));
  if (items.size() > kMostUnfoldedStrips) {
    report.add_folded(layer_strips(items));
  } else {
    report.add(layer_strips(items));
  }
  return report;
}

}  // namespace kvcalc
