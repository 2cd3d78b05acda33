// Turns a deployment's bytes and arithmetic into seconds, once, so that a step costs a few multiplications.
#include <algorithm>
#include <cmath>
#include <utility>

#include "speed/pace.hpp"

namespace kvcalc::speed {
namespace {

using enum Term;

constexpr double kMicrosecond = 1e-6;
constexpr double kGiga = 1e9;
constexpr double kCollectivesPerLayer = 2;  // after attention, and after the MLP
constexpr double kStatePasses = 2;          // read, and written back

// A judgement: no measured run spans machines.
constexpr double kNetworkCollectiveSeconds = 25e-6;

// Eight cores at the rate that scripts/speed/cpu.py measured, over dual-channel DDR5. Cores grow with the channels.
constexpr double kHostFlopsPerByte = 10;

double gain_of(const Matrices& matrices, const Terms& terms) {
  switch (matrices.type) {
    case Matrices::Type::kWide:
      return 1;
    case Matrices::Type::kFp8:
      return terms[kFp8Gain];
    case Matrices::Type::kFp4:
      return terms[kFp4Gain];
    case Matrices::Type::kWidened:
      return terms[kWidenedGain];
    case Matrices::Type::kSuperBlocks:
      return terms[kWidenedGain] * terms[kSuperBlockGain];
  }
  return 1;
}

double unpack_tokens(const Matrices& matrices, const Terms& terms) {
  if (matrices.type == Matrices::Type::kSuperBlocks) return terms[kSuperBlockTokens];
  return matrices.type == Matrices::Type::kWidened ? terms[kUnpackTokens] : 0;
}

}  // namespace

Pace::Pace(Work work, const Terms& terms) : work_(std::move(work)), terms_(terms) {
  // An engine's factor and a device's may multiply to more than the peak.
  for (const Term share : {kWeightRead, kExpertRead, kCacheRead, kPackedCacheRead, kHostRead}) {
    terms_[share] = std::min(terms_[share], 1.0);
  }
  price_weights();
  price_cache();
  if (work_.tp * work_.ranks > 1) price_links();
  price_layers();
  if (work_.host.is_used()) price_host();
}

Pace Pace::at_share_of_peak(Work work, double share) {
  constexpr double kEven = 1e6;
  Terms terms;
  for (const Term term : {kWeightRead, kExpertRead, kCacheRead, kPackedCacheRead, kHostRead, kMath, kExpertMath,
                          kPromptAttention, kDecodeAttention, kHostCopyShare}) {
    terms[term] = share;
  }
  for (const Term free : {kStateMath, kLinkShare, kPcieShare, kCoreRate}) terms[free] = HUGE_VAL;
  for (const Term term : {kWidenedGain, kSuperBlockGain, kDecodeOverlap, kPromptOverlap}) terms[term] = 1;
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
    return unpack_tokens(matrices, terms_) * matrices.flops / hardware.flops;
  };
  const double dense_rate = hardware.flops * terms_[kMath];
  costs_.dense_read = (weights.dense.bytes - work_.host.dense_bytes) / (hardware.bandwidth * terms_[kWeightRead]);
  costs_.dense_token = weights.dense.flops / (dense_rate * gain_of(weights.dense, terms_));
  const double unpacked = unpacking(weights.dense);  // such kernels have small tiles
  costs_.dense_least = unpacked > 0 ? unpacked : terms_[kTileTokens] * costs_.dense_token;
  costs_.head_token = weights.head_flops / dense_rate;

  const double busiest = work_.expert_parallel ? 1 + terms_[kExpertImbalance] : 1;
  const double all_experts =
      weights.experts.flops / (hardware.flops * terms_[kExpertMath] * gain_of(weights.experts, terms_));
  costs_.expert_read =
      busiest * (weights.experts.bytes - work_.host.expert_bytes) / (hardware.bandwidth * terms_[kExpertRead]);
  costs_.expert_token = busiest * all_experts * weights.active_share;
  costs_.expert_least = unpacking(weights.experts);
  costs_.expert_tile = terms_[kExpertTileTokens] * all_experts;

  // With tensor parallelism each device handles every visit to an expert; with expert parallelism, its own.
  const double vector_seconds = work_.hidden_bytes / hardware.bandwidth;
  const double visits = work_.active_experts / (work_.expert_parallel ? work_.tp * work_.ranks : 1);
  costs_.activation_token = terms_[kActivationPasses] * weights.layers * vector_seconds;
  costs_.routing_token = terms_[kRoutingPasses] * weights.expert_layers * visits * vector_seconds;
}

double Pace::host_read_rate() const {
  return 1 / ((1 / (work_.host.bandwidth * terms_[kHostRead])) + (1 / (kGiga * terms_[kCoreRate])));
}

void Pace::price_cache() {
  const CacheWork& cache = work_.cache;
  const Hardware& hardware = work_.hardware;
  const double on_host = work_.host.cache_share;
  const double host_byte = on_host > 0 ? on_host / host_read_rate() : 0;
  const auto byte_seconds = [&](Term share) {
    return ((1 - on_host) / (hardware.bandwidth * terms_[share])) + host_byte;
  };
  costs_.cache_read.add(cache.bytes, byte_seconds(work_.narrow_cache ? kPackedCacheRead : kCacheRead));
  costs_.cache_read.fixed += kStatePasses * cache.state_bytes * byte_seconds(kWeightRead);

  const double indexer_flop = 1 / (hardware.flops * terms_[kDecodeAttention]);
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
  const double quantised = weights.dense.type == Matrices::Type::kWide ? 0 : weights.layers;
  const double layers = (terms_[kLayerTime] * weights.layers) + (terms_[kExpertLayerTime] * weights.expert_layers) +
                        (terms_[kIndexerLayerTime] * cache.indexer_layers) +
                        (terms_[kLatentLayerTime] * cache.latent_layers) +
                        (terms_[kStateLayerTime] * cache.state_layers) + (terms_[kQuantisedLayerTime] * quantised);
  costs_.fixed = kMicrosecond * (terms_[kStepTime] + (terms_[kStageTime] * (work_.stages - 1)) + layers);
  costs_.request = kMicrosecond * terms_[kRequestTime];

  // Each special part of a layer has about as many kernels as a plain layer.
  const double blocks =
      weights.layers + weights.expert_layers + cache.indexer_layers + cache.latent_layers + cache.state_layers;
  costs_.launches = kMicrosecond * terms_[kLaunchTime] * blocks;

  const Drafting& drafting = work_.drafting;
  const double layer_seconds = ((kMicrosecond * layers) + costs_.link_fixed) / weights.layers;
  costs_.draft = drafting.tokens * ((drafting.bytes / (work_.hardware.bandwidth * terms_[kWeightRead])) +
                                    (kMicrosecond * terms_[kStepTime]) + (layer_seconds * drafting.layers));
}

// A ring all-reduce sends 2 (n − 1) / n of the vector from each device.
void Pace::price_links() {
  const Hardware& hardware = work_.hardware;
  const double devices = work_.tp * work_.ranks;
  const double collectives = kCollectivesPerLayer * (work_.tp > 1 ? work_.weights.layers : work_.weights.expert_layers);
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
  const double read = host_read_rate();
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
