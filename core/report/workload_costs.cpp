// What a request costs in time, room and money, and the levers that lower it.
#include "report/workload.hpp"

namespace kvcalc {
namespace {

Json lengths_block(const Workload& workload) {
  const Scenario& scenario = workload.deployment.scenario;
  const LengthCosts& first = workload.lengths.front();
  Table table("latency", "One request, by its length");
  table.column("Tokens", false).column("Room", true, cat(format_tokens(first.tokens), " = 1"));
  if (first.first_token_seconds) table.column("First token", true, "at least");
  if (first.token_seconds) table.column("Next token", true, "at least");
  table.column("Transfer", true, "at least");
  for (const LengthCosts& costs : workload.lengths) {
    table.row().cell(format_tokens(costs.tokens)).set("detail", format_size(costs.cache, scenario.view.units));
    table.cell(rounded(costs.room));
    for (const auto& seconds :
         {costs.first_token_seconds, costs.token_seconds, std::optional(costs.transfer_seconds)}) {
      if (seconds) table.cell(format_seconds(*seconds));
    }
  }
  return std::move(table).finish(cat(
      first.token_seconds
          ? "Physical bounds for a request alone, from peak arithmetic and memory bandwidth: real servers are slower. "
          : "",
      "Transfer is of its cache, at ", format_size(scenario.traffic.network_link, scenario.view.units), " a second."));
}

Json cost_block(const Workload& workload) {
  Table table("cost", cat("Cost, at ", rounded(workload.hourly_price), " an hour"));
  table.column("Load", false)
      .column("Per request")
      .column("Per million", true, "of all tokens")
      .column("Per million", true, "output tokens");
  for (const Cost& cost : workload.costs) {
    const bool full = cost.load == "full";
    table.row()
        .cell(full ? "Full load" : "This rate")
        .set("detail", cat(full ? "about " : "", rounded(full ? *workload.full->rate : workload.rate), " a second"));
    table.cell(rounded(cost.per_request));
    table.cell(rounded(cost.per_million_tokens));
    table.cell(cost.per_million_output_tokens ? rounded(*cost.per_million_output_tokens) : "none");
  }
  return std::move(table).finish("In the price's currency. Each column spreads the whole cost.");
}

Json levers_block(const Workload& workload) {
  const Engine* engine = workload.deployment.scenario.engine;
  Bars bars("levers", "Room gained by each lever; its quality has to be measured, not calculated");
  for (const Lever& lever : workload.levers) {
    std::string engines;
    for (const EngineName& offering : lever.offered_by) append_item(engines, offering.name);
    const bool offered = engine == nullptr ? !engines.empty() : engines.contains(engine->name);
    bars.row(lever.name, cat(decimal(lever.gain, 1), "×"), engines.empty() ? "research code" : engines);
    if (offered) {
      bars.segment("cache", lever.gain, cat("In ", engine == nullptr ? "a serving engine" : engine->name));
    } else {
      bars.segment("weights", lever.gain, engine == nullptr ? "In none" : cat("Not in ", engine->name));
    }
  }
  return std::move(bars).finish();
}

}  // namespace

void add_cost_blocks(Report& report, const Workload& workload) {
  report.add(lengths_block(workload));
  if (!workload.costs.empty()) report.add(cost_block(workload));
  if (!workload.levers.empty()) report.add(levers_block(workload));
}

}  // namespace kvcalc
