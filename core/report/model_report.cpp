#include "report/model_report.hpp"

#include <algorithm>
#include <cmath>

#include "read/layer_table.hpp"
#include "report/answer.hpp"
#include "report/capacity.hpp"
#include "report/chart.hpp"
#include "report/csv.hpp"
#include "size/cache.hpp"
#include "size/cache_growth.hpp"

namespace kvcalc {
namespace {

// One model as the view shows it: whole, on no device.
struct Inspected {
  Footprint footprint;
  ParameterCounts parameters;
  CacheGrowth growth;

  [[nodiscard]] const Model& model() const { return *footprint.model; }
  [[nodiscard]] bool counted() const { return !model().weights.tensors.empty(); }
};

Json model_data(const Inspected& item, const std::vector<Count>& contexts) {
  const Model& model = item.model();
  Json cache = Json::array();
  for (const Count context : contexts) {
    const CacheSize size = whole_cache(item.footprint, context);
    cache.push(Json::object({{"context", context},
                             {"kv_elements", size.kv_elements},
                             {"indexer_elements", size.indexer_elements},
                             {"state_elements", size.state_elements},
                             {"bytes", size.bytes}}));
  }
  const auto counted = [&](Json value) { return item.counted() ? std::move(value) : Json(); };
  return Json::object({{"model", model.name},
                       {"model_type", model.model_type},
                       {"parameters", counted(item.parameters.total)},
                       {"text_parameters", counted(item.parameters.text)},
                       {"active_parameters", counted(item.parameters.active)},
                       {"weight_bytes", counted(item.parameters.stored)},
                       {"weight_format", model.weights.format},
                       {"served_weight_bytes", item.footprint.weights_known ? Json(item.footprint.weights) : Json()},
                       {"model_context", model.context.value > 0 ? Json(model.context.value) : Json()},
                       {"fixed_bytes", item.growth.fixed},
                       {"bytes_per_token", item.growth.per_token},
                       {"layers", layer_table_of(model.architecture)},
                       {"cache", std::move(cache)}});
}

std::string headline_of(const Inspected& item, Units units) {
  const CacheGrowth& growth = item.growth;
  const std::string per_token = cat(format_size(growth.per_token, units), " a token");
  const std::string fixed =
      cat(growth.windowed ? "up to " : "a fixed ", format_size(growth.fixed, units), " a request");
  return cat(item.model().name, " caches ",
             growth.fixed == Bytes()       ? per_token
             : growth.per_token == Bytes() ? cat(fixed, ", however long")
                                           : cat(per_token, ", plus ", fixed),
             ".");
}

std::string describe_weights(const Inspected& item, Units units) {
  const ParameterCounts& counts = item.parameters;
  if (!item.counted()) return "Its weights cannot be counted from this file.";
  return cat(format_parameters(counts.total), " parameters",
             counts.active < counts.text ? cat(", ", format_parameters(counts.active), " active") : "", ": ",
             format_size(counts.stored, units), " as stored (", item.model().weights.format, ").");
}

Json layer_strips(const std::vector<Inspected>& items) {
  Bars strips("layers", "Layers, first to last");
  std::vector<std::string_view> names;
  for (const Inspected& item : items) {
    const Architecture& architecture = item.footprint.architecture;
    strips.row(items.size() > 1 ? item.model().name : "",
               items.size() > 1 ? plural(count_of(architecture.layers), "layer") : "");
    const std::vector<Count> counts = layers_by_kind(architecture);
    for (const std::size_t kind : architecture.layers) {
      const std::string& name = architecture.kinds[kind].name;
      if (!std::ranges::contains(names, name)) names.push_back(name);
      Count alike;
      for (std::size_t other = 0; other < counts.size(); ++other)
        alike += architecture.kinds[other].name == name ? counts[other] : 0;
      const auto tone = (std::ranges::find(names, name) - names.begin()) % 8;
      strips.segment(digits(tone), 1, name, items.size() > 1 ? "" : cat("× ", alike));
    }
  }
  return std::move(strips).finish();
}

Json growth_chart(const std::vector<Inspected>& items, const std::vector<Count>& contexts, Units units) {
  constexpr int kPoints = 48;
  const double longest = std::max(std::ranges::max(contexts).real(), 4096.0);
  Chart chart("chart", "One request's cache, by its length", {"Tokens per request", Axis::Shows::kTokens},
              {"Cache", Axis::Shows::kBytes}, units);
  int tone = 0;
  double largest = 0;
  for (const Inspected& item : items) {
    std::vector<Chart::Point> real;
    std::vector<Chart::Point> formula;
    for (int step = 0; step <= kPoints; ++step) {
      // Denser at the short end, where windows fill.
      const Count context = checked::truncate(std::ceil(longest * step * step / (kPoints * kPoints)));
      real.push_back({context.real(), whole_cache(item.footprint, context).bytes.real()});
      formula.push_back({context.real(), (item.growth.one_line_per_token * context).real()});
    }
    const bool differs = std::abs(formula.back().y - real.back().y) > 0.005 * real.back().y && formula.back().y > 0;
    largest = std::max(largest, real.back().y);
    chart.line(item.model().name, tone, std::move(real));
    if (differs)
      chart.line(items.size() > 1 ? cat(item.model().name, ", one-line formula") : "The one-line formula", tone,
                 std::move(formula), true);
    ++tone;
  }
  // The formula can be off by so much that the models could not be told apart under it.
  chart.cap(largest * 2);
  return std::move(chart).finish();
}

Json facts_table(const std::vector<Inspected>& items, const std::vector<Count>& contexts, Units units) {
  Table table("facts", "What was read");
  table.column("Fact", false);
  for (const Inspected& item : items) table.column(item.model().name);
  const auto add = [&](std::string_view label, const auto& text_of) {
    table.row().cell(label);
    for (const Inspected& item : items) table.cell(text_of(item));
  };
  const auto counted = [](const Inspected& item, Count count) { return item.counted() ? cat(count) : "unknown"; };
  add("Family", [](const Inspected& item) {
    return item.model().family.empty() ? item.model().model_type : item.model().family;
  });
  add("Parameters", [&](const Inspected& item) { return counted(item, item.parameters.total); });
  if (std::ranges::any_of(items, [](const Inspected& item) { return item.parameters.text < item.parameters.total; })) {
    add("Without vision and audio", [&](const Inspected& item) { return counted(item, item.parameters.text); });
  }
  if (std::ranges::any_of(items, [](const Inspected& item) { return item.parameters.active < item.parameters.text; })) {
    add("Active for a token", [&](const Inspected& item) { return counted(item, item.parameters.active); });
  }
  add("Weights as served", [&](const Inspected& item) {
    return item.footprint.weights_known ? format_size(item.footprint.weights, units) : "unknown";
  });
  add("Context in its config", [](const Inspected& item) {
    return item.model().context.value > 0 ? cat(item.model().context.value) : "not stated";
  });
  add("Cache for each token", [](const Inspected& item) { return cat(item.growth.per_token.count(), " B"); });
  add("Windows and state, at most", [&](const Inspected& item) { return format_size(item.growth.fixed, units); });
  for (const Count context : contexts) {
    add(cat("A request of ", plural(context, "token")), [&](const Inspected& item) {
      return cat(format_size(whole_cache(item.footprint, context).bytes, units),
                 reach_of(item.model(), context).is == Reach::Is::kWithin ? "" : "*");
    });
  }
  const bool any_past = std::ranges::any_of(items, [&](const Inspected& item) {
    return reach_of(item.model(), std::ranges::max(contexts)).is != Reach::Is::kWithin;
  });
  return std::move(table).finish(any_past ? "* Past the model's native context." : "");
}

}  // namespace

Result<Json> report_models(const Question& question) {
  Scenario scenario = question.scenario;
  scenario.layout = {};
  const Units units = scenario.view.units;
  const std::vector<Count> contexts = question.contexts();

  std::vector<Inspected> items;
  Json all = Json::array();
  std::string csv;
  append_csv_row(csv, {"model", "context", "kv_elements", "indexer_elements", "state_elements", "bytes", "note"});
  for (const Model& model : question.models) {
    Footprint footprint = KVCALC_TRY(make_footprint(model, scenario, as_stated(scenario),
                                                    serve_weights(model, scenario.weight_format, scenario.weights)));
    const CacheGrowth growth = cache_growth(footprint);
    const Inspected& item = items.emplace_back(std::move(footprint), count_parameters(model), growth);
    all.push(model_data(item, contexts));
    for (const Count context : contexts) {
      const CacheSize size = whole_cache(item.footprint, context);
      append_csv_row(csv,
                     {model.name, digits(context), digits(size.kv_elements), digits(size.indexer_elements),
                      digits(size.state_elements), digits(size.bytes.count()), row_note(model, scenario, context)});
    }
  }

  Report report(headline_of(items.front(), units), describe_weights(items.front(), units));
  note_levers(report, scenario);
  report.add(layer_strips(items));
  report.add(growth_chart(items, contexts, units));
  report.add(facts_table(items, contexts, units));
  Working working{.units = units};
  whole_cache(items.front().footprint, question.context(), &working);
  report.add_folded(steps_block(working));

  Json data(all.view().at(0));
  if (items.size() > 1) data.set("models", std::move(all));
  return finish_answer(question, std::move(data), std::move(report), csv);
}

}  // namespace kvcalc
