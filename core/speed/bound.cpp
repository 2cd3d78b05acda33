#include "speed/bound.hpp"

#include <algorithm>
#include <cmath>

namespace kvcalc::speed {
namespace {

constexpr double kFourBitsUnder = 8;
constexpr double kEightBitsUnder = 15;

// The tokens of one prompt could all choose the same experts, so a bound counts only one token's.
double read_seconds(const Work& work, double cache_bytes) {
  const WeightWork& weights = work.weights;
  const HostWork& host = work.host;
  const double all = weights.dense.bytes + (weights.experts.bytes * weights.active_share) + cache_bytes;
  const double on_host =
      host.dense_bytes + (host.expert_bytes * weights.active_share) + (cache_bytes * host.cache_share);
  return ((all - on_host) / work.hardware.bandwidth) + (on_host > 0 ? on_host / host.bandwidth : 0);
}

}  // namespace

double least_token_seconds(const Work& work, double context) {
  return read_seconds(work, work.cache.bytes.at_mean(context) + work.cache.state_bytes);
}

// Tensor cores double their rate with each halving of the type. A bound has to allow for all that could be in use,
// and for a pipeline's stages all working on the one prompt.
double least_prompt_seconds(const Work& work, double prompt, double cached) {
  const WeightWork& weights = work.weights;
  const Hardware& hardware = work.hardware;
  if (!hardware.flops_known) return read_seconds(work, 0);
  const double narrow = weights.bits < kFourBitsUnder && hardware.fp4 ? 4 : weights.bits < kEightBitsUnder ? 2 : 1;
  const double linear = (weights.dense.flops + (weights.experts.flops * weights.active_share)) * (prompt - cached);
  const double attention = work.cache.prompt_flops.sum(std::llround(cached), std::llround(prompt));
  const double flops = (linear / narrow) + (attention / (work.narrow_cache ? 2 : 1));
  return std::max(read_seconds(work, 0), flops / (hardware.flops * hardware.spare_flops * work.stages));
}

}  // namespace kvcalc::speed
