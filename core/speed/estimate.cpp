#include "speed/estimate.hpp"

#include <algorithm>
#include <cmath>

#include "speed/ranges.hpp"

namespace kvcalc::speed {
namespace {

using enum Term;

constexpr double kMostInFlight = 65536;  // in a pool that nothing else limits
constexpr int kRefinements = 3;
constexpr int kMostGuesses = 16;
constexpr double kNearEnough = 1e-3;  // of the number in flight

// One pool with so many requests admitted.
struct Steady {
  double next = 0;
  double first = 0;
  double burst = 0;  // what arriving together adds to the mean first token
  Batch batch;

  [[nodiscard]] double request_seconds(const Lengths& lengths) const { return first + ((lengths.output - 1) * next); }
};

Lengths in_range(const Lengths& lengths) {
  return {std::max(lengths.prompt, 1.0), std::max(lengths.output, 1.0), std::clamp(lengths.cached_share, 0.0, 1.0)};
}

double most_running(const Work& work, const Lengths& lengths) {
  const Room& room = work.room;
  const double longest = room.held_bytes.at_mean(lengths.prompt + lengths.output);
  const double own_tokens = lengths.prompt - room.shared_tokens + (lengths.output / (room.reserves_output ? 1 : 2));
  const double own = room.held_bytes.at_mean(std::max(own_tokens, 1.0));
  const double shared = room.held_bytes.at_mean(room.shared_tokens) - room.held_bytes.at_mean(0);
  const double by_memory =
      room.pool_bytes >= longest && own > 0 ? std::max(std::floor((room.pool_bytes - shared) / own), 1.0) : HUGE_VAL;
  return std::min(by_memory, room.most_running > 0 ? room.most_running : kMostInFlight);
}

// In its life a request waits once for each other request's prompt: for a few before its first token, and for the
// rest between its tokens. Those that wait for a first token do not decode, so the batch and the times depend on each
// other.
Steady steady_state(const Pace& pace, const Lengths& lengths, double running) {
  const Work& work = pace.work();
  const Terms& terms = pace.terms();
  const double cached = lengths.prompt * lengths.cached_share;
  const double fresh = std::max(lengths.prompt - cached, 1.0);
  const double context = lengths.prompt + (lengths.output / 2);
  const double others = running - 1;
  const double steps = std::ceil(fresh / work.step_tokens);
  const double gaps = std::max(lengths.output - 1, 1.0);
  const double waited_steps = terms[kFirstSteps] + (work.ranks > 1 ? terms[kRankSteps] : 0);

  Steady state;
  double decoding_share = 1;
  for (int round = 0; round < (others > 0 ? kRefinements : 1); ++round) {
    const double decoding = 1 + (others * decoding_share);
    state.batch = {.decoding = decoding, .context = decoding * context};
    const double decode = pace.step_seconds(state.batch);

    // Prompts that come within one step share it, as far as it has room.
    const double together = std::clamp(work.step_tokens / fresh, 1.0, 1 + (others / gaps));
    Batch mixed = state.batch;
    mixed.prompt_tokens = together * fresh / steps;
    mixed.prompt_depth = lengths.prompt - (fresh / 2);
    const double mixed_step = pace.step_seconds(mixed);
    const double delay = steps * (mixed_step - decode) / together;
    const double ahead = delay / (delay + (gaps * decode)) / 2;  // when small, that of an M/D/1 queue
    double queue = ahead * others * delay;
    state.next = decode + ((1 - ahead) * others * delay / gaps);
    if (!work.prompts_apart) {  // once every step is full of prompts, the rest of them queue
      state.next = std::min(state.next, mixed_step);
      const double spare_steps = (others * steps / together) - (lengths.output - 1);
      queue = std::max(queue, spare_steps * mixed_step);
    }

    const Batch beside{.decoding = decoding - 1, .context = (decoding - 1) * context};
    const double own = pace.prompt_seconds(lengths.prompt, cached, beside);
    const double under_way = std::min(others, 1.0) * waited_steps * decode;
    state.first = pace.front_seconds(lengths.prompt) + own + queue + under_way;
    decoding_share = lengths.output * state.next / (state.first + (lengths.output * state.next));
  }
  if (others > 0) {
    const double packed = std::clamp(work.step_tokens / fresh, 1.0, running);
    const Batch full{.prompt_tokens = packed * fresh / steps, .prompt_depth = lengths.prompt - (fresh / 2)};
    state.burst = terms[kBurstShare] * pace.correction().value_or(Correction()).burst * (others / 2) * steps *
                  pace.step_seconds(full) / packed;
  }
  return state;
}

// By Little's law, the others that a request finds are the rate times a request's time. In logarithms the mismatch
// is nearly straight, so the Illinois method needs few guesses.
Steady steady_at_rate(const Pace& pace, const Lengths& lengths, double rate, const Steady& full, double most) {
  struct Guess {
    double log_running;
    double mismatch;
  };
  const auto guess_of = [&](const Steady& state, double running) {
    return Guess{std::log(running), std::log((1 + (rate * state.request_seconds(lengths))) / running)};
  };
  Guess other = guess_of(full, most);
  if (other.mismatch >= 0) return full;
  Steady state = steady_state(pace, lengths, 1);
  Guess latest = guess_of(state, 1);
  for (int guesses = 0; guesses < kMostGuesses && std::abs(latest.mismatch) > kNearEnough; ++guesses) {
    const double share = latest.mismatch / (latest.mismatch - other.mismatch);
    const double running = std::exp(std::lerp(latest.log_running, other.log_running, share));
    state = steady_state(pace, lengths, running);
    const Guess next = guess_of(state, running);
    other = (next.mismatch > 0) == (latest.mismatch > 0) ? Guess{other.log_running, other.mismatch / 2} : latest;
    latest = next;
  }
  return state;
}

}  // namespace

Estimate estimate_users(const Pace& pace, const Lengths& asked, double users) {
  const Lengths lengths = in_range(asked);
  const double pools = std::clamp(users, 1.0, pace.work().pools);
  const double in_pool = std::max(users / pools, 1.0);
  const double running = std::min(in_pool, most_running(pace.work(), lengths));
  const Steady state = steady_state(pace, lengths, running);
  const double request = state.request_seconds(lengths);
  Estimate estimate{.lengths = lengths,
                    .users = users,
                    .running = running < in_pool ? running * pools : users,
                    .next_token = {.value = state.next},
                    .first_token = {.value = state.first + state.burst + (request * (in_pool - running) / running)},
                    .requests_per_second = pools * running / request,
                    .batch = state.batch};
  set_ranges(pace, estimate);
  return estimate;
}

std::optional<Estimate> estimate_rate(const Pace& pace, const Lengths& asked, double requests_per_second) {
  const Lengths lengths = in_range(asked);
  const double rate = requests_per_second / pace.work().pools;
  const double most = most_running(pace.work(), lengths);
  const Steady full = steady_state(pace, lengths, most);
  if (rate * full.request_seconds(lengths) >= most) return std::nullopt;
  const Steady state = steady_at_rate(pace, lengths, rate, full, most);
  const double request = state.request_seconds(lengths);

  // Sakasegawa's approximation of the wait for one of `most` places, halved since requests take a fixed time.
  const double busy = rate * request / most;
  const double wait = std::pow(busy, std::sqrt(2 * (most + 1)) - 1) * request / (2 * most * (1 - busy));
  const double users = requests_per_second * (request + wait);
  Estimate estimate{.lengths = lengths,
                    .users = users,
                    .running = wait > state.first ? requests_per_second * request : users,
                    .next_token = {.value = state.next},
                    .first_token = {.value = state.first + wait},
                    .requests_per_second = requests_per_second,
                    .batch = state.batch};
  set_ranges(pace, estimate);
  return estimate;
}

double most_requests_per_second(const Pace& pace, const Lengths& asked) {
  const Lengths lengths = in_range(asked);
  const double most = most_running(pace.work(), lengths);
  return pace.work().pools * most / steady_state(pace, lengths, most).request_seconds(lengths);
}

}  // namespace kvcalc::speed
