#pragma once

#include <span>
#include <string>
#include <string_view>

#include "answer/compare.hpp"
#include "report/blocks.hpp"

namespace kvcalc {

// Several models side by side: the sentence, a row for each, and the charts.
Report compare_report(std::span<const Inspected> items, Count context);

std::string kinds_of_layer(const Architecture& architecture);  // "10 full attention, 52 sliding window"

// With the author's title, if there is one, and the sentence then under it.
Report titled_report(const Scenario& scenario, std::string_view sentence, std::string_view caption);

}  // namespace kvcalc
