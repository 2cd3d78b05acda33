// The Model view's drawings.
#pragma once

#include <span>
#include <string_view>

#include "answer/compare.hpp"

namespace kvcalc {

// A model's name less its owner, unless another of the models would then share it.
std::string_view short_name(const Inspected& item, std::span<const Inspected> items);

Json layer_strips(std::span<const Inspected> items);
Json lone_growth_chart(const Inspected& item, Count longest);

// For several models, coloured by the design of their caches.
Json ranked_bars(std::span<const Inspected> items, Count context);
Json growth_chart(std::span<const Inspected> items, Count context);
Json timeline_chart(std::span<const Inspected> items);  // null unless two of them can be drawn

}  // namespace kvcalc
