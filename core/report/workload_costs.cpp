// What a request costs in time, room and money, and the levers that lower it.
#include <utility>

#include "report/speed.hpp"
#include "report/workload.hpp"

namespace kvcalc {
namespace {

Json lengths_block(const Workload& workload) {
  const Scenario& scenario = workload.deployment.scenario;
  Table table("latency", "One request alone, by the length of its prompt");
  table.column("Prompt", false).column("KV cache");
  if (workload.pace) table.column("First token", true, "TTFT").column("Tokens/s");
  for (const LengthCosts& costs : workload.lengths) {
    table.row().cell(format_tokens(costs.tokens));
    table.cell(format_size(costs.cache, scenario.view.units))
        .set("detail", cat(about_seconds(costs.transfer_seconds), " to send"));
    if (costs.speed) {
      table.cell(first_token_text(*costs.speed)).set("detail", first_token_range(*costs.speed));
      table.cell(about(costs.speed->user_tokens_per_second())).set("detail", tokens_per_second_range(*costs.speed));
    }
  }
  return std::move(table).finish(cat("Sending the KV cache to another machine takes at least the time shown, at ",
                                     format_size(scenario.traffic.network_link, scenario.view.units), " a second."));
}

Json cost_block(const Workload& workload) {
  Table table("cost", cat("Cost, at ", rounded(workload.hourly_price), " an hour"));
  table.column("Load", false)
      .column("Per request")
      .column("Per million", true, "tokens in and out")
      .column("Per million", true, "output tokens");
  for (const Cost& cost : workload.costs) {
    const bool full = cost.load == Cost::Load::kFull;
    const auto figure = full ? about : rounded;
    table.row().cell(full ? "Full load" : "This rate").set("detail", cat(figure(cost.rate), " served a second"));
    table.cell(figure(cost.per_request));
    table.cell(figure(cost.per_million_tokens));
    table.cell(cost.per_million_output_tokens ? figure(*cost.per_million_output_tokens) : "none");
  }
  return std::move(table).finish("In the price's currency. Each column divides the whole cost by what is served.");
}

std::string lever_detail(const Lever& lever) {
  std::string detail;
  for (const EngineName& engine : lever.engines) append_item(detail, engine.name);
  if (!detail.empty()) detail = cat("in ", detail);
  if (lever.offer == Lever::Offer::kResearch) detail = "in no serving engine";
  if (lever.at_engine_limit) append_item(detail, "up to the limit on running requests", "; ");
  return detail;
}

Json levers_block(const Workload& workload) {
  Bars bars("levers", "Ways to fit more requests");
  const std::string_view rest = workload.deployment.scenario.engine != nullptr
                                    ? "Not available with this engine and device"
                                    : "In one engine at most, or not on this device";
  bool folded = false;
  for (const Lever& lever : workload.levers) {
    const bool is_here = lever.offer == Lever::Offer::kHere;
    if (!lever.leads() && !std::exchange(folded, true)) bars.fold(rest);
    bars.row(lever.name, cat(decimal(lever.gain, 1), "×"), lever_detail(lever));
    bars.segment(is_here ? "cache" : "weights", lever.gain);
    if (!lever.changes.entries().empty()) bars.apply(lever.changes);
  }
  Json block = std::move(bars).finish();
  block.set("footnote", "A smaller KV cache can change the model's answers, so test it first.");
  return block;
}

}  // namespace

void add_cost_blocks(Report& report, const Workload& workload) {
  report.add(lengths_block(workload));
  if (!workload.costs.empty()) report.add(cost_block(workload));
  if (!workload.levers.empty()) report.add(levers_block(workload));
}

}  // namespace kvcalc
