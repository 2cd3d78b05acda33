#include "traffic/deployed.hpp"

#include <algorithm>
#include <cmath>
#include <utility>

#include "size/cache.hpp"

namespace kvcalc::traffic {
namespace {

using Role = Tensor::Role;
using Keeps = CachePart::Keeps;

constexpr double kNoLimit = static_cast<double>(kEndless);

// A part gains entries at a steady rate, until it has its most.
struct Entries {
  double per_token;
  double most;

  [[nodiscard]] std::int64_t full_at(double entries = kNoLimit) const {
    const double limit = std::min(entries, most);
    return limit >= kNoLimit ? kEndless : std::llround(std::min(limit / per_token, kNoLimit));
  }
};

Entries entries_kept(const CachePart& part, const Eviction& eviction) {
  const bool capped = part.keeps != Keeps::kEverything || eviction.most_tokens > 0;
  const Eviction without_share{.most_tokens = eviction.most_tokens};
  return {(eviction.share > 0 ? eviction.share : 1) / part.stride.real(),
          capped ? entries_held(part, kEndless, without_share).real() : kNoLimit};
}

// A chunk is half full on average. Sparse attention reads its whole index, but only some of the entries.
Entries entries_read(const LayerKind& kind, const CachePart& part, const Eviction& eviction) {
  Entries entries = entries_kept(part, eviction);
  if (part.keeps == Keeps::kChunk) entries.most /= 2;
  if (part.is_attention() && kind.attended_tokens > 0)
    entries.most = std::min(entries.most, kind.attended_tokens.real());
  return entries;
}

void add_part(Growth& growth, const Footprint& footprint, const CachePart& part, Count layers, Entries entries) {
  const auto bytes = [&](Count count) {
    return (part_bytes(footprint, part, count, footprint.layout.tp) * layers).real();
  };
  if (part.is_state()) {
    growth.fixed += bytes(1);
    return;
  }
  constexpr int kWholeBlocks = 3200;  // entries that fill the blocks of any cache format
  const int tail = std::max(footprint.key_format->unquantised_tail, footprint.value_format->unquantised_tail);
  const double scale = entries.per_token / footprint.layout.dcp.real();
  const double each = (bytes(tail + kWholeBlocks) - bytes(tail)) / kWholeBlocks;
  growth.add(each * scale, entries.full_at());
  if (tail > 0) growth.add(((bytes(tail) / tail) - each) * scale, entries.full_at(tail));
}

// Attention costs a multiplication and an addition for each element of a key and a value, in each query head.
// A latent's own head widths are not known here; in every published model they add up to over half of it.
void add_attention(Pace& pace, const Footprint& footprint, double speed_up) {
  const std::vector<Count> layers = layers_by_kind(footprint.architecture);
  for (std::size_t index = 0; index < layers.size(); ++index) {
    const LayerKind& kind = footprint.architecture.kinds[index];
    for (const CachePart& part : kind.parts) {
      const Entries entries = entries_read(kind, part, footprint.eviction);
      add_part(pace.cache_bytes, footprint, part, layers[index], entries);
      if (!part.is_attention() || part.is_state()) continue;
      const double width = (part.key_width.value + part.value_width.value).real();
      const double per_head = part.holds == CachePart::Holds::kLatent ? width : 2 * width;
      const double flops = per_head * (kind.query_heads * layers[index]).real() / speed_up;
      pace.flops.add(flops * entries.per_token, entries.full_at());
    }
  }
}

// Embeddings are looked up, not read, unless the head is tied to them; towers see no text.
double unread_bytes(const ServedWeights& weights) { return (weights.first_stage.total() - weights.tied_head).real(); }

void add_counted_reads(Pace& pace, const Deployment& deployment) {
  const Layout& layout = deployment.footprint.layout;
  const ServedWeights& weights = deployment.weights;
  for (const Spread& layer : weights.layers) pace.expert_bytes += layer.experts.real() / (layout.tp * layout.dp).real();
  const double unread = unread_bytes(weights) + (layout.pp > 1 ? weights.tied_head.real() : 0);
  pace.dense_bytes = -pace.expert_bytes - (unread / layout.tp.real());
  for (const Stage& stage : deployment.footprint.stages) pace.dense_bytes += stage.weights.real();
}

// How stated weights are made up is not known. The least is read if the embeddings were left unquantised
// and the experts have as many bits as the rest.
void add_stated_reads(Pace& pace, const Deployment& deployment) {
  const Layout& layout = deployment.footprint.layout;
  const double stated = deployment.weights.total.real();
  const double read = std::max(stated - unread_bytes(serve_weights(deployment.model(), "", {})), stated / 2);
  double experts = 0;
  double all = 1;
  for (const Tensor& tensor : deployment.model().weights.tensors) {
    if (tensor.role == Role::kExpert) experts += tensor.parameters().real();
    if (tensor.role != Role::kEmbedding && tensor.role != Role::kTower) all += tensor.parameters().real();
  }
  pace.expert_bytes = read * experts / all / (layout.tp * layout.dp).real();
  pace.dense_bytes = read * (1 - (experts / all)) / layout.tp.real();
}

// Of the layers that a prompt has to pass: only its last token needs the head, or a layer that borrows its cache.
double linear_flops(const Model& model, double expert_share) {
  const Architecture& architecture = model.architecture;
  double parameters = 0;
  for (const Tensor& tensor : model.weights.tensors) {
    if (tensor.layer < 0 || tensor.role == Role::kTower || tensor.role == Role::kEmbedding) continue;
    if (std::cmp_less(tensor.layer, architecture.layers.size())) {
      const LayerKind& kind = architecture.kinds[architecture.layers[static_cast<std::size_t>(tensor.layer)]];
      if (kind.parts.empty() && kind.query_heads > 0) continue;
    }
    parameters += tensor.parameters().real() * (tensor.role == Role::kExpert ? expert_share : 1);
  }
  return 2 * parameters;
}

struct SpeedUps {
  double linear = 1;
  double attention = 1;
  double experts = 1;  // from the data-parallel ranks that one request leaves idle
};

std::optional<Pace> make_pace(const Deployment& deployment, const SpeedUps& speed_ups) {
  const Device& device = deployment.scenario.device;
  const Architecture& architecture = deployment.footprint.architecture;
  const Layout& layout = deployment.footprint.layout;
  Pace pace{.bytes_per_second = device.bandwidth,
            .flops_per_second = device.flops * (layout.tp * layout.pp).real(),
            .stages = static_cast<std::uint32_t>(layout.pp.value())};
  if (device.bandwidth == 0 || deployment.model().weights.tensors.empty()) return std::nullopt;
  if (architecture.experts > 0) {
    pace.active_share = std::min(architecture.active_experts.real() / architecture.experts.real(), 1.0);
  }
  (deployment.scenario.weights ? add_stated_reads : add_counted_reads)(pace, deployment);
  add_attention(pace, deployment.footprint, speed_ups.attention);
  pace.flops.fixed = linear_flops(deployment.model(), pace.active_share / speed_ups.experts) / speed_ups.linear;
  return pace.dense_bytes > 0 ? std::optional(pace) : std::nullopt;
}

}  // namespace

Growth held_bytes(const Footprint& footprint) {
  const auto cached = [&](const Stage& stage) { return cache_on_device(footprint, stage, 32768).bytes; };
  const Stage& stage = *std::ranges::max_element(footprint.stages, {}, cached);
  Growth growth;
  for (std::size_t index = 0; index < stage.layers.size(); ++index) {
    for (const CachePart& part : footprint.architecture.kinds[index].parts) {
      add_part(growth, footprint, part, stage.layers[index], entries_kept(part, footprint.eviction));
    }
  }
  return growth;
}

Server make_server(const Footprint& footprint, const Plan& plan) {
  const Batching& batching = plan.batching;
  Server server{.pool_bytes = std::max<std::int64_t>(batching.pool.value_or(plan.pool).value(), 0),
                .cache_bytes = {.fixed = batching.fixed.real()},
                .page_tokens = batching.page_tokens.value(),
                .step_tokens = batching.step_tokens.value(),
                .reserves_output = batching.reserves_output};
  if (batching.most_running > 0) {
    server.max_running = static_cast<std::uint32_t>(std::min<Count>(batching.most_running, server.max_running).value());
  }
  for (const auto& [bytes, until] : batching.ramps) server.cache_bytes.add(bytes, until > 0 ? until.value() : kEndless);
  if (batching.ramps.empty() && batching.fixed == Bytes()) server.cache_bytes = held_bytes(footprint);
  return server;
}

// Tensor cores double their rate with each halving of the type, and GeForce cards again with 16-bit sums,
// which llama.cpp uses. A bound has to allow for all that could be in use.
std::optional<Pace> fastest_pace(const Deployment& deployment) {
  const Device& device = deployment.scenario.device;
  const double bits = 8 * deployment.weights.total.real() / count_parameters(deployment.model()).total.real();
  const Engine* engine = deployment.scenario.engine;
  const double short_sums = device.name.contains("GeForce") && (engine == nullptr || !engine->splits_tensors) ? 2 : 1;
  const double narrow_weights = bits < 8 && device.fp4 ? 4 : bits < 15 ? 2 : 1;
  const double narrow_cache = deployment.footprint.key_format->bits() < 16 ? 2 : 1;
  return make_pace(deployment, {.linear = short_sums * narrow_weights,
                                .attention = short_sums * narrow_cache,
                                .experts = deployment.footprint.layout.dp.real()});
}

// Most quantised weights are widened to 16 bits for the arithmetic; FP8 and FP4 are not, where the device has them.
std::optional<Pace> likely_pace(const Deployment& deployment) {
  const Scenario& scenario = deployment.scenario;
  const std::string format =
      lowercase(deployment.footprint.resolved.weight_format.empty() ? deployment.model().weights.format
                                                                    : deployment.footprint.resolved.weight_format);
  const double narrow = format.contains("fp4") && scenario.device.fp4   ? 4
                        : format.contains("fp8") && scenario.device.fp8 ? 2
                                                                        : 1;
  auto pace = make_pace(deployment, {.linear = narrow});
  if (!pace || pace->flops_per_second == 0) return std::nullopt;
  // The other data-parallel ranks send their tokens to this one's experts too.
  pace->active_share = 1 - std::pow(1 - pace->active_share, scenario.layout.dp.real());
  pace->bytes_per_second *= scenario.traffic.efficiency;
  pace->flops_per_second *= scenario.traffic.efficiency;
  return pace;
}

}  // namespace kvcalc::traffic
