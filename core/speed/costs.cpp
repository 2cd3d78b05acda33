// Turns a deployment's bytes and arithmetic into seconds, once, so that a step costs a few multiplications.
#include <algorithm>
#include <cmath>
#include <utility>

#include "speed/pace.hpp"

namespace kvcalc::speed {
namespace {

using enum Term;

constexpr double kMicrosecond = 1e-6;
constexpr double kCollectivesPerLayer = 2;  // after attention, and after the MLP
constexpr double kStatePasses = 2;          // read, and written back

// Not fitted: no measured run spans machines, and a CPU's arithmetic rate is not asked for.
constexpr double kNetworkCollectiveSeconds = 25e-6;
constexpr double kHostFlopsPerByte = 8;

double gain_of(const Matrices& matrices, const Terms& terms) {
  switch (matrices.type) {
    case Matrices::Type::kFp8:
      return terms[kFp8Gain];
    case Matrices::Type::kFp4:
      return terms[kFp4Gain];
    case Matrices::Type::kWidened:
      return terms[kWidenedGain];
    default:
      return 1;
  }
}

}  // namespace

Pace::Pace(Work work, const Terms& terms) : work_(std::move(work)), terms_(terms) {
  price_weights();
  price_cache();
  price_layers();
  if (work_.tp * work_.ranks > 1) price_links();
  if (work_.host.is_used()) price_host();
}

Pace Pace::at_share_of_peak(Work work, double share) {
  constexpr double kEven = 1e6;
  Terms terms;
  for (const Term term : {kWeightRead, kExpertRead, kCacheRead, kMath, kExpertMath, kPromptAttention, kDecodeAttention,
                          kHostRead, kHostCopyShare}) {
    terms[term] = share;
  }
  for (const Term free : {kIndexerMath, kStateMath, kLinkShare, kPcieShare}) terms[free] = HUGE_VAL;
  for (const Term term : {kWidenedGain, kDecodeOverlap, kPromptOverlap, kPromptQueue}) terms[term] = 1;
  terms[kStateRead] = kStatePasses * share;
  terms[kFp8Gain] = 2;
  terms[kFp4Gain] = 4;
  terms[kExpertEvenness] = kEven;
  const Terms fitted = fitted_terms().product(work.term_sets);
  for (const Term term : {kNextSpread, kFirstSpread}) terms[term] = fitted[term];
  work.hardware.machines = 1;
  Pace pace(std::move(work), terms);
  pace.share_of_peak_ = share;
  return pace;
}

void Pace::price_weights() {
  const WeightWork& weights = work_.weights;
  const Hardware& hardware = work_.hardware;
  const auto unpacking = [&](const Matrices& matrices) {
    return matrices.type == Matrices::Type::kWidened ? terms_[kUnpackTokens] * matrices.flops / hardware.flops : 0;
  };
  const double dense_rate = hardware.flops * terms_[kMath];
  costs_.dense_read = (weights.dense.bytes - work_.host.dense_bytes) / (hardware.bandwidth * terms_[kWeightRead]);
  costs_.dense_token = weights.dense.flops / (dense_rate * gain_of(weights.dense, terms_));
  costs_.dense_unpack = unpacking(weights.dense);
  costs_.head_token = weights.head_flops / dense_rate;

  const double busiest = work_.expert_parallel ? 1 + terms_[kExpertImbalance] : 1;
  const double expert_rate = hardware.flops * terms_[kExpertMath] * gain_of(weights.experts, terms_);
  costs_.expert_read =
      busiest * (weights.experts.bytes - work_.host.expert_bytes) / (hardware.bandwidth * terms_[kExpertRead]);
  costs_.expert_token = busiest * weights.experts.flops * weights.active_share / expert_rate;
  costs_.expert_unpack = unpacking(weights.experts);

  // With tensor parallelism each device handles every visit to an expert; with expert parallelism, its own.
  const double vector_seconds = work_.hidden_bytes / hardware.bandwidth;
  const double visits = work_.active_experts / (work_.expert_parallel ? work_.tp * work_.ranks : 1);
  costs_.activation_token = terms_[kActivationPasses] * work_.layers * vector_seconds;
  costs_.routing_token = terms_[kRoutingPasses] * weights.expert_layers * visits * vector_seconds;
}

void Pace::price_cache() {
  const CacheWork& cache = work_.cache;
  const Hardware& hardware = work_.hardware;
  const double on_host = work_.host.cache_share;
  const double host_byte = on_host > 0 ? on_host / (work_.host.bandwidth * terms_[kHostRead]) : 0;
  const auto byte_seconds = [&](Term share) {
    return ((1 - on_host) / (hardware.bandwidth * terms_[share])) + host_byte;
  };
  costs_.cache_read.add(cache.bytes, byte_seconds(kCacheRead));
  costs_.cache_read.fixed += kStatePasses * cache.state_bytes * byte_seconds(kStateRead);

  const double indexer_flop = 1 / (hardware.flops * terms_[kIndexerMath]);
  const double host_flop = on_host > 0 ? on_host / (work_.host.bandwidth * kHostFlopsPerByte) : 0;
  costs_.decode_attention.add(cache.decode_flops,
                              ((1 - on_host) / (hardware.flops * terms_[kDecodeAttention])) + host_flop);
  costs_.decode_attention.add(cache.indexer_flops, indexer_flop);
  costs_.prompt_attention.add(cache.prompt_flops, 1 / (hardware.flops * terms_[kPromptAttention]));
  costs_.prompt_attention.add(cache.indexer_flops, indexer_flop);
  costs_.prompt_attention.fixed += cache.state_flops / (hardware.flops * terms_[kStateMath]);
}

void Pace::price_layers() {
  const CacheWork& cache = work_.cache;
  const WeightWork& weights = work_.weights;
  const double quantised = weights.dense.type == Matrices::Type::kWide ? 0 : work_.layers;
  const double layers = (terms_[kLayerTime] * work_.layers) + (terms_[kExpertLayerTime] * weights.expert_layers) +
                        (terms_[kIndexerLayerTime] * cache.indexer_layers) +
                        (terms_[kLatentLayerTime] * cache.latent_layers) +
                        (terms_[kStateLayerTime] * cache.state_layers) + (terms_[kQuantisedLayerTime] * quantised);
  costs_.fixed = kMicrosecond * (terms_[kStepTime] + layers);
  costs_.request = kMicrosecond * terms_[kRequestTime];

  // Each special part of a layer has about as many kernels as a plain layer.
  const double blocks =
      work_.layers + weights.expert_layers + cache.indexer_layers + cache.latent_layers + cache.state_layers;
  costs_.launches = kMicrosecond * terms_[kLaunchTime] * blocks;

  const Drafting& drafting = work_.drafting;
  costs_.draft = drafting.tokens * ((drafting.bytes / (work_.hardware.bandwidth * terms_[kWeightRead])) +
                                    (kMicrosecond * (terms_[kStepTime] + (layers * drafting.layers / work_.layers))));
}

// A ring all-reduce sends 2 (n − 1) / n of the vector from each device.
void Pace::price_links() {
  const Hardware& hardware = work_.hardware;
  const double devices = work_.tp * work_.ranks;
  const double collectives = kCollectivesPerLayer * (work_.tp > 1 ? work_.layers : work_.weights.expert_layers);
  const auto sent = [&](double peers) { return collectives * work_.hidden_bytes * 2 * (peers - 1) / peers; };
  const bool linked = hardware.link > 0;
  const double rate = linked ? hardware.link * terms_[kLinkShare] : hardware.pcie * terms_[kPcieShare];
  costs_.link_fixed =
      collectives * kMicrosecond * terms_[linked ? kCollectiveTime : kPcieCollectiveTime] * std::log2(devices);
  costs_.link_token = sent(devices) / rate;
  if (hardware.machines > 1) {
    costs_.link_fixed += collectives * kNetworkCollectiveSeconds * std::log2(hardware.machines);
    costs_.link_token += sent(hardware.machines) / (hardware.network * terms_[kLinkShare]);
  }
}

void Pace::price_host() {
  const HostWork& host = work_.host;
  const WeightWork& weights = work_.weights;
  const double read = host.bandwidth * terms_[kHostRead];
  costs_.host_fixed = kMicrosecond * terms_[kHostLayerTime] * host.layers;
  costs_.host_dense_read = host.dense_bytes / read;
  costs_.host_expert_read = host.expert_bytes / read;
  const double flops =
      (weights.dense.flops * host.dense_bytes / weights.dense.bytes) +
      (weights.experts.flops * weights.active_share * host.expert_bytes / std::max(weights.experts.bytes, 1.0));
  costs_.host_token = flops / (host.bandwidth * kHostFlopsPerByte);
  if (work_.hardware.shares_memory) return;
  const double copy = work_.hardware.pcie * terms_[kHostCopyShare];
  costs_.host_dense_copy = host.dense_bytes / copy;
  costs_.host_expert_copy = host.expert_bytes / copy;
}

}  // namespace kvcalc::speed
