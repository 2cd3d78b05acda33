#include "speed/pace.hpp"

#include <algorithm>
#include <cmath>

namespace kvcalc::speed {
namespace {

using enum Term;

constexpr double kMicrosecond = 1e-6;

// Local engines pass a few tokens through matrix-vector kernels, and many through tiles.
constexpr double kVectorKernelTokens = 7;
constexpr double kTiledFromTokens = 32;

// Two things that go on at once take the longer's time when they are far apart, and more than either when alike.
double overlapped(double one, double other) {
  const auto fourth_power = [](double seconds) { return seconds * seconds * seconds * seconds; };
  return std::sqrt(std::sqrt(fourth_power(one) + fourth_power(other)));
}

void add(StepParts& sum, const StepParts& parts, double times) {
  sum.fixed += parts.fixed * times;
  sum.weights += parts.weights * times;
  sum.cache += parts.cache * times;
  sum.links += parts.links * times;
  sum.host += parts.host * times;
}

StepParts times(const StepParts& parts, double factor) {
  StepParts product;
  add(product, parts, factor);
  return product;
}

}  // namespace

// The first token chooses its own experts. Later ones favour the popular, by a gamma distribution.
double Pace::experts_touched(double tokens) const {
  const double share = work_.weights.active_share;
  if (share >= 1 || tokens <= 1) return share;
  const double evenness = terms_[kExpertEvenness];
  return 1 - ((1 - share) * std::pow(1 + ((tokens - 1) * share / evenness), -evenness));
}

// One trip of some tokens through all the layers. `busy_ranks` data-parallel ranks have such prompts.
StepParts Pace::pass(const Batch& batch, double busy_ranks) const {
  const Costs& costs = costs_;
  const double verified = batch.decoding * (1 + work_.drafting.tokens);
  const double waited_prompts = batch.prompt_tokens * (1 + ((busy_ranks - 1) * terms_[kRankStall]));
  const double tokens = verified + waited_prompts;
  const double routed = (verified * work_.ranks) + (batch.prompt_tokens * busy_ranks);
  const double touched = experts_touched(routed);
  const double context = batch.decoding > 0 ? batch.context / batch.decoding : 0;

  const double repeats = 1 + (terms_[kUnpackRepeat] * std::clamp(tokens - 1, 0.0, kVectorKernelTokens));
  const double dense_math =
      (tokens * costs.dense_token) + (verified * costs.head_token) + (repeats * costs.dense_least);
  const double expert_read = touched * costs.expert_read;
  const double tiled = work_.local ? std::clamp((routed - 1) / kTiledFromTokens, 0.0, 1.0) : 1;
  const double expert_math =
      (routed * costs.expert_token) + (touched * ((repeats * costs.expert_least) + (tiled * costs.expert_tile)));
  const double cache_read = batch.decoding * costs.cache_read.at_mean(context);
  const double decode_math = verified * costs.decode_attention.at_mean(context);
  const double prompt_math = waited_prompts * costs.prompt_attention.at_mean(batch.prompt_depth);

  StepParts parts;
  if (work_.host.is_used()) {  // the CPU multiplies, unless copying the weights to the device is quicker
    const double read = costs.host_dense_read + (touched * costs.host_expert_read);
    const double copy = costs.host_dense_copy + (touched * costs.host_expert_copy);
    parts.host = costs.host_fixed + std::min(overlapped(read, tokens * costs.host_token), std::max(copy, read));
  }
  const double drafts = batch.decoding > 0 ? costs.draft : 0;
  if (share_of_peak_) {
    parts.weights = drafts + std::max(costs.dense_read + expert_read + cache_read,
                                      dense_math + expert_math + decode_math + prompt_math);
    return parts;
  }
  parts.weights = overlapped(costs.dense_read, dense_math) + overlapped(expert_read, expert_math) +
                  (tokens * costs.activation_token) + (routed * costs.routing_token) + drafts;
  parts.cache = overlapped(cache_read, decode_math) + prompt_math;
  parts.links = costs.link_fixed + (tokens * costs.link_token);
  parts.fixed = costs.fixed + (batch.decoding * costs.request);
  if (batch.prompt_tokens > 0 || !work_.graphs) {
    const double on_device = parts.total();
    parts.fixed += overlapped(on_device, costs.launches) - on_device;
  }
  return parts;
}

// A pipeline splits the batch so that its stages work at once, and each part reads all the weights.
StepParts Pace::step(const Batch& batch, double busy_ranks) const {
  const double passes = std::max(batch.prompt_tokens / work_.pass_tokens, 1.0);
  if (work_.stages == 1 && passes == 1) return pass(batch, busy_ranks);
  const double stages = work_.stages;
  const double parts = 1 + ((std::clamp(batch.decoding, 1.0, stages) - 1) * terms_[kDecodeOverlap]);
  const double at_once = 1 + (((passes * stages / (passes + stages - 1)) - 1) * terms_[kPromptOverlap]);
  const double share = 1 / (parts * passes);
  return times(pass({batch.decoding * share, batch.context * share, batch.prompt_tokens * share, batch.prompt_depth},
                    busy_ranks),
               passes / (parts > 1 ? 1 : at_once));
}

StepParts Pace::corrected_step(const Batch& batch, double busy_ranks) const {
  const Correction correction = correction_.value_or(Correction());
  if (batch.prompt_tokens == 0) return times(step(batch, busy_ranks), correction.decode);
  const Batch prompts{.prompt_tokens = batch.prompt_tokens, .prompt_depth = batch.prompt_depth};
  if (batch.decoding == 0) return times(step(prompts, busy_ranks), correction.prompt);
  if (!work_.prompts_apart && !correction_) return step(batch, busy_ranks);

  const StepParts decode = step({.decoding = batch.decoding, .context = batch.context}, busy_ranks);
  StepParts parts = times(step(work_.prompts_apart ? prompts : batch, busy_ranks), correction.prompt);
  add(parts, decode, correction.decode - (work_.prompts_apart ? 0 : correction.prompt));
  return parts;
}

StepParts Pace::step_parts(const Batch& batch) const {
  const double yield = batch.decoding > 0 ? work_.drafting.accepted : 1;
  if (yield == 1) return corrected_step(batch, work_.ranks);
  Batch whole = batch;
  whole.prompt_tokens *= yield;
  return times(corrected_step(whole, work_.ranks), 1 / yield);
}

double Pace::step_seconds(const Batch& batch) const { return step_parts(batch).total(); }

double Pace::prompt_seconds(double prompt, double cached, const Batch& beside) const {
  const double fresh = std::max(prompt - cached, 1.0);
  const double steps = std::ceil(fresh / work_.step_tokens);
  Batch batch = work_.prompts_apart || work_.stages > 1 ? Batch() : beside;  // a pipeline passes it on its own
  batch.prompt_tokens = fresh / steps;
  batch.prompt_depth = prompt - (fresh / 2);
  return steps * corrected_step(batch, 1).total();
}

double Pace::front_seconds(double prompt) const {
  return kMicrosecond * (terms_[kFirstTime] + (prompt * terms_[kPromptTokenTime])) *
         correction_.value_or(Correction()).prompt;
}

}  // namespace kvcalc::speed
