#include "traffic/reuse.hpp"

#include <algorithm>
#include <cmath>

#include "traffic/bisect.hpp"

namespace kvcalc::traffic {

// Under LRU, whatever is not touched leaves after much the same time (Che's approximation): the time for which the
// sessions' histories just fill the cache. One stays until its next turn or for that time; a last turn's, for all of
// it.
double history_kept(const Summary& summary, double cache_tokens, double rate) {
  const Sessions& sessions = summary.sessions;
  const double length = (summary.mean_input() + summary.mean_output() - summary.shared_prefix).real();
  const double room = (cache_tokens - summary.shared_prefix.real()) / std::max(length, 1.0);
  if (sessions.turns <= 1 || room < 1) return 0;
  if (rate * sessions.gap_seconds == 0) return 1;
  const double last_turns = 2 / (sessions.turns.real() + 1);  // their share of the tokens, as the longest
  // With gaps of exponential length, a share `kept` of them is shorter than -gap × ln(1 - kept).
  return largest_that_holds(0, 1, [&](double kept) {
    const double gaps_held = ((1 - last_turns) * kept) - (last_turns * std::log1p(-kept));
    return rate * sessions.gap_seconds * gaps_held <= room;
  });
}

double cached_share(const Summary& summary, double cache_tokens, double rate) {
  if (!summary.lru.rates.empty()) return summary.hit_rate(summary.lru, cache_tokens);
  const double shared = std::min(cache_tokens, summary.shared_prefix.real()) * summary.requests.real();
  const double history = history_kept(summary, cache_tokens, rate) * summary.sessions.history_tokens.real();
  return (shared + history) / std::max(summary.input_tokens.real(), 1.0);
}

}  // namespace kvcalc::traffic
