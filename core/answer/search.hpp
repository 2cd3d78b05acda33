// Inverse questions. Each searches over the deployment's engine; none has a formula of its own.
#pragma once

#include <array>
#include <map>
#include <optional>
#include <vector>

#include "answer/verdict.hpp"

namespace kvcalc {

struct Load;

struct ContextSearch {
  bool sure = false;  // at the low end of the pool's range
  Count most = kLongestContext;
  Count step = 1;
};

// The longest context at which the scenario's users fit: 0 if none does, and `most` if memory sets no limit below it.
Count longest_context(Deployment deployment, const ContextSearch& search = {});

struct Setup {
  Layout layout;
  const CacheFormat* cache_format;
  Plan plan;
};

// Finds layouts of alike devices that surely hold the scenario's users. A `load` adds that they be fast enough for it.
class SetupSearch {
 public:
  static constexpr Count kMostDevices = 10'000'000;
  static constexpr Count kMostStages = 64;

  SetupSearch(Deployment deployment, Count context);

  // For the calls that follow. False if the engine cannot run there, or the weights are not known.
  bool choose_device(const Device& device);

  // Each has the fewest devices, and no more than `most`. Of equals, the one that shares least among devices wins.
  std::optional<Setup> smallest_unstaged(const Load* load = nullptr, Count most = kMostDevices);
  // It goes past `usual_stages` only if nothing else fits, and then to twice the depth of the first that does.
  std::optional<Setup> smallest_pipeline(const Load* load = nullptr, Count most = kMostDevices,
                                         Count usual_stages = kMostStages);

  [[nodiscard]] std::vector<Layout> unstaged_layouts() const;  // of one replica

  // With the fewest replicas, from the layout's own up.
  std::optional<Setup> replicate(Layout layout, const Load* load = nullptr, Count most = kMostDevices);

  // Null for a layout that cannot run. It lasts until the next call.
  Deployment* lay_out(const Layout& layout);

 private:
  std::optional<Plan> plan_for(const Layout& layout);
  std::optional<Setup> replicate_for_memory(Layout layout, Count most_replicas);
  bool is_short_even_with(Layout layout, Count replicas);
  [[nodiscard]] Count most_requests(const Layout& layout, const Footprint* footprint);

  Deployment deployment_;
  Count context_;
  bool was_short_of_speed_ = false;  // in the last replicate(), what memory asked for was too slow
  std::vector<Count> tp_sizes_;
  std::vector<Count> layers_by_kind_;
  std::map<Count, std::vector<Bytes>> least_cache_;                     // by tp
  std::map<std::array<Count, 3>, std::optional<Deployment>> laid_out_;  // by tp, pp and dp; kept for every device
};

// The fewest devices of the scenario's own kind; with a pipeline only where that saves some, and the scenario allows
// it.
std::optional<Setup> smallest_setup(const Deployment& deployment, Count context);

}  // namespace kvcalc
