#include "speed/work.hpp"

#include <algorithm>
#include <cmath>

namespace kvcalc::speed {
namespace {

constexpr double kFlopsPerByte = 100;  // of a device with no stated rate; listed ones run from 25 to 400
constexpr double kActivationBytes = 2;

Hardware hardware_of(const Scenario& scenario, double joined) {
  const Device& device = scenario.device;
  const bool linked = device.bandwidth > 2.01e12;
  return {.bandwidth = device.bandwidth,
          .flops = device.flops > 0 ? device.flops : kFlopsPerByte * device.bandwidth,
          .flops_known = device.flops > 0,
          .short_sums = device.name.contains("GeForce") ? 2.0 : 1.0,
          .fp4 = device.fp4,
          .link = linked ? (device.fp4 ? 900e9 : 450e9) : 0,
          .pcie = device.fp4 ? 64e9 : 32e9,
          .machines = std::ceil(joined / device.per_machine.real()),
          .network = 50e9};
}

// Kernels are written and tuned for each of these apart.
std::string_view kind_of_device(const Device& device, const Hardware& hardware, bool local) {
  if (device.vendor != "nvidia") return device.vendor;
  if (local) return device.vendor;
  if (hardware.link == 0) return "nvidia-card";
  return device.fp4 ? "blackwell" : device.fp8 ? "hopper" : "ampere";
}

std::string term_sets_of(const Scenario& scenario, const Hardware& hardware) {
  const std::string sets(scenario.engine != nullptr ? scenario.engine->speed_terms : "server");
  const std::string_view kind = std::string_view(sets).substr(0, sets.find(' '));
  return cat(sets, " ", kind, ":", kind_of_device(scenario.device, hardware, kind == "local"));
}

Room room_of(const Footprint& footprint, const Plan& plan) {
  const Batching& batching = plan.batching;
  Room room{.pool_bytes = batching.pool.value_or(plan.pool).real(),
            .held_bytes = {.fixed = batching.fixed.real()},
            .most_running = batching.most_running.real(),
            .reserves_output = batching.reserves_output};
  for (const auto& [bytes, until] : batching.ramps) room.held_bytes.add(bytes, until > 0 ? until.value() : kEndless);
  if (batching.ramps.empty() && batching.fixed == Bytes()) room.held_bytes = held_bytes(footprint);
  return room;
}

}  // namespace

std::optional<Work> work_of(const Deployment& deployment, const Plan& plan) {
  const Scenario& scenario = deployment.scenario;
  const Footprint& footprint = deployment.footprint;
  const Architecture& shape = footprint.architecture;
  const Layout& layout = footprint.layout;
  if (scenario.device.bandwidth == 0 || deployment.model().weights.tensors.empty()) return std::nullopt;
  Work work{.weights = weight_work(deployment),
            .cache = cache_work(footprint),
            .room = room_of(footprint, plan),
            .layers = static_cast<double>(shape.layers.size()),
            .hidden_bytes = kActivationBytes * shape.hidden_size.real(),
            .active_experts = shape.active_experts.real(),
            .narrow_cache = footprint.key_format->bits() < 16,
            .tp = layout.tp.real(),
            .stages = layout.pp.real(),
            .ranks = shape.experts > 0 ? layout.dp.real() : 1,
            .pools = layout.pools().real(),
            .step_tokens = std::max(plan.batching.step_tokens.real(), 1.0)};
  work.pass_tokens = work.step_tokens;
  work.hardware = hardware_of(scenario, work.tp * work.ranks);
  work.term_sets = term_sets_of(scenario, work.hardware);
  if (!(work.weights.dense.bytes > 0)) return std::nullopt;
  return work;
}

}  // namespace kvcalc::speed
