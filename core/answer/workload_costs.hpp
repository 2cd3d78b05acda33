// What requests cost: in cache and time by their length, and in money.
#pragma once

#include "answer/workload.hpp"

namespace kvcalc {

void add_waste(Workload& workload);
void add_lengths(Workload& workload, const std::vector<Count>& lengths);
void add_costs(Workload& workload);

}  // namespace kvcalc
