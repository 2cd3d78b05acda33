// Inverse questions. Each searches over the deployment's engine; none has a formula of its own.
#pragma once

#include <array>
#include <map>
#include <optional>

#include "answer/verdict.hpp"

namespace kvcalc {

// The longest context at which the scenario's users fit: 0 if none does, kLongestContext if memory sets no limit.
Count longest_context(Deployment deployment, bool sure = false);

struct Setup {
  Layout layout;
  const CacheFormat* cache_format;
  Plan plan;
};

// Finds the valid layout of the fewest devices that surely holds the scenario's users.
class SetupSearch {
 public:
  SetupSearch(Deployment deployment, Count context);
  std::optional<Setup> smallest_on(const Device& device);

 private:
  bool choose_cache_again();
  void try_pipelines(Count tp, Count dp, Count shallowest, Count deepest);
  const Result<Footprint>& footprint_for(const Layout& layout);
  std::optional<Plan> plan_for(const Layout& layout);

  Deployment deployment_;
  Count context_;
  std::vector<Count> tp_sizes_;
  std::map<std::array<Count, 3>, Result<Footprint>> footprints_;  // by tp, pp and dp; the same on every device
  std::optional<Layout> best_;
};

inline std::optional<Setup> smallest_setup(const Deployment& deployment, Count context) {
  return SetupSearch(deployment, context).smallest_on(deployment.scenario.device);
}

}  // namespace kvcalc
