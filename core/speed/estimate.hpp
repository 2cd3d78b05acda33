// Latency and throughput of a whole deployment under a steady load, without replaying it.
#pragma once

#include <vector>

#include "speed/pace.hpp"

namespace kvcalc::speed {

// Of a typical request, in tokens.
struct Lengths {
  double prompt = 0;
  double output = 0;
  double cached_share = 0;  // of the prompt, found in the prefix cache
};

struct Range {
  double low = 0;
  double value = 0;
  double high = 0;
};

// Why a range is wider than the measured runs' own scatter.
enum class Doubt {
  kDevice,   // no run on this kind of device was fitted
  kFlops,    // its arithmetic rate is not known
  kNetwork,  // collectives cross machines
  kPipeline,
  kAcceptedLength,  // of speculative decoding, not stated
  kSpeculation,
  kOffload,
  kHostBandwidth,  // not stated
  kLongContext,
  kLocalBatch,  // few runs of the local engines had several users
  kQueue,       // requests wait for memory, so the pool's own error counts
};

struct Estimate {
  Lengths lengths;
  double users = 0;    // in flight, over all pools
  double running = 0;  // of those; the rest wait for memory or a slot
  Range next_token;    // mean seconds, with the waits for other requests' prompts
  Range first_token;   // mean seconds, with the queue
  double requests_per_second = 0;
  Batch batch;  // a typical decode step of the busiest pool
  std::vector<Doubt> doubts;

  [[nodiscard]] double user_tokens_per_second() const { return 1 / next_token.value; }
  [[nodiscard]] double tokens_per_second() const { return requests_per_second * lengths.output; }  // of output
  [[nodiscard]] bool queues() const { return running < users; }
};

// `users` requests are always in flight. Where not even one fits, memory is taken to be no limit.
Estimate estimate_users(const Pace& pace, const Lengths& lengths, double users);

// Requests arrive at random. Nothing if the deployment does not keep up.
std::optional<Estimate> estimate_rate(const Pace& pace, const Lengths& lengths, double requests_per_second);

// With as many in flight as can run. estimate_rate answers for every lower rate.
double most_requests_per_second(const Pace& pace, const Lengths& lengths);

}  // namespace kvcalc::speed
