// What is worth knowing about a workload, whatever the model, in about a kilobyte: small enough for a link.
#pragma once

#include <cstdint>
#include <span>
#include <string>
#include <string_view>
#include <vector>

#include "base/result.hpp"
#include "traffic/prefix_cache.hpp"
#include "traffic/trace.hpp"

namespace kvcalc::traffic {

// Requests of about the same lengths, by their means.
struct LengthClass {
  std::uint32_t requests = 0;
  std::uint32_t input = 0;
  std::uint32_t output = 0;
  std::uint32_t history = 0;  // of the input: what a session's earlier turns left in the cache, past the shared prefix
};

// The share of prompt tokens that hit, from the largest cache down.
struct HitCurve {
  std::vector<double> rates;
  int sizes_per_halving = 1;
};

// Conversations whose every turn sends the earlier ones again.
struct Sessions {
  Count turns = 1;
  double gap_seconds = 0;  // the mean time between two turns
  Count history_tokens;    // over all requests
};

inline constexpr std::size_t kMostHalvings = 18;

// A summary holds hit rates and its duration no finer than its text does, so that both give the same figures.
inline constexpr double kRateScale = 10'000;
inline constexpr double kTimeScale = 1000;

struct Summary {
  Count requests;
  Count input_tokens;
  Count output_tokens;
  Count longest;                    // prompt and output together
  double mean_resident_tokens = 0;  // held by a running request, averaged over all decode steps
  double seconds = 0;               // from the first arrival to the last; 0 if not known
  Count shared_prefix;              // tokens with which every prompt starts
  std::vector<LengthClass> classes;
  std::vector<std::uint32_t> arrivals;  // in each of some equal periods; none for a steady rate
  // For each halving of the periods, how much more unevenly than by chance requests fall into the two halves:
  // 0 if no more, 1 if they all fall into one.
  std::vector<double> bursts;

  Sessions sessions;  // of a typed mix only

  Count largest_cache;  // tokens: a power of two that holds every block; 0 without hash ids
  HitCurve lru{.sizes_per_halving = 3};
  HitCurve fifo;
  HitCurve optimal;

  [[nodiscard]] double cache_tokens(const HitCurve& curve, std::size_t point) const;
  [[nodiscard]] double hit_rate(const HitCurve& curve, double tokens) const;  // between the points, interpolated
  [[nodiscard]] bool has_prefixes() const { return !lru.rates.empty() || shared_prefix > 0 || sessions.turns > 1; }
  [[nodiscard]] Count mean_input() const { return scaled(input_tokens, 1 / requests.real()); }
  [[nodiscard]] Count mean_output() const { return scaled(output_tokens, 1 / requests.real()); }
  [[nodiscard]] double rate() const { return seconds > 0 ? requests.real() / seconds : 0; }

  void count_in(const LengthClass& lengths);  // to the totals
};

// A trace with all that is worked out once, and then serves any scenario.
struct LoadedTrace {
  Trace trace;
  std::vector<Reuse> reuses;
  Summary summary;
};
LoadedTrace load(Trace trace);

// Digits, dots and underscores, which no link has to escape.
std::string summary_text(const Summary& summary);
Result<Summary> read_summary(std::string_view text);

// That many requests, like a `share` of the summary's: one a second on average, always the same ones. Each has
// its history as `cached`.
Trace draw_trace(const Summary& summary, std::uint32_t requests, double share = 1);

}  // namespace kvcalc::traffic
