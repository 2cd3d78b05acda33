// All that a deployment's speed depends on, but for the fitted terms: its bytes, its arithmetic and its hardware.
#pragma once

#include <optional>
#include <string>

#include "engine/deployment.hpp"
#include "speed/cache_work.hpp"
#include "speed/weight_work.hpp"

namespace kvcalc::speed {

// Rates are peaks, in bytes or operations a second. Unlike cards are averaged by the time that each takes.
struct Hardware {
  double bandwidth = 0;
  double flops = 0;
  bool flops_known = true;
  double spare_flops = 1;  // what some engine could multiply it by: GeForce cards double it with 16-bit sums
  bool fp4 = false;
  bool shares_memory = false;  // with the CPU
  double link = 0;             // to the other devices of a machine; 0 if they share only PCIe
  double pcie = 0;
  double machines = 1;  // that one collective spans
  double network = 0;
};

// The part of the model that lies in system memory.
struct HostWork {
  double dense_bytes = 0;
  double expert_bytes = 0;
  double cache_share = 0;
  double layers = 0;  // in which the CPU has a part
  double bandwidth = 0;
  bool bandwidth_known = true;

  [[nodiscard]] bool is_used() const { return dense_bytes + expert_bytes + cache_share > 0; }
};

struct Drafting {
  double tokens = 0;    // proposed for each step
  double accepted = 1;  // that a step yields, its own one included
  bool accepted_known = true;
  double bytes = 0;  // read to propose one
  double layers = 0;
};

// How many requests one pool runs at once.
struct Room {
  double pool_bytes = 0;
  Growth held_bytes;
  double shared_tokens = 0;  // of each prompt, held once
  double most_running = 0;   // 0: no limit
  bool reserves_output = false;
};

struct Work {
  std::string term_sets;  // the columns of fitted terms that apply; the last is the kind of device's
  bool local = false;     // a single-user engine, and not a server
  WeightWork weights;
  CacheWork cache;
  Hardware hardware;
  HostWork host;
  Drafting drafting;
  Room room;

  double hidden_bytes = 0;  // of one token's hidden vector
  double active_experts = 0;
  bool narrow_cache = false;

  double tp = 1;
  double stages = 1;
  double ranks = 1;  // data-parallel ranks that step together, because they share the experts
  double pools = 1;
  bool expert_parallel = false;
  bool graphs = true;
  bool prompts_apart = false;
  double step_tokens = 0;
  double pass_tokens = 0;
};

// Nothing where the device's bandwidth or the model's tensors are not known.
std::optional<Work> work_of(const Deployment& deployment, const Plan& plan);

}  // namespace kvcalc::speed
