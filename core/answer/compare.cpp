#include "answer/compare.hpp"

#include <algorithm>
#include <string>
#include <string_view>
#include <utility>

#include "size/cache.hpp"

namespace kvcalc {
namespace {

using By = ModelOrder::By;

constexpr Count kComparedContext = 32'768;

CacheDesign overall_design(const Architecture& architecture) {
  CacheDesign design = CacheDesign::kFull;
  for (const std::size_t kind : architecture.layers) design = std::max(design, design_of(architecture.kinds[kind]));
  return design;
}

std::optional<double> figure_of(const Inspected& item, By by, Count context) {
  const auto if_known = [](bool known, double figure) { return known ? std::optional(figure) : std::nullopt; };
  switch (by) {
    case By::kToken:
      return item.growth.per_token.real();
    case By::kRequest:
      return item.request(context).real();
    case By::kWeights:
      return if_known(item.footprint.weights_known, item.footprint.weights.real());
    case By::kLayers:
      return count_of(item.footprint.architecture.layers).real();
    case By::kContext:
      return if_known(item.model().context.value > 0, item.model().context.value.real());
    case By::kRelease:
      return release_year(item.model());
    case By::kName:
      break;
  }
  return 0;
}

}  // namespace

CacheDesign design_of(const LayerKind& kind) {
  CacheDesign design = CacheDesign::kFull;
  for (const CachePart& part : kind.parts) {
    if (part.is_state()) return CacheDesign::kRecurrent;
    if (part.keeps != CachePart::Keeps::kEverything) design = std::max(design, CacheDesign::kWindows);
    if (part.holds == CachePart::Holds::kLatent) design = CacheDesign::kLatent;
  }
  return design;
}

Bytes Inspected::request(Count context) const { return whole_cache(footprint, context).bytes; }

Result<std::vector<Inspected>> inspect_models(const Question& question) {
  std::vector<Inspected> items;
  items.reserve(question.models.size());
  for (const Model& model : question.models) {
    Scenario scenario = KVCALC_TRY(question.scenario_for(model));
    scenario.layout = {};
    Footprint footprint = KVCALC_TRY(make_footprint(model, scenario, as_stated(scenario),
                                                    serve_weights(model, scenario.weight_format, scenario.weights)));
    const CacheGrowth growth = cache_growth(footprint);
    const CacheDesign design =
        std::max(overall_design(footprint.architecture), growth.windowed ? CacheDesign::kWindows : CacheDesign::kFull);
    items.push_back({std::move(scenario), std::move(footprint), count_parameters(model), growth, design});
  }
  return items;
}

Count compared_context(const Question& question) {
  const std::vector<Count>& given = question.scenario.contexts;
  return given.empty() ? kComparedContext : std::ranges::max(given);
}

std::vector<const Inspected*> sorted(std::span<const Inspected> items, ModelOrder order, Count context) {
  struct Keyed {
    std::optional<double> figure;
    std::string name;  // less its owner
    const Inspected* item;
  };
  const auto precedes = [&](const Keyed& left, const Keyed& right) {
    if (!left.figure || !right.figure) return left.figure && !right.figure;
    const Keyed& low = order.descending ? right : left;
    const Keyed& high = order.descending ? left : right;
    return order.by == By::kName ? low.name < high.name : low.figure < high.figure;
  };
  std::vector<Keyed> rows;
  for (const Inspected& item : items) {
    const std::string_view name = item.model().name;
    Keyed row{figure_of(item, order.by, context), lowercase(name.substr(name.find('/') + 1)), &item};
    const auto place = std::ranges::upper_bound(rows, row, precedes);
    rows.insert(place, std::move(row));
  }
  std::vector<const Inspected*> ordered;
  ordered.reserve(rows.size());
  for (const Keyed& row : rows) ordered.push_back(row.item);
  return ordered;
}

std::vector<const Inspected*> as_shown(std::span<const Inspected> items, Count context) {
  if (const auto order = items.front().scenario.options<CompareOptions>().order) return sorted(items, *order, context);
  std::vector<const Inspected*> given;
  for (const Inspected& item : items) given.push_back(&item);
  return given;
}

std::optional<double> release_year(const Model& model) {
  constexpr double kFirstYear = 2000;
  constexpr double kLastYear = 2100;
  constexpr double kMonths = 12;
  constexpr double kLongestMonth = 31;
  std::string_view date = model.released;
  const std::optional<double> year = parse_number(take_until(date, '-'));
  const std::optional<double> month = parse_number(take_until(date, '-'));
  if (!year || !month || *year < kFirstYear || *year > kLastYear || *month < 1 || *month > kMonths) return std::nullopt;
  return *year + (*month - 1 + (parse_number(date).value_or(1) - 1) / kLongestMonth) / kMonths;
}

}  // namespace kvcalc
