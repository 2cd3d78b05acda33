#include "speed/work.hpp"

#include <algorithm>
#include <cmath>

#include "speed/settings.hpp"

namespace kvcalc::speed {
namespace {

constexpr double kActivationBytes = 2;

// In place of what is not known. Each widens the range.
constexpr double kFlopsPerByte = 100;      // listed devices run from 25 to 400
constexpr double kPcie = 32e9;             // 4.0 x16
constexpr double kHostBandwidth = 76.8e9;  // dual-channel DDR5-4800
constexpr double kAcceptance = 0.7;        // of each draft token, given those before it

// Of a custom device: one with memory this fast is a data-centre part, joined as an H100 is.
constexpr double kLinkedFrom = 2e12;
constexpr double kCustomLink = 450e9;

double flops_of(const Device& device) { return device.flops > 0 ? device.flops : kFlopsPerByte * device.bandwidth; }
double short_sums_of(const Device& device) { return device.name.contains("GeForce") ? 2 : 1; }

// Each card's time is its share of the layers over its own rate.
void average_unlike_cards(Hardware& hardware, const Scenario& scenario, const Plan& plan, bool local) {
  double layers = 0;
  double byte_seconds = 0;
  double flop_seconds = 0;
  for (std::size_t index = 0; index < scenario.unlike_devices.size(); ++index) {
    const Device& device = scenario.unlike_devices[index];
    const double held = index < plan.device_layers.size() ? plan.device_layers[index].real() : device.memory.real();
    if (held == 0) continue;
    layers += held;
    byte_seconds += held / device.bandwidth;
    flop_seconds += held / (flops_of(device) * (local ? short_sums_of(device) : 1));
    hardware.flops_known = hardware.flops_known && device.flops > 0;
  }
  if (layers == 0) return;
  hardware.bandwidth = layers / byte_seconds;
  hardware.flops = layers / flop_seconds;
}

Hardware hardware_of(const Scenario& scenario, const Plan& plan, double joined, bool local) {
  const Device& device = scenario.device;
  const bool linked_custom = device.id.empty() && device.bandwidth >= kLinkedFrom;
  const bool shares_memory = device.shared > Bytes();
  Hardware hardware{.bandwidth = device.bandwidth,
                    .flops = flops_of(device) * (local ? short_sums_of(device) : 1),
                    .flops_known = device.flops > 0,
                    .spare_flops = local || scenario.engine != nullptr ? 1 : short_sums_of(device),
                    .fp4 = device.fp4,
                    .shares_memory = shares_memory,
                    .link = linked_custom ? kCustomLink : device.link,
                    .pcie = device.pcie > 0 ? device.pcie : kPcie,
                    .machines = std::ceil(joined / device.per_machine.real()),
                    .network = scenario.traffic.network_link.real()};
  average_unlike_cards(hardware, scenario, plan, local);
  return hardware;
}

// Kernels are written and tuned for each of these apart.
std::string_view kind_of_device(const Device& device, bool local) {
  constexpr double kStackedMemoryFrom = 1.9e12;
  if (!local && device.vendor == "amd" && device.link > 0 && device.fp8) return device.fp4 ? "cdna4" : "cdna3";
  if (local || device.vendor != "nvidia") return device.vendor;
  if (device.link == 0 && device.bandwidth < kStackedMemoryFrom) return "nvidia-card";
  return device.fp4 ? "blackwell" : device.fp8 ? "hopper" : "ampere";
}

// With no engine, a machine whose CPU shares the memory is taken to run a local one.
std::string_view engine_sets(const Scenario& scenario) {
  if (scenario.engine != nullptr) return scenario.engine->speed_terms;
  return scenario.device.shared > Bytes() ? "local" : "server";
}

HostWork host_work(const Scenario& scenario, const Offloaded& offloaded, const WeightWork& weights) {
  const double stated = scenario.device.shared > Bytes() ? scenario.device.bandwidth : scenario.host.bandwidth;
  return {.dense_bytes = std::min(offloaded.dense.real(), weights.dense.bytes),
          .expert_bytes = std::min(offloaded.experts.real(), weights.experts.bytes),
          .cache_share = offloaded.cache_share,
          .layers = (offloaded.layers + offloaded.expert_layers).real(),
          .bandwidth = stated > 0 ? stated : kHostBandwidth,
          .bandwidth_known = stated > 0};
}

// Without a separate model, the draft is one layer like the target's, with the target's head.
Drafting drafting_of(const Deployment& deployment, const Work& work, double tokens) {
  if (tokens == 0) return {};
  const std::optional<double> stated = deployment.scenario.options<SpeedOptions>().accepted_length;
  const double guessed = (1 - std::pow(kAcceptance, tokens + 1)) / (1 - kAcceptance);
  const WeightWork& weights = work.weights;
  const double in_layers = weights.dense.bytes - weights.head_bytes + (weights.experts.bytes * weights.active_share);
  Drafting drafting{.tokens = tokens,
                    .accepted = std::min(stated.value_or(guessed), tokens + 1),
                    .accepted_known = stated.has_value(),
                    .bytes = weights.head_bytes + (in_layers / weights.layers),
                    .layers = 1};
  if (const Model* draft = deployment.model().draft.get()) {
    const ParameterCounts counts = count_parameters(*draft);
    drafting.bytes = counts.stored.real() * counts.active.real() / std::max(counts.total.real(), 1.0) / work.tp;
    drafting.layers = static_cast<double>(draft->architecture.layers.size());
  }
  return drafting;
}

Room room_of(const Footprint& footprint, const Plan& plan) {
  const Batching& batching = plan.batching;
  Room room{.pool_bytes = batching.pool.value_or(plan.pool).real(),
            .held_bytes = {.fixed = batching.fixed.real()},
            .shared_tokens = plan.shared_tokens.real(),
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
  const Batching& batching = plan.batching;
  if (deployment.model().weights.tensors.empty() || shape.layers.empty()) return std::nullopt;
  const std::string_view sets = engine_sets(scenario);
  const std::string_view kind = sets.substr(0, sets.find(' '));
  const bool local = kind == "local";
  const double step_tokens = std::max(batching.step_tokens.real(), 1.0);
  Work work{.term_sets = cat(sets, " ", kind, ":", kind_of_device(scenario.device, local)),
            .local = local,
            .weights = weight_work(deployment),
            .cache = cache_work(footprint),
            .room = room_of(footprint, plan),
            .hidden_bytes = kActivationBytes * shape.hidden_size.real(),
            .active_experts = shape.active_experts.real(),
            .narrow_cache = footprint.key_format->bits() < 16,
            .tp = layout.tp.real(),
            .stages = layout.pp.real(),
            .ranks = shape.experts > 0 ? layout.dp.real() : 1,
            .pools = layout.pools().real(),
            .expert_parallel = shape.experts > 0 && batching.spreads_experts && layout.tp * layout.dp > 1,
            .graphs = batching.graphs,
            .prompts_apart = batching.prompts_apart,
            .step_tokens = step_tokens,
            .pass_tokens = batching.pass_tokens > 0 ? batching.pass_tokens.real() : step_tokens};
  work.hardware = hardware_of(scenario, plan, work.tp * work.ranks, local);
  if (work.hardware.bandwidth <= 0 || work.weights.dense.bytes <= 0) return std::nullopt;
  work.host = host_work(scenario, plan.offloaded, work.weights);
  work.drafting = drafting_of(deployment, work, batching.draft_tokens.real());
  return work;
}

}  // namespace kvcalc::speed
