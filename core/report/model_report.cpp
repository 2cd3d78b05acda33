#include "report/model_report.hpp"

#include <algorithm>
#include <string>
#include <utility>
#include <vector>

#include "read/layer_table.hpp"
#include "report/answer.hpp"
#include "report/capacity.hpp"
#include "report/compare_charts.hpp"
#include "report/compare_report.hpp"
#include "report/csv.hpp"
#include "size/cache.hpp"

namespace kvcalc {
namespace {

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
                       {"released", model.released.empty() ? Json() : Json(model.released)},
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
  return cat(describe_model(item.footprint, item.scenario), " caches ",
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

Json facts_table(const Inspected& item, const std::vector<Count>& contexts, Units units) {
  const Model& model = item.model();
  const ParameterCounts& counts = item.parameters;
  Table table("facts", "What was read");
  table.column("Fact", false).column(model.name);
  table.pair("Family", model.family.empty() ? model.model_type : model.family);
  if (!model.released.empty()) table.pair("Released", model.released);
  table.pair("Parameters", item.counted() ? cat(counts.total) : "unknown");
  if (counts.text < counts.total) table.pair("Without vision and audio", cat(counts.text));
  if (counts.active < counts.text) table.pair("Active for each token", cat(counts.active));
  table.pair("Weights in memory",
             item.footprint.weights_known ? format_size(item.footprint.weights, units) : "unknown");
  table.pair("Context length in its config", model.context.value > 0 ? cat(model.context.value) : "not stated");
  table.pair("KV cache for each token", cat(item.growth.per_token.count(), " B"));
  if (item.growth.fixed > Bytes())
    table.pair("Sliding windows and state of a request, at most", format_size(item.growth.fixed, units));
  bool any_past = false;
  for (const Count context : contexts) {
    const bool is_past = reach_of(model, context).is != Reach::Is::kWithin;
    any_past |= is_past;
    table.pair(cat("KV cache of a request of ", plural(context, "token")),
               cat(format_size(item.request(context), units), is_past ? "*" : ""));
  }
  return std::move(table).finish(any_past ? "* Past the model's native context." : "");
}

Report lone_report(const Inspected& item, const std::vector<Count>& contexts) {
  const Units units = item.scenario.view.units;
  Report report = titled_report(item.scenario, headline_of(item, units), describe_weights(item, units));
  report.add(layer_strips({&item, 1}));
  report.add(lone_growth_chart(item, std::ranges::max(contexts)));
  report.add(facts_table(item, contexts, units));
  return report;
}

std::string csv_of(const std::vector<const Inspected*>& rows, const std::vector<Count>& contexts) {
  std::string csv;
  append_csv_row(csv, {"model", "context", "kv_elements", "indexer_elements", "state_elements", "bytes", "note",
                       "bytes_per_token", "fixed_bytes", "served_weight_bytes", "layers", "model_context", "released"});
  for (const Inspected* item : rows) {
    const Model& model = item->model();
    const Footprint& footprint = item->footprint;
    for (const Count context : contexts) {
      const CacheSize size = whole_cache(footprint, context);
      append_csv_row(
          csv,
          {model.name, digits(context), digits(size.kv_elements), digits(size.indexer_elements),
           digits(size.state_elements), digits(size.bytes.count()), row_note(model, item->scenario, context),
           digits(item->growth.per_token.count()), digits(item->growth.fixed.count()),
           footprint.weights_known ? digits(footprint.weights.count()) : "", kinds_of_layer(footprint.architecture),
           model.context.value > 0 ? digits(model.context.value) : "", model.released});
    }
  }
  return csv;
}

}  // namespace

Result<Json> report_models(const Question& question) {
  const std::vector<Inspected> items = KVCALC_TRY(inspect_models(question));
  const std::vector<Count> contexts = question.contexts();
  const bool several = items.size() > 1;
  const Count context = several ? compared_context(question) : question.context();

  Report report = several ? compare_report(items, context) : lone_report(items.front(), contexts);
  note_levers(report, question.scenario);
  Working working{.units = question.scenario.view.units};
  whole_cache(items.front().footprint, context, &working);
  Json steps = steps_block(working);
  if (several) steps.set("title", cat("Working for ", short_name(items.front(), items)));
  report.add_folded(std::move(steps));

  Json data = model_data(items.front(), contexts);
  if (several) {
    Json all;
    for (const Inspected& item : items) all.push(model_data(item, contexts));
    data.set("models", std::move(all));
  }
  return finish_answer(question, std::move(data), std::move(report), csv_of(as_shown(items, context), contexts));
}

}  // namespace kvcalc
