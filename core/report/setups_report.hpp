// Ranked set-ups as a table, a chart, data and CSV.
#pragma once

#include <string>

#include "answer/planning.hpp"
#include "report/blocks.hpp"

namespace kvcalc {

// "50 users of 32,768 tokens", "2.5 requests a second of typically 1,200 tokens (32,768 at most)".
std::string describe_load(const Planning& planning);
std::string describe_targets(const Targets& targets);  // "30 tokens/s each and a first token within 2 s"
std::string describe_costs(const Costs& costs);        // "20.00 an hour, 14,600 a month, …"

Json setups_table(const Planning& planning);
void add_frontier_chart(Report& report, const Planning& planning);

Json meets_targets_data(const Load& load, Service service);  // null where there is none, or the speed is not known
Json setups_data(const Planning& planning, const std::vector<RankedSetup>& setups);
std::string setups_csv(const Planning& planning, JsonView setups, bool assumed);

}  // namespace kvcalc
