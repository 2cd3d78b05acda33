#include "speed/weight_work.hpp"

#include <algorithm>
#include <cmath>
#include <string>

namespace kvcalc::speed {
namespace {

// Bits for each weight, scales included, under which matrices count as 4-bit and as 8-bit.
constexpr double kFourBitsUnder = 6.5;
constexpr double kEightBitsUnder = 13;

// A stated size this near the counted one is the same format with another choice for the small matrices.
constexpr double kSameFormatWithin = 0.15;
constexpr double kDenseStretch = 1.9;  // Q8_0 over Q4_K, and 16 bits over Q8_0

// Of the whole model. Embeddings are looked up, not read, unless the head is tied to them; towers see no text.
struct Reads {
  double split = 0;
  double by_kv_head = 0;
  double copied = 0;
  double experts = 0;
  double head = 0;
  double unread = 0;
  double expert_layers = 0;

  [[nodiscard]] double in_layers() const { return split + by_kv_head + copied; }
  void scale_dense(double factor) {
    for (double* bytes : {&split, &by_kv_head, &copied, &head, &unread}) *bytes *= factor;
  }
};

Reads reads_of(const ServedWeights& weights) {
  Reads reads{.head = (weights.last_stage.total() + weights.tied_head).real(),
              .unread = (weights.first_stage.total() - weights.towers - weights.tied_head).real()};
  for (const Spread& layer : weights.layers) {
    reads.split += layer.split.real();
    reads.by_kv_head += layer.by_kv_head.real();
    reads.copied += layer.copied.real();
    reads.experts += layer.experts.real();
    if (layer.experts > Bytes()) reads.expert_layers += 1;
  }
  return reads;
}

// How stated weights are made up is not known, so they take the proportions of the counted ones. Publishers' own
// mixes differ from those mostly outside the experts, where bits are cheap.
Reads stated_reads(const Deployment& deployment) {
  Reads reads = reads_of(serve_weights(deployment.model(), deployment.footprint.resolved.weight_format, std::nullopt));
  const double stated = deployment.weights.total.real();
  const auto dense = [&] { return reads.in_layers() + reads.head + reads.unread; };
  if (std::abs((stated / (dense() + reads.experts)) - 1) < kSameFormatWithin) {
    reads.scale_dense(std::clamp((stated - reads.experts) / dense(), 1 / kDenseStretch, kDenseStretch));
  }
  const double factor = stated / (dense() + reads.experts);
  reads.scale_dense(factor);
  reads.experts *= factor;
  return reads;
}

// Only floating-point formats are multiplied as they are, and only by a device that has them.
Matrices::Type type_of(double bytes, double parameters, std::string_view format, const Device& device) {
  using enum Matrices::Type;
  const double bits = 8 * bytes / std::max(parameters, 1.0);
  if (parameters == 0 || bits >= kEightBitsUnder) return kWide;
  if (mentions(format, "_k iq")) return kSuperBlocks;
  if (bits < kFourBitsUnder) return format.contains("fp4") && device.fp4 ? kFp4 : kWidened;
  return mentions(format, "fp8 fp4") && device.fp8 ? kFp8 : kWidened;
}

double kv_heads_of(const Architecture& architecture, double otherwise) {
  for (const LayerKind& kind : architecture.kinds) {
    for (const CachePart& part : kind.parts) {
      if (part.holds == CachePart::Holds::kKeysAndValues) return part.heads.value.real();
    }
  }
  return otherwise;
}

}  // namespace

WeightWork weight_work(const Deployment& deployment) {
  const Scenario& scenario = deployment.scenario;
  const Model& model = deployment.model();
  const Architecture& shape = model.architecture;
  const double tp = deployment.footprint.layout.tp.real();
  const double expert_devices = tp * deployment.footprint.layout.dp.real();
  const Arithmetic& arithmetic = deployment.weights.arithmetic;
  const Reads reads = scenario.weights ? stated_reads(deployment) : reads_of(deployment.weights);
  const std::string format =
      lowercase(deployment.footprint.resolved.weight_format.empty() ? model.weights.format
                                                                    : deployment.footprint.resolved.weight_format);
  const double kv_devices = std::clamp(kv_heads_of(shape, tp), 1.0, tp);
  return {
      .dense = {.bytes = ((reads.split + reads.head) / tp) + (reads.by_kv_head / kv_devices) + reads.copied,
                .flops = 2 * ((arithmetic.split / tp) + arithmetic.copied),
                .type = type_of(reads.in_layers(), arithmetic.split + arithmetic.copied, format, scenario.device)},
      .experts = {.bytes = reads.experts / expert_devices,
                  .flops = 2 * arithmetic.experts / expert_devices,
                  .type = type_of(reads.experts, arithmetic.experts, format, scenario.device)},
      .head_flops = 2 * shape.vocabulary.real() * shape.hidden_size.real() / tp,
      .head_bytes = reads.head / tp,
      .active_share = shape.experts > 0 ? std::min(shape.active_experts.real() / shape.experts.real(), 1.0) : 1,
      .layers = arithmetic.whole_layers,
      .expert_layers = reads.expert_layers,
      .bits = deployment.weights.bits_each(),
  };
}

}  // namespace kvcalc::speed
