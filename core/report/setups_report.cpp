#include "report/setups_report.hpp"

#include <algorithm>
#include <cmath>
#include <map>
#include <utility>

#include "report/capacity.hpp"
#include "report/chart.hpp"
#include "report/csv.hpp"
#include "report/speed.hpp"
#include "size/layout.hpp"

namespace kvcalc {
namespace {

constexpr int kShownInGroup = 6;
constexpr int kShownPipelines = 3;
constexpr double kCentsBelow = 1000;

std::string_view device_name(const RankedSetup& item) {
  return item.device.id.empty() ? "your device" : item.device.name;
}

std::string money(double amount) {
  if (amount < 1) return about(amount);
  return amount < kCentsBelow ? decimal(amount, 2) : cat(Count(checked::truncate(std::round(amount))));
}

std::string describe_precision(std::string_view weight_format, const CacheFormat& cache) {
  std::string text = weight_format.empty() ? "" : cat(weight_format, " weights");
  if (cache.bits() < 16) append_item(text, cat(cache.name, " cache"));
  return text;
}

// What the user's own choices have cost in precision stays in sight, whichever set-up is chosen.
std::string group_of(const RankedSetup& item, const Footprint& own) {
  const std::string chosen = describe_precision(own.resolved.weight_format, *own.key_format);
  const std::string precision = item.losses > 0  ? "Quantised further: measure the quality"
                                : chosen.empty() ? "As shipped"
                                                 : cat("With ", chosen);
  return item.is_second_choice && item.losses == 0 ? cat(precision, ", in a pipeline: fewer devices, slower answers")
                                                   : precision;
}

void add_row(Table& table, const RankedSetup& item, const Load& load, bool priced) {
  std::string detail = describe_layout(item.setup.layout);
  const std::string precision = describe_precision(item.weight_format, *item.setup.cache_format);
  if (item.losses > 0 && !precision.empty()) append_item(detail, precision);
  if (load.asks_for_speed())
    append_item(detail, item.binds == Binds::kSpeed ? "limited by speed" : "limited by memory");
  table.cell(cat(item.setup.layout.devices(), " × ", device_name(item)))
      .set("detail", detail)
      .set("apply", item.changes.to_json());
  if (priced) {
    Json& cell = table.cell(item.costs ? money(item.costs->hourly) : "no price");
    if (item.costs) cell.set("detail", cat(money(item.costs->monthly), " a month"));
    table.cell(item.costs && item.costs->per_million_tokens ? about(*item.costs->per_million_tokens) : "");
  }
  if (item.estimate) {
    table.cell(about(item.estimate->user_tokens_per_second())).set("detail", tokens_per_second_range(*item.estimate));
    table.cell(first_token_text(*item.estimate)).set("detail", first_token_range(*item.estimate));
  } else {
    table.cell("?");
    table.cell("?");
  }
  table.cell(cat(item.setup.plan.requests));
}

bool is_priced(const std::vector<RankedSetup>& setups) {
  return std::ranges::any_of(setups, [](const RankedSetup& item) { return item.costs.has_value(); });
}

}  // namespace

std::string describe_load(const Planning& planning) {
  const Load& load = planning.load;
  return cat(load.rate > 0 ? cat(rounded(load.rate), load.rate == 1 ? " request" : " requests", " a second")
                           : plural(load.users, "request"),
             " of ", describe_length(planning.fit.deployment.scenario, planning.fit.plan, planning.fit.context));
}

std::string describe_targets(const Targets& targets) {
  std::string text = targets.tokens_per_second ? cat(rounded(*targets.tokens_per_second), " tokens/s each") : "";
  if (targets.first_token_seconds)
    append_item(text, cat("a first token within ", rounded(*targets.first_token_seconds), " s"), " and ");
  return text;
}

std::string describe_costs(const Costs& costs) {
  return cat(money(costs.hourly), " an hour, ", money(costs.monthly), " a month",
             costs.per_million_tokens
                 ? cat(", or about ", about(*costs.per_million_tokens), " per million output tokens")
                 : "");
}

Json setups_table(const Planning& planning) {
  const std::vector<RankedSetup>& ranked = planning.ranking.setups;
  const Load& load = planning.load;
  const bool priced = is_priced(ranked);
  Table table("setups", cat(priced ? "Cheapest" : "Smallest", " set-ups for ", describe_load(planning),
                            load.targets.any() ? cat(", at ", describe_targets(load.targets)) : ""));
  table.column("Set-up", false);
  if (priced) table.column("Cost", true, "an hour").column("Cost", true, "per million output tokens");
  table.column("Tokens/s", true, "for each user")
      .column("First token", true, "TTFT")
      .column("Concurrency", true, "requests that fit");

  std::map<std::string, int> in_group;
  bool is_cut = false;
  for (const RankedSetup& item : ranked) {
    const std::string group = group_of(item, planning.fit.deployment.footprint);
    const bool is_extra = item.is_second_choice && item.losses == 0 && !ranked.front().is_second_choice;
    if (++in_group[group] > (is_extra ? kShownPipelines : kShownInGroup)) {
      is_cut = true;
    } else {
      add_row(table.row(group), item, load, priced);
    }
  }
  return std::move(table).finish(cat(
      "Ranked by ", priced ? "your prices" : "number of devices",
      ". TP splits each layer over devices, PP gives each device its own layers, and DP gives each its own requests. "
      "Serving prompts and outputs on separate devices (disaggregation) is not considered.",
      is_cut ? cat(" The CSV has all ", count_of(ranked), ".") : ""));
}

void add_frontier_chart(Report& report, const Planning& planning) {
  const std::vector<RankedSetup>& frontier = planning.ranking.frontier;
  const bool priced = is_priced(frontier);
  Chart chart("frontier", priced ? "What more speed costs" : "Faster set-ups", {"Tokens/s for each user"},
              {priced ? "Cost an hour" : "Devices"}, planning.fit.deployment.scenario.view.units);
  int lines = 0;
  std::size_t drawn = 0;
  std::vector<Chart::Point> points;
  for (std::size_t index = 0; index < frontier.size(); ++index) {
    const RankedSetup& item = frontier[index];
    if (priced && !item.costs) continue;
    points.push_back(
        {item.estimate->user_tokens_per_second(), priced ? item.costs->hourly : item.setup.layout.devices().real()});
    if (index + 1 < frontier.size() && frontier[index + 1].device.id == item.device.id) continue;
    drawn += points.size();
    chart.line(device_name(item), lines++, std::exchange(points, {}));
  }
  if (const std::optional<double> target = planning.load.targets.tokens_per_second) chart.mark("Your target", *target);
  if (drawn < 2) return;
  Json block = std::move(chart).finish();
  planning.load.asks_for_speed() || priced ? report.add(std::move(block)) : report.add_folded(std::move(block));
}

Json meets_targets_data(const Load& load, Service service) {
  return load.asks_for_speed() && service != Service::kUnknown ? Json(Served{service}.is_enough()) : Json();
}

Json setups_data(const Planning& planning, const std::vector<RankedSetup>& setups) {
  Json list = Json::array();
  for (const RankedSetup& item : setups) {
    const Layout& layout = item.setup.layout;
    const std::optional<speed::Estimate>& estimate = item.estimate;
    list.push(Json::object({
        {"device", item.device.id.empty() ? "custom" : item.device.id},
        {"devices", layout.devices()},
        {"tp", layout.tp},
        {"pp", layout.pp},
        {"dp", layout.dp},
        {"replicas", layout.replicas},
        {"kv_dtype", item.setup.cache_format->name},
        {"weight_dtype", item.weight_format.empty() ? "as stored" : item.weight_format},
        {"concurrent_requests", item.setup.plan.requests},
        {"hourly_price", item.costs ? Json(item.costs->hourly) : Json()},
        {"monthly_price", item.costs ? Json(item.costs->monthly) : Json()},
        {"price_per_million_output_tokens", item.costs ? Json(item.costs->per_million_tokens) : Json()},
        {"tokens_per_second", estimate ? Json(estimate->user_tokens_per_second()) : Json()},
        {"tokens_per_second_low", estimate ? Json(1 / estimate->next_token.high) : Json()},
        {"tokens_per_second_high", estimate ? Json(1 / estimate->next_token.low) : Json()},
        {"first_token_seconds", estimate ? Json(estimate->first_token.value) : Json()},
        {"first_token_low_seconds", estimate ? Json(estimate->first_token.low) : Json()},
        {"first_token_high_seconds", estimate ? Json(estimate->first_token.high) : Json()},
        {"meets_targets", meets_targets_data(planning.load, item.service)},
        {"binds", item.binds == Binds::kSpeed ? "speed" : "memory"},
        {"settings", item.changes.to_json()},
    }));
  }
  return list;
}

std::string setups_csv(const Planning& planning, JsonView setups, bool assumed) {
  std::string csv;
  append_csv_row(csv, {"device", "devices", "tp", "pp", "dp", "replicas", "kv_dtype", "weight_dtype",
                       "concurrent_requests", "hourly_price", "note", "monthly_price",
                       "price_per_million_output_tokens", "tokens_per_second", "first_token_seconds", "binds"});
  for (std::size_t index = 0; index < setups.size(); ++index) {
    const RankedSetup& item = planning.ranking.setups[index];
    const JsonView row = setups.at(index);
    const auto whole = [&](std::string_view key) { return row[key].dump(); };
    const auto real = [&](std::string_view key, int places) {
      return row[key] ? decimal(*row[key].number(), places) : "";
    };
    std::string note = assumed || !item.setup.plan.guesses.empty() ? "assumed" : "";
    if (item.device.memory_estimated) append_item(note, "device memory estimated", "; ");
    if (item.service == Service::kMarginal) append_item(note, "may miss the targets", "; ");
    append_csv_row(
        csv, {row["device"].text(), whole("devices"), whole("tp"), whole("pp"), whole("dp"), whole("replicas"),
              row["kv_dtype"].text(), row["weight_dtype"].text(), whole("concurrent_requests"), real("hourly_price", 2),
              note, real("monthly_price", 2), real("price_per_million_output_tokens", 3), real("tokens_per_second", 1),
              real("first_token_seconds", 3), row["binds"].text()});
  }
  return csv;
}

}  // namespace kvcalc
