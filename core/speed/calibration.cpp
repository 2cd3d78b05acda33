#include "speed/calibration.hpp"

#include <algorithm>

#include "speed/bound.hpp"
#include "speed/estimate.hpp"

namespace kvcalc::speed {
namespace {

constexpr int kRounds = 12;
constexpr double kMostOff = 10;

// Under load the first token is mostly waiting, which says little of the prompt's own time.
constexpr double kLeastPromptRatio = 0.4;

double depth_of(const MeasuredRun& run) { return run.depth < 0 ? run.prompt : run.depth; }

// Alone, the two times are independent. One that was not measured is left as it was.
Correction from_one_user(const Pace& pace, const MeasuredRun& run, const Lengths& lengths) {
  Correction correction;
  if (run.next_token > 0) {
    correction.decode = run.next_token / estimate_users(pace, {depth_of(run), run.output}, 1).next_token.value;
  }
  if (run.first_token > 0) correction.prompt = run.first_token / estimate_users(pace, lengths, 1).first_token.value;
  return correction;
}

// Under load the next token holds both decoding and prompts, so it scales both. The opening burst takes up what is
// left of the first token; where even none is too much, prompts are quicker than the rest.
Correction from_many_users(Pace& pace, const MeasuredRun& run, const Lengths& lengths) {
  Correction correction;
  double prompt_ratio = 1;
  const auto estimate = [&](double burst) {
    pace.correct({correction.decode, correction.prompt, burst});
    return estimate_users(pace, lengths, run.users);
  };
  for (int round = 0; round < kRounds; ++round) {
    const Estimate calm = estimate(0);
    if (run.next_token > 0) correction.decode *= run.next_token / calm.next_token.value;
    if (run.first_token > 0 && !calm.queues()) {
      prompt_ratio = std::clamp(prompt_ratio * run.first_token / calm.first_token.value, kLeastPromptRatio, 1.0);
    }
    correction.prompt = correction.decode * prompt_ratio;
  }
  const Estimate calm = estimate(0);
  const double burst = estimate(1).first_token.value - calm.first_token.value;
  if (run.first_token > 0 && !calm.queues() && burst > 0) {
    correction.burst = std::max(run.first_token - calm.first_token.value, 0.0) / burst;
  }
  return correction;
}

}  // namespace

bool beats_the_bound(const Work& work, const MeasuredRun& run) {
  const double least_next = least_token_seconds(work, depth_of(run)) / (1 + work.drafting.tokens);
  return (run.next_token > 0 && run.next_token < least_next) ||
         (run.first_token > 0 && run.first_token < least_prompt_seconds(work, run.prompt, run.cached));
}

std::optional<Correction> calibrate(Pace pace, const MeasuredRun& run) {
  const Lengths lengths{run.prompt, run.output, run.cached / run.prompt};
  if (beats_the_bound(pace.work(), run)) return std::nullopt;
  const Correction correction =
      run.users > pace.work().pools ? from_many_users(pace, run, lengths) : from_one_user(pace, run, lengths);
  const auto plausible = [](double factor) { return factor <= kMostOff && factor >= 1 / kMostOff; };
  if (!plausible(correction.decode) || !plausible(correction.prompt)) return std::nullopt;
  return correction;
}

}  // namespace kvcalc::speed
