#include "report/speed.hpp"

#include <algorithm>
#include <cmath>
#include <utility>

#include "speed/bound.hpp"

namespace kvcalc {
namespace {

using speed::Doubt;
using speed::Estimate;
using speed::Pace;

constexpr int kDataDigits = 3;
constexpr int kTextDigits = 2;
constexpr double kSecondsInMinute = 60;
constexpr double kMinutesFrom = 120;
constexpr double kLargestCount = 1e18;

int places_for(double number, int digits) { return digits - 1 - static_cast<int>(std::floor(std::log10(number))); }

double significant(double number, int digits) {
  if (!(number > 0)) return 0;
  const int places = places_for(number, digits);
  const double scale = std::pow(10, std::abs(places));
  return places >= 0 ? std::round(number * scale) / scale : std::round(number / scale) * scale;
}

Json datum(double number) { return significant(number, kDataDigits); }
Count whole(double number) { return static_cast<std::int64_t>(std::round(std::min(number, kLargestCount))); }

const char* doubt_text(Doubt doubt) {
  switch (doubt) {
    case Doubt::kDevice:
      return "no run on this kind of device was measured";
    case Doubt::kFlops:
      return "the device's arithmetic rate is not known (set tflops)";
    case Doubt::kNetwork:
      return "no run across machines was measured";
    case Doubt::kPipeline:
      return "few pipelines were measured";
    case Doubt::kAcceptedLength:
      return "the share of draft tokens that are accepted is a guess (set accepted-length)";
    case Doubt::kSpeculation:
      return "few runs with speculative decoding were measured";
    case Doubt::kOffload:
      return "the part in system memory depends on the CPU";
    case Doubt::kHostBandwidth:
      return "the speed of system memory is a guess";
    case Doubt::kLongContext:
      return "the measured runs had shorter contexts";
    case Doubt::kLocalBatch:
      return "few runs of this engine had several users";
    case Doubt::kQueue:
      return "requests wait for room";
  }
  return "";
}

std::string step_text(const Pace& pace, const Estimate& estimate) {
  const speed::StepParts parts = pace.step_parts(estimate.batch);
  std::string list;
  for (const auto& [seconds, use] : {std::pair(parts.weights, pace.share_of_peak() ? "weights and cache" : "weights"),
                                     {parts.cache, "cache"},
                                     {parts.host, "system memory"},
                                     {parts.links, "links between devices"},
                                     {parts.fixed, "fixed time of layers and requests"}}) {
    if (seconds > 0) append_item(list, cat(use, " ", about_seconds(seconds)), " + ");
  }
  const double accepted = pace.work().drafting.accepted;
  return cat("Decode step for ", plural(whole(estimate.batch.decoding), "request"),
             accepted > 1 ? cat(", for each of the ", about(accepted), " tokens that it yields") : "", ": ", list,
             " = ", about_seconds(parts.total()));
}

}  // namespace

Json speed_data(const Pace& pace, const Estimate& estimate) {
  const speed::Lengths& lengths = estimate.lengths;
  Json doubts = Json::array();
  for (const Doubt doubt : estimate.doubts) doubts.push(doubt_text(doubt));
  return Json::object({
      {"basis", pace.share_of_peak() ? "efficiency"
                : pace.correction()  ? "calibrated"
                                     : "fitted"},
      {"measured_run_rejected", pace.rejected_measured_run()},
      {"prompt_tokens", whole(lengths.prompt)},
      {"output_tokens", whole(lengths.output)},
      {"in_flight", datum(estimate.users)},
      {"running", datum(estimate.running)},
      {"next_token_seconds", datum(estimate.next_token.value)},
      {"next_token_low_seconds", datum(estimate.next_token.low)},
      {"next_token_high_seconds", datum(estimate.next_token.high)},
      {"first_token_seconds", datum(estimate.first_token.value)},
      {"first_token_low_seconds", datum(estimate.first_token.low)},
      {"first_token_high_seconds", datum(estimate.first_token.high)},
      {"user_tokens_per_second", datum(estimate.user_tokens_per_second())},
      {"output_tokens_per_second", datum(estimate.tokens_per_second())},
      {"requests_per_second", datum(estimate.requests_per_second)},
      {"wider_because", std::move(doubts)},
  });
}

std::string about(double number) {
  const double near = significant(number, kTextDigits);
  if (near == 0) return "0";
  const int places = places_for(near, kTextDigits);
  return places > 0 ? decimal(near, places) : cat(whole(near));
}

std::string about_seconds(double seconds) {
  if (seconds >= kMinutesFrom) return cat(about(seconds / kSecondsInMinute), " min");
  return significant(seconds, kTextDigits) < 1 ? cat(about(seconds * 1000), " ms") : cat(about(seconds), " s");
}

std::string tokens_per_second_text(const Estimate& estimate) {
  return cat(about(estimate.user_tokens_per_second()), " tokens/s");
}

std::string tokens_per_second_range(const Estimate& estimate) {
  return cat(about(1 / estimate.next_token.high), " to ", about(1 / estimate.next_token.low));
}

std::string first_token_text(const Estimate& estimate) { return about_seconds(estimate.first_token.value); }

std::string first_token_range(const Estimate& estimate) {
  return cat(about_seconds(estimate.first_token.low), " to ", about_seconds(estimate.first_token.high));
}

std::string speed_sentence(const Estimate& estimate) {
  const Count users = whole(estimate.users);
  const std::string whom = estimate.queues() ? cat(" for each of the ", whole(estimate.running), " that run at once")
                           : users > 1       ? cat(" for each of ", users, " users")
                                             : "";
  return cat("About ", tokens_per_second_text(estimate), " (", tokens_per_second_range(estimate), ")", whom, ", and ",
             first_token_text(estimate), " to the first token (", first_token_range(estimate), ").");
}

std::string speed_basis(const Pace& pace, const Estimate& estimate) {
  const speed::Lengths& lengths = estimate.lengths;
  const std::optional<double> share = pace.share_of_peak();
  std::string text = cat("Speed is for prompts of ", plural(whole(lengths.prompt), "token"),
                         lengths.cached_share > 0 ? cat(" (", percent(lengths.cached_share), " cached)") : "",
                         " and outputs of ", whole(lengths.output), ", ",
                         share               ? cat("at the ", percent(*share), " of peak that you set.")
                         : pace.correction() ? "scaled to your measured run."
                                             : "estimated from public benchmarks.");
  if (pace.rejected_measured_run()) {
    text +=
        " Your measured run is not used: it is faster than this hardware allows, or ten times off the estimate. "
        "Check that the model, weights, device and layout are the run's, and that its prompts were not cached.";
  }
  std::string reasons;
  for (const Doubt doubt : estimate.doubts) append_item(reasons, doubt_text(doubt), "; ");
  return reasons.empty() ? text : cat(text, " Its range is wider than usual: ", reasons, ".");
}

void explain_speed(const Pace& pace, const Estimate& estimate, Working& working) {
  const speed::Lengths& lengths = estimate.lengths;
  const double cached = lengths.prompt * lengths.cached_share;
  const double step = pace.step_seconds(estimate.batch);
  const double prompt = pace.prompt_seconds(lengths.prompt, cached);
  working.add(cat("Physical bound for one request, at peak bandwidth and arithmetic: ",
                  about_seconds(speed::least_token_seconds(pace.work(), lengths.prompt)), " a token, and ",
                  about_seconds(speed::least_prompt_seconds(pace.work(), lengths.prompt, cached)), " for its prompt"));
  working.add(step_text(pace, estimate));
  if (estimate.next_token.value > step) {
    working.add(cat("Next token (TPOT): that step + other requests' prompts ",
                    about_seconds(estimate.next_token.value - step), " = ", about_seconds(estimate.next_token.value)));
  }
  working.add(cat("First token (TTFT): the prompt ", about_seconds(prompt), " + waiting and handling ",
                  about_seconds(std::max(estimate.first_token.value - prompt, 0.0)), " = ",
                  first_token_text(estimate)));
  working.add(cat("Throughput: ", about(estimate.requests_per_second), " requests/s × ", whole(lengths.output),
                  " tokens = ", about(estimate.tokens_per_second()), " output tokens/s"));
}

}  // namespace kvcalc
