#include "answer/compare_options.hpp"

#include <algorithm>
#include <array>
#include <cstddef>
#include <string_view>
#include <utility>

#include "scenario/setting.hpp"

namespace kvcalc {
namespace {

using enum Setting::Unit;

constexpr std::size_t kLongestTitle = 300;

// Each of ModelOrder::By in turn, rising and then falling.
constexpr std::string_view kOrders =
    "name name-desc token token-desc request request-desc weights weights-desc layers layers-desc "
    "context context-desc released released-desc";

void read_order(Scenario& scenario, SettingValue& value) {
  const auto orders = split(kOrders, ' ');
  const auto place = std::ranges::find(orders, value.text) - orders.begin();
  scenario.options<CompareOptions>().order = ModelOrder{static_cast<ModelOrder::By>(place / 2), place % 2 == 1};
}

void read_title(Scenario& scenario, SettingValue& value) {
  if (value.text.size() > kLongestTitle) value.problem = "It takes a line of text, up to 300 bytes.";
  scenario.options<CompareOptions>().title = value.text;
}

constexpr auto kSettings = std::to_array<Setting>({
    {"title", "Title", "view", kText, 0, 0, "none", "Your own headline for the Model view and its pictures.",
     read_title, "", "model"},
    {"sort", "Order", "view", kChoice, 0, 0, "as given",
     "The column that orders a comparison of models; -desc puts the largest first.", read_order, kOrders, "model"},
    {"formula", "Formula's lines", "view", kSwitch, 0, 0, "for a lone model",
     "Dashed lines for 2 × layers × KV heads × head size, where a model's cache differs from that.",
     [](Scenario& s, SettingValue& v) { s.options<CompareOptions>().formula = v.on; }, "", "model"},
});

}  // namespace

std::string setting_for(ModelOrder order) {
  const auto column = static_cast<std::size_t>(std::to_underlying(order.by));
  return std::string(split(kOrders, ' ')[2 * column + (order.descending ? 1 : 0)]);
}

std::span<const Setting> compare_settings() { return kSettings; }

}  // namespace kvcalc
