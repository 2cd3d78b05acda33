// What happens to one deployment under a mix or trace of requests.
#pragma once

#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "answer/levers.hpp"
#include "answer/question.hpp"
#include "answer/verdict.hpp"
#include "speed/estimate.hpp"
#include "traffic/serving.hpp"

namespace kvcalc {

struct CacheSizeHits {
  Count tokens;
  double lru = 0;
  double fifo = 0;
  double optimal = 0;
};

// A level of the prefix cache. Each holds a copy of those above it.
struct CacheTier {
  std::string_view name;
  Bytes size;
  Count tokens;
  double hit_rate = 0;
  std::optional<double> reload_seconds;  // of a prompt of mean length
};

// One request alone.
struct LengthCosts {
  Count tokens;
  Bytes cache;
  double room = 0;  // in requests of the table's first length
  double transfer_seconds = 0;
  std::optional<speed::Estimate> speed;
  // Physical bounds.
  std::optional<double> least_first_token_seconds;
  std::optional<double> least_token_seconds;
};

// The share of what running requests take that holds no token, by how memory is handed out.
struct Waste {
  double full_length = 0;
  double final_length = 0;
  double paging = 0;
};

// Of the requests and tokens that are served.
struct Cost {
  enum class Load { kRate, kFull };

  Load load;
  double rate = 0;
  double per_request = 0;
  double per_million_tokens = 0;
  std::optional<double> per_million_output_tokens;
};

enum class PrefixReuse { kShared, kNoPrefixes, kSwitchedOff, kEvicted, kRecurrentState };

enum class Coping {
  kKeepsUp,
  kNearLimit,  // it would not at the slow end of the speed's range
  kWaitsForMemory,
  kStaysFull,  // a burst fills its memory, and pre-emptions then keep it below this rate
  kOverloaded,
};

struct AtRate {
  traffic::RateLoad load;
  Coping coping = Coping::kKeepsUp;
  std::optional<Bytes> needed;  // none if more memory would not make it keep up
  speed::Estimate speed;        // its first token is the median
};

// Whose replay the figures of a summary are.
enum class Replayed {
  kHere,
  kByAuthor,  // they came with the link, from the whole trace
  kLapsed,    // the link's were for other settings
};

// A setting that was given, and does nothing under this workload.
struct IdleTrafficSetting {
  enum class Why { kNoReuse, kNoCpuOrSsdCache, kNoSsdCache, kOneTurn, kNoSpeed };

  std::string_view name;
  Why why;
};

struct Workload {
  traffic::Source source;
  Deployment deployment;
  Verdict verdict = Verdict::kUnknown;

  Count context_limit;  // past which requests are turned away; 0 for none
  Count full_length;
  Plan plan;  // at full length
  Working working;
  traffic::Server server;
  std::optional<speed::Pace> pace;
  PrefixReuse reuse = PrefixReuse::kNoPrefixes;

  traffic::MeanBytes mean_bytes;
  Waste waste;
  std::optional<traffic::FullLoad> full;  // none if the pool is not known
  std::optional<speed::Estimate> full_speed;
  double rate = 0;  // of arrivals; 0 if neither the settings nor the trace give one
  std::optional<AtRate> at_rate;

  Replayed replayed = Replayed::kHere;
  std::string figures_for_link;  // the `replayed` setting; empty unless they are the whole trace's

  Bytes bytes_per_cached_token;
  std::vector<CacheSizeHits> hits;
  std::vector<CacheTier> tiers;
  std::optional<double> recompute_seconds;  // of a prompt of mean length

  std::vector<LengthCosts> lengths;
  double hourly_price = 0;  // of the whole deployment
  std::vector<Cost> costs;
  std::vector<Lever> levers;
  std::vector<IdleTrafficSetting> idle_settings;

  [[nodiscard]] bool shares_prefixes() const { return reuse == PrefixReuse::kShared; }
  [[nodiscard]] bool serves_any() const { return full && full->typical > 0; }
  [[nodiscard]] bool is_overloaded() const { return at_rate && at_rate->coping >= Coping::kStaysFull; }
  [[nodiscard]] double served_rate() const { return rate * (1 - full->admission.turned_away_share); }
  // The rate at full load, at an end of the speed's range.
  [[nodiscard]] double full_rate_at(double next_token_seconds) const {
    return full->rate * full_speed->next_token.value / next_token_seconds;
  }
};

Result<Workload> answer_workload(const Question& question, const traffic::LoadedTrace* loaded);

}  // namespace kvcalc
