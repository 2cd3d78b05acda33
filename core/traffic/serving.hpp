// The two questions put to the replay: what a full server holds, and how it copes with an arrival rate.
#pragma once

#include <optional>

#include "speed/estimate.hpp"
#include "traffic/replay.hpp"
#include "traffic/source.hpp"

namespace kvcalc::traffic {

// Bytes that a running request holds, averaged over all decode steps. Requests that are turned away do not count.
struct MeanBytes {
  double used = 0;
  double paged = 0;
  double reserved = 0;  // if it took its final length at once
};
MeanBytes mean_bytes(const Summary& summary, const Server& server);

// Pool over mean bytes: a quick stand-in for the replay, which knows no limit on running requests.
double estimate_held(const Summary& summary, const Server& server, bool shares_prefixes);

struct Serving {
  const Source& source;
  Server server;  // of one pool
  Count pools;
  const speed::Pace* pace;  // null if the speed is not known
  bool shares_prefixes;
  double cache_tokens;  // of the prefix cache

  [[nodiscard]] double likely_held() const;  // in one pool

  // Of sessions at this rate: the cache that their running turns take, and the share that find their history in the
  // rest.
  [[nodiscard]] double running_tokens(double rate) const;
  [[nodiscard]] double history_kept(double rate) const;
};

// What becomes of the requests before any is run.
struct Admission {
  double turned_away_share = 0;
  double past_context_share = 0;  // the part of that which is longer than the server allows; the rest outgrows the pool
  speed::Lengths served;          // the means of the others
};

// With a queue that never empties. Counts are over all pools.
struct FullLoad {
  Admission admission;
  Count typical;  // the median over steps
  Count worst;
  bool at_engine_limit = false;  // the cap on running requests binds, not memory
  double preempted_share = 0;

  // 0 without a pace.
  double rate = 0;           // the most requests that it serves a second
  double recovery_rate = 0;  // what it serves once its memory is full; above this, it stays full
  double next_token_seconds = 0;
};
FullLoad serve_full_load(const Serving& serving);

struct RateLoad {
  double running = 0;  // the mean over time, in all pools
  Count peak;
  double first_token_median = 0;  // seconds
  double first_token_p99 = 0;
  double next_token_seconds = 0;  // the mean
  double preempted_share = 0;
  Bytes needed;  // on a device, so that no request waits for memory
};
RateLoad serve_rate(const Serving& serving, double rate);  // needs a pace

}  // namespace kvcalc::traffic
