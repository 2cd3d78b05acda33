// llama-server as it starts for a scenario.
#pragma once

#include <optional>
#include <vector>

#include "engine/llamacpp/buffers.hpp"
#include "engine/plan.hpp"

namespace kvcalc::llamacpp {

inline constexpr Count kMostSlots = 256;  // LLAMA_MAX_SEQ

// One device once the caches are allocated.
struct Load {
  std::size_t device;
  const Holding* holding;
  Bytes memory;
  Bytes cache;
  Bytes state;
  Buffers buffers;
  Bytes kept;  // the user's reserve and overhead, the cache of experts, and the operating system's share
  Bytes pool;  // what is left for cache and state

  [[nodiscard]] Bytes spare() const { return pool - cache - state; }
};

// Its footprint and scenario must outlive it.
struct Server {
  const Footprint& footprint;
  const Scenario& scenario;
  LlamaCppOptions options;
  Rules rules;
  Draft draft;
  std::vector<double> shares = {};  // -ts
  Placement placement = {};

  // What the flags allocate. Those that are unset are sized for so many requests.
  [[nodiscard]] Cells cells(Count requests, Count context) const;
  [[nodiscard]] Cells cells_for_users(Count context) const;

  [[nodiscard]] Load load(std::size_t device, const Cells& cells) const;
  [[nodiscard]] Load fullest(const Cells& cells) const;
  [[nodiscard]] Offloaded offloaded(const Cells& cells) const;

  // Whether every device has room, and system memory. `sure` takes the buffers at the top of their range.
  [[nodiscard]] bool devices_hold(const Cells& cells, bool sure) const;
  [[nodiscard]] bool host_holds(const Cells& cells) const;

  // Deals the layers out again, as the options and shares now say.
  void place();
  // The same, with the shares that fill the devices most evenly.
  void place_to_suit(const Cells& cells);
};

// Unlike devices get the shares that suit the scenario's users at that context, unless the options have some.
Result<Server> start_server(const Footprint& footprint, const Scenario& scenario, const LlamaCppOptions& options,
                            const Build& build, Count context);

// With the scenario's own options and version.
Result<Server> start_server(const Footprint& footprint, const Scenario& scenario, Count context);

}  // namespace kvcalc::llamacpp
