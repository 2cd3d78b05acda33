#include "report/compare_charts.hpp"

#include <algorithm>
#include <array>
#include <cmath>
#include <cstddef>
#include <optional>
#include <string>
#include <utility>
#include <vector>

#include "answer/verdict.hpp"
#include "report/blocks.hpp"
#include "report/chart.hpp"

namespace kvcalc {
namespace {

using Points = std::vector<Chart::Point>;
using Shows = Axis::Shows;

constexpr std::string_view kGrowthTitle = "One request's KV cache, by its length";
constexpr std::string_view kFormula = "Dashed: what 2 × layers × KV heads × head size would give.";
constexpr std::size_t kLongestLabel = 23;
constexpr int kTones = 8;
constexpr int kPoints = 48;

// A kind of layer takes the colour of its design, as in the other charts, unless another kind has it.
int free_tone(const LayerKind& kind, const std::vector<int>& taken) {
  constexpr int kDesigns = 4;
  const int own = std::to_underlying(design_of(kind));
  if (!kind.parts.empty() && std::ranges::count(taken, own) == 0) return own;
  const auto spare = std::ranges::count_if(taken, [](int tone) { return tone >= kDesigns; });
  return kDesigns + static_cast<int>(spare % (kTones - kDesigns));
}

int tone_of(const Inspected& item) { return std::to_underlying(item.design); }

std::string_view design_name(const Inspected& item) {
  constexpr std::array kNames{"Full attention", "Sliding windows", "Latent attention (MLA)", "Recurrent or hybrid"};
  return kNames[static_cast<std::size_t>(item.design)];
}

// A long name loses its last words, or else its middle, where those tell it from its kin.
std::string label_of(const Inspected& item, std::span<const Inspected> items) {
  constexpr std::size_t kKeptAtEnd = 8;
  const std::string_view name = short_name(item, items);
  const bool is_ascii = std::ranges::all_of(name, [](char byte) { return byte >= ' ' && byte <= '~'; });
  if (name.size() <= kLongestLabel || !is_ascii) return std::string(name);
  const std::string_view start = name.substr(0, name.find_last_of("- ", kLongestLabel));
  const auto starts_so = [&](const Inspected& other) { return short_name(other, items).starts_with(start); };
  if (start.size() <= kLongestLabel && std::ranges::count_if(items, starts_so) == 1) return std::string(start);
  return cat(name.substr(0, kLongestLabel - kKeptAtEnd - 1), "…", name.substr(name.size() - kKeptAtEnd));
}

void add_key(Chart& chart, std::span<const Inspected> items) {
  for (const CacheDesign design :
       {CacheDesign::kFull, CacheDesign::kWindows, CacheDesign::kLatent, CacheDesign::kRecurrent}) {
    const auto item = std::ranges::find(items, design, &Inspected::design);
    if (item != items.end()) chart.key(design_name(*item), tone_of(*item));
  }
}

Points cache_points(const Inspected& item, const std::vector<Count>& lengths) {
  Points points;
  for (const Count length : lengths) points.push_back({length.real(), item.request(length).real()});
  return points;
}

// Empty where the formula is right, or has nothing to go on.
Points formula_points(const Inspected& item, const Points& real) {
  constexpr double kSameWithin = 0.005;
  Points points;
  for (const Chart::Point& point : real) points.push_back({point.x, item.growth.one_line_per_token.real() * point.x});
  const bool differs = std::abs(points.back().y - real.back().y) > kSameWithin * real.back().y;
  return differs && points.back().y > 0 ? points : Points();
}

}  // namespace

std::string_view short_name(const Inspected& item, std::span<const Inspected> items) {
  const auto less_owner = [](const Inspected& other) {
    const std::string_view name = other.model().name;
    return name.substr(name.find('/') + 1);
  };
  const std::string_view name = less_owner(item);
  return name.empty() || std::ranges::count(items, name, less_owner) > 1 ? std::string_view(item.model().name) : name;
}

Json layer_strips(std::span<const Inspected> items) {
  const bool several = items.size() > 1;
  Bars strips("layers", "Layers, first to last");
  std::vector<std::string_view> names;
  std::vector<int> tones;
  for (const Inspected& item : items) {
    const Architecture& architecture = item.footprint.architecture;
    strips.row(several ? short_name(item, items) : "", several ? plural(count_of(architecture.layers), "layer") : "");
    const std::vector<Count> counts = layers_by_kind(architecture);
    for (const std::size_t kind : architecture.layers) {
      const std::string& name = architecture.kinds[kind].name;
      const auto place = static_cast<std::size_t>(std::ranges::find(names, name) - names.begin());
      if (place == names.size()) {
        names.push_back(name);
        tones.push_back(free_tone(architecture.kinds[kind], tones));
      }
      Count alike;
      for (std::size_t other = 0; other < counts.size() && !several; ++other)
        alike += architecture.kinds[other].name == name ? counts[other] : 0;
      strips.segment(digits(tones[place]), 1, name, several ? "" : cat("× ", alike));
    }
  }
  return std::move(strips).finish();
}

Json lone_growth_chart(const Inspected& item, Count longest) {
  constexpr double kShortestAxis = 4096;
  // Denser at the short end, where windows fill.
  std::vector<Count> lengths;
  for (int step = 0; step <= kPoints; ++step) {
    const double share = static_cast<double>(step * step) / (kPoints * kPoints);
    lengths.push_back(checked::truncate(std::ceil(std::max(longest.real(), kShortestAxis) * share)));
  }
  Chart chart("chart", kGrowthTitle, {"Tokens per request", Shows::kTokens}, {"KV cache", Shows::kBytes},
              item.scenario.view.units);
  const Points real = cache_points(item, lengths);
  const bool wants_formula = item.scenario.options<CompareOptions>().formula.value_or(true);
  const Points formula = wants_formula ? formula_points(item, real) : Points();
  chart.line(item.model().name, 0, real);
  chart.line("The one-line formula", 0, formula, true);
  // The formula can be off by so much that the model's own line would lie flat under it.
  chart.cap(real.back().y * 2);
  return std::move(chart).finish(formula.empty() ? "" : kFormula);
}

Json ranked_bars(std::span<const Inspected> items, Count context) {
  Bars bars("ranking", cat("KV cache for one request of ", plural(context, "token")));
  bool any_past = false;
  for (const Inspected* item : sorted(items, {ModelOrder::By::kRequest, true}, context)) {
    const Bytes request = item->request(context);
    const bool is_past = reach_of(item->model(), context).is != Reach::Is::kWithin;
    any_past |= is_past;
    bars.row(short_name(*item, items), cat(format_size(request, item->scenario.view.units), is_past ? "*" : ""));
    bars.segment(digits(tone_of(*item)), request.real(), design_name(*item));
  }
  Json block = std::move(bars).finish();
  if (any_past) block.set("footnote", "* Past the model's native context.");
  return block;
}

Json growth_chart(std::span<const Inspected> items, Count context) {
  constexpr Count kShortest = 1024;
  constexpr Count kShortestEnd = 262'144;
  constexpr double kStepsADoubling = 4;
  const Scenario& scenario = items.front().scenario;
  Chart chart("chart", kGrowthTitle, {"Tokens per request (log scale)", Shows::kTokens, true},
              {"KV cache (log scale)", Shows::kBytes, true}, scenario.view.units);
  // It ends on a tick, which stand at every fourfold length.
  Count longest = kShortestEnd;
  while (longest < context) longest = longest * 4;
  std::string footnote = "Both scales are logarithmic.";
  bool any_faint = false;
  bool any_formula = false;
  for (const Inspected& item : items) {
    const Reach reach = reach_of(item.model(), longest);
    const Count native = item.model().native_context > 0 ? item.model().native_context : item.model().context.value;
    const bool fades = reach.is != Reach::Is::kWithin;
    std::vector<Count> lengths;
    for (int step = 0; lengths.empty() || lengths.back() < longest; ++step)
      lengths.push_back(checked::truncate(kShortest.real() * std::exp2(step / kStepsADoubling)));
    if (fades && native > kShortest) lengths.insert(std::ranges::lower_bound(lengths, native), native);

    const Points real = cache_points(item, lengths);
    chart.line(item.model().name, tone_of(item), real);
    chart.label(label_of(item, items));
    if (fades) chart.fade_past(native.real());
    any_faint |= fades;
    if (!scenario.options<CompareOptions>().formula.value_or(false)) continue;
    const Points formula = formula_points(item, real);
    if (formula.empty()) continue;
    chart.line(cat(item.model().name, ", one-line formula"), tone_of(item), formula, true);
    chart.label(cat(label_of(item, items), ", formula"));
    any_formula = true;
  }
  add_key(chart, items);
  if (any_faint) append_item(footnote, "A line is faint past its model's native context.", " ");
  if (any_formula) append_item(footnote, kFormula, " ");
  return std::move(chart).finish(footnote);
}

Json timeline_chart(std::span<const Inspected> items) {
  const Units units = items.front().scenario.view.units;
  Chart chart("timeline", "KV cache per token, by release date", {"Released", Shows::kYears},
              {"KV cache per token (log scale)", Shows::kBytes, true}, units);
  int drawn = 0;
  std::string undated;
  std::string flat;
  for (const Inspected* item : sorted(items, {ModelOrder::By::kRelease}, 0)) {
    const std::optional<double> year = release_year(item->model());
    const Bytes token = item->growth.per_token;
    if (!year || token == Bytes()) {
      append_item(year ? flat : undated, short_name(*item, items));
      continue;
    }
    chart.dot(label_of(*item, items), tone_of(*item), {*year, token.real()},
              cat(format_size(token, units), ", released ", item->model().released));
    ++drawn;
  }
  if (drawn < 2) return {};
  add_key(chart, items);
  return std::move(chart).finish(
      cat("The scale is logarithmic. Windows and recurrent state, which stop growing, are not counted.",
          flat.empty() ? "" : cat(" Not drawn, as the cache stops growing: ", flat, "."),
          undated.empty() ? "" : cat(" No release date (as in 2025-04-29) is known for ", undated, ".")));
}

}  // namespace kvcalc
