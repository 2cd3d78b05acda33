#pragma once

#include <string>

#include "answer/workload.hpp"
#include "report/blocks.hpp"

namespace kvcalc {

// For programs.
Json workload_data(const Workload& workload);
std::string workload_csv(JsonView data);

// For people.
Report workload_report(const Workload& workload);

// The report's parts.
void add_serving_blocks(Report& report, const Workload& workload);
void add_prefix_blocks(Report& report, const Workload& workload);
void add_cost_blocks(Report& report, const Workload& workload);
void add_working(Report& report, const Workload& workload);
void add_notes(Report& report, const Workload& workload);

}  // namespace kvcalc
