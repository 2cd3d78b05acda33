// Prefix hit rate against cache size, and the tiers on that curve.
#include <algorithm>
#include <limits>

#include "report/chart.hpp"
#include "report/speed.hpp"
#include "report/workload.hpp"
#include "traffic/reuse.hpp"

namespace kvcalc {
namespace {

constexpr std::string_view kPolicies =
    "When the cache is full, LRU drops what was used longest ago, and FIFO what came first. Optimal knows the future, "
    "so no real policy does better.";

std::string hit_percent(double rate) { return cat(decimal(rate * 100, 1), "%"); }

Json curve_block(const Workload& workload) {
  const traffic::Summary& summary = workload.source.summary;
  const double token = workload.bytes_per_cached_token.real();
  Chart chart("prefix", "Prompt tokens found in the prefix cache", {"Cache size", Axis::Shows::kBytes, true},
              {"Hit rate", Axis::Shows::kShare}, workload.deployment.scenario.view.units);
  const double smallest = summary.cache_tokens(summary.fifo, summary.fifo.rates.size() - 1);
  const auto points = [&](const traffic::HitCurve& curve) {
    std::vector<Chart::Point> line;
    for (std::size_t point = curve.rates.size(); point-- > 0;) {
      const double tokens = summary.cache_tokens(curve, point);
      if (tokens >= smallest) line.push_back({tokens * token, curve.rates[point]});
    }
    return line;
  };
  chart.line("LRU", 0, points(summary.lru));
  chart.line("FIFO", 1, points(summary.fifo), true);
  chart.line("Optimal", 2, points(summary.optimal), true);
  for (const CacheTier& tier : workload.tiers) {
    if (tier.tokens > 0) chart.mark(tier.name, tier.tokens.real() * token);
  }
  return std::move(chart).finish(summary.fifo.rates.empty() ? "" : kPolicies);
}

Json tiers_block(const Workload& workload) {
  const bool offloads = workload.tiers.back().reload_seconds.has_value();
  Table table("tiers", "Prefix cache: prompt tokens that need no computing");
  table.column("Kept in", false).column("Size").column("Hit rate");
  if (offloads) table.column("Reload", true, "at least");
  for (const CacheTier& tier : workload.tiers) {
    table.row().cell(tier.name);
    table.cell(format_size(tier.size, workload.deployment.scenario.view.units))
        .set("detail", cat(tier.tokens, " tokens"));
    table.cell(hit_percent(tier.hit_rate));
    if (!offloads) continue;
    Json& cell = table.cell(tier.reload_seconds ? about_seconds(*tier.reload_seconds) : "none");
    if (tier.reload_seconds && workload.recompute_seconds) {
      cell.set("detail", cat("against ", about_seconds(*workload.recompute_seconds), " to recompute"));
    }
  }
  const traffic::Summary& summary = workload.source.summary;
  if (offloads) {
    return std::move(table).finish(cat("Each level also keeps a copy of those above it. Times are for a prompt of ",
                                       plural(summary.mean_input(), "token"), "."));
  }
  constexpr double kWorthSaying = 0.01;
  const double most = traffic::cached_share(summary, std::numeric_limits<double>::max(), 0);
  const bool could_gain = most > workload.tiers.back().hit_rate + kWorthSaying;
  return std::move(table).finish(
      could_gain ? cat("A CPU or SSD cache could raise the hit rate to ", hit_percent(most), ".") : "");
}

Json sizes_block(const Workload& workload) {
  Table table("hit-rates", "Hit rate by cache size");
  const bool has_policies = !workload.source.summary.fifo.rates.empty();
  table.column("Tokens").column("Size").column(has_policies ? "LRU" : "Hit rate");
  if (has_policies) table.column("FIFO").column("Optimal");
  for (const CacheSizeHits& hits : workload.hits) {
    table.row().cell(format_tokens(hits.tokens));
    table.cell(format_size(workload.bytes_per_cached_token * hits.tokens, workload.deployment.scenario.view.units));
    table.cell(hit_percent(hits.lru));
    if (!has_policies) continue;
    for (const double rate : {hits.fifo, hits.optimal}) table.cell(hit_percent(rate));
  }
  if (!has_policies) return std::move(table).finish();
  return std::move(table).finish(kPolicies);
}

}  // namespace

void add_prefix_blocks(Report& report, const Workload& workload) {
  if (workload.shares_prefixes() && !workload.source.summary.lru.rates.empty()) report.add(curve_block(workload));
  if (!workload.tiers.empty()) report.add(tiers_block(workload));
  if (workload.hits.empty()) return;
  if (workload.deployment.scenario.traffic.cache_tokens.empty()) {
    report.add_folded(sizes_block(workload));
  } else {
    report.add(sizes_block(workload));
  }
}

}  // namespace kvcalc
