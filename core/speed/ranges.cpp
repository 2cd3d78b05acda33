#include "speed/ranges.hpp"

#include <algorithm>
#include <cmath>
#include <string_view>

#include "speed/bound.hpp"

namespace kvcalc::speed {
namespace {

// The longest contexts among the fitted runs.
constexpr double kLongestServed = 18000;
constexpr double kLongestLocal = 68000;

// A measured run of the user's own leaves this share of the next token's spread (fitted), and all of the first
// token's: other loads are still predicted.
constexpr double kSpreadAfterMeasuring = 0.78;

// Logarithms, added to the fitted spread as independent errors. They are judgements: few or no runs could fit them.
struct Widening {
  double next;
  double first;
  bool measuring_settles = true;
};

Widening widening_of(Doubt doubt) {
  switch (doubt) {
    case Doubt::kDevice:
      return {0.5, 0.6};
    case Doubt::kFlops:
      return {0.3, 1.2};
    case Doubt::kNetwork:
    case Doubt::kAcceptedLength:
      return {0.4, 0.3};
    case Doubt::kPipeline:
      return {0.35, 0.35, false};
    case Doubt::kSpeculation:
      return {0.25, 0.1};
    case Doubt::kOffload:
      return {0.2, 0.55};
    case Doubt::kHostBandwidth:
      return {0.4, 0.1};
    case Doubt::kLongContext:
      return {0.25, 0.35, false};
    case Doubt::kLocalBatch:
      return {0.3, 0.5, false};
    case Doubt::kQueue:
      return {0.2, 0.7, false};
  }
  return {};
}

std::vector<Doubt> doubts_of(const Work& work, const Estimate& estimate) {
  const std::string_view sets = work.term_sets;
  const bool local = work.local;
  std::vector<Doubt> doubts;
  const auto note = [&](bool holds, Doubt doubt) {
    if (holds) doubts.push_back(doubt);
  };
  note(fitted_terms().find(sets.substr(sets.rfind(' ') + 1)) == nullptr, Doubt::kDevice);
  note(!work.hardware.flops_known, Doubt::kFlops);
  note(work.hardware.machines > 1, Doubt::kNetwork);
  note(work.stages > 1 && !local, Doubt::kPipeline);
  note(work.drafting.tokens > 0, work.drafting.accepted_known ? Doubt::kSpeculation : Doubt::kAcceptedLength);
  note(work.host.is_used(), Doubt::kOffload);
  note(work.host.is_used() && !work.host.bandwidth_known, Doubt::kHostBandwidth);
  note(estimate.lengths.prompt + estimate.lengths.output > (local ? kLongestLocal : kLongestServed),
       Doubt::kLongContext);
  note(local && estimate.users > work.pools, Doubt::kLocalBatch);
  note(estimate.queues(), Doubt::kQueue);
  return doubts;
}

void widen(Range& range, double variance, double least) {
  const double factor = std::exp(std::sqrt(variance));
  range.low = std::clamp(least, range.value / factor, range.value);
  range.high = range.value * factor;
}

}  // namespace

void set_ranges(const Pace& pace, Estimate& estimate) {
  const Work& work = pace.work();
  const bool measured = pace.correction().has_value();
  const double left = measured ? kSpreadAfterMeasuring : 1;
  double next = std::pow(left * pace.terms()[Term::kNextSpread], 2);
  double first = std::pow(pace.terms()[Term::kFirstSpread], 2);
  estimate.doubts = doubts_of(work, estimate);
  if (measured) std::erase_if(estimate.doubts, [](Doubt doubt) { return widening_of(doubt).measuring_settles; });
  for (const Doubt doubt : estimate.doubts) {
    const Widening widening = widening_of(doubt);
    next += widening.next * widening.next;
    first += widening.first * widening.first;
  }
  const Lengths& lengths = estimate.lengths;
  widen(estimate.next_token, next, least_token_seconds(work, lengths.prompt) / (1 + work.drafting.tokens));
  widen(estimate.first_token, first, least_prompt_seconds(work, lengths.prompt, lengths.prompt * lengths.cached_share));
}

}  // namespace kvcalc::speed
