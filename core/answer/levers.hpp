// What each cache format and eviction method would gain under one workload.
#pragma once

#include <string>
#include <string_view>
#include <vector>

#include "engine/engines.hpp"
#include "size/footprint.hpp"
#include "traffic/serving.hpp"

namespace kvcalc {

struct Lever {
  std::string name;
  std::string setting;                      // as a variant of the grid: kv-dtype:fp8
  std::vector<EngineName> offered_by = {};  // none for research code
  double gain = 1;                          // times as many requests in the same pool
};

// Each in place of the footprint's own format or eviction, the greatest gain first. Those that gain nothing are left
// out.
std::vector<Lever> rank_levers(const Footprint& footprint, const traffic::Summary& summary,
                               const traffic::Server& server, bool shares_prefixes);

}  // namespace kvcalc
