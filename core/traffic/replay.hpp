// Continuous batching over a paged pool. Each step gives every running request one token. Requests are
// admitted in order of arrival; when the pool runs out, the newest is pre-empted and later recomputed.
#pragma once

#include <cstdint>
#include <functional>
#include <limits>
#include <span>
#include <vector>

#include "speed/growth.hpp"
#include "speed/pace.hpp"
#include "traffic/trace.hpp"

namespace kvcalc::traffic {

using speed::Growth;
using speed::kEndless;
using speed::Ramp;

inline constexpr std::int64_t kUnlimitedPool = std::int64_t{1} << 60U;

// A request with no output still takes the step that reads its prompt.
inline std::int64_t steps_of(const Request& request) { return request.output == 0 ? 1 : request.output; }

struct Server {
  std::int64_t pool_bytes = kUnlimitedPool;
  Growth cache_bytes;  // held by one request, before rounding up to pages
  std::int64_t page_tokens = 16;
  std::uint32_t max_running = std::numeric_limits<std::uint32_t>::max();
  std::int64_t max_length = kEndless;  // of a request, prompt and output together
  std::int64_t step_tokens = 8192;     // a step admits no more once it has this many prompt tokens to compute
  bool reserves_output = false;        // admission takes the final length, so nothing is ever pre-empted

  [[nodiscard]] std::int64_t paged_bytes(std::int64_t tokens) const;
  // Of a prefix that several running requests hold once. Windows and state are each request's own.
  [[nodiscard]] std::int64_t shared_bytes(std::int64_t tokens) const;
  [[nodiscard]] bool allows(const Request& request) const {
    return std::int64_t{request.input} + request.output <= max_length;
  }
  // If not, the request is turned away.
  [[nodiscard]] bool can_hold(const Request& request) const {
    return allows(request) && paged_bytes(request.input + steps_of(request)) <= pool_bytes;
  }
};

struct Replay {
  std::vector<double> seconds_by_batch;     // time spent with this many requests running
  std::vector<double> full_steps_by_batch;  // steps in which the next request found no room
  std::vector<float> first_token_seconds;   // of each request served, from its arrival
  std::int64_t peak_bytes = 0;
  std::uint64_t preemptions = 0;
  double decoded_tokens = 0;  // those after a request's first
  double decode_seconds = 0;  // that users waited for them, all together
  // Up to the last step in which a request found no room:
  double full_seconds = 0;
  double full_output_tokens = 0;

  bool operator==(const Replay&) const = default;
};

using StepSeconds = std::function<double(const speed::Batch&)>;

// Jumps from one event (arrival, finish, pre-emption) to the next, so the cost is per request, not per token.
// The server must be able to hold each request.
Replay replay(std::span<const Request> requests, const PrefixTree& prefixes, const Server& server,
              const StepSeconds& step_seconds);

}  // namespace kvcalc::traffic
