#include "traffic/demand.hpp"

#include <algorithm>
#include <catch2/catch_test_macros.hpp>
#include <catch2/matchers/catch_matchers_floating_point.hpp>
#include <cmath>
#include <list>
#include <random>

#include "traffic/reuse.hpp"

using namespace kvcalc;
using namespace kvcalc::traffic;
using Catch::Matchers::WithinAbs;

TEST_CASE("a length that is not given comes from the context") {
  const auto lengths = [](const TrafficOptions& options, Count context) {
    const Demand demand = *read_demand(options, context);
    return cat(rounded(demand.mean_prompt), "+", rounded(demand.mean_output), " to ", demand.longest);
  };
  CHECK(lengths({}, 8192) == "7,168+1,024 to 8,192");
  CHECK(lengths({}, 512) == "384+128 to 512");
  CHECK(lengths({.prompt = "1000"}, 8192) == "1,000+256 to 1,256");
  CHECK(lengths({.prompt = "8000"}, 8192) == "8,000+192 to 8,192");
  CHECK(lengths({.output = "1000"}, 8192) == "7,192+1,000 to 8,192");
  CHECK(lengths({.output = "1000"}, 0) == "1,024+1,000 to 2,024");
  CHECK(read_demand({.turns = 4}, 8192)->longest == 8192);
  CHECK_FALSE(read_demand({}, 8192)->stated);
  CHECK(read_demand({.workload = "azure-code"}, 8192)->longest == 7841);
}

TEST_CASE("each turn of a session carries the earlier ones") {
  // Prompts of 300, 600 and 900 tokens, of which 100, 400 and 700 have been seen before.
  const Demand demand = *read_demand({.prompt = "300", .output = "100", .shared_prefix = 100, .turns = 3}, 0);
  CHECK_THAT(demand.mean_prompt, WithinAbs(600, 0.01));
  CHECK(demand.longest == 1000);
  CHECK_THAT(demand.cached_share(), WithinAbs(1200.0 / 1800, 1e-4));
  CHECK_THAT(demand.cached_share(100), WithinAbs(300.0 / 1800, 1e-4));
  CHECK_THAT(read_demand({.prompt = "10", .output = "10", .turns = 101}, 0)->mean_prompt, WithinAbs(1010, 0.01));
  CHECK_FALSE(read_demand({.prompt = "500M", .output = "1", .turns = 3}, 0));
}

TEST_CASE("sessions keep their history as often as in a plain LRU cache") {
  constexpr int kTurns = 5;
  constexpr int kSessions = 1500;
  constexpr int kTokensOfTurn = 200;
  constexpr double kRate = 10;
  constexpr double kGap = 4;
  struct Turn {
    double time;
    int session;
    int number;
  };
  std::mt19937 random(1);  // NOLINT(bugprone-random-generator-seed)
  const auto wait = [&](double mean) { return std::exponential_distribution(1 / mean)(random); };
  std::vector<Turn> turns;
  double start = 0;
  for (int session = 0; session < kSessions; ++session) {
    double time = start += wait(kTurns / kRate);
    for (int number = 1; number <= kTurns; ++number, time += wait(kGap)) turns.push_back({time, session, number});
  }
  std::ranges::sort(turns, {}, &Turn::time);

  const Summary summary = read_demand({.prompt = "150", .output = "50", .turns = kTurns, .turn_gap = kGap}, 0)->summary;
  for (const int size : {5000, 15'000, 40'000}) {
    std::list<Turn> cache;
    int held = 0;
    double found = 0;
    for (const Turn& turn : turns) {
      const auto kept = cache.remove_if([&](const Turn& other) { return other.session == turn.session; });
      found += static_cast<double>(kept);
      cache.push_back(turn);
      held += (kept > 0 ? 1 : turn.number) * kTokensOfTurn;
      for (; held > size; cache.pop_front()) held -= cache.front().number * kTokensOfTurn;
    }
    CHECK_THAT(history_kept(summary, size, kRate), WithinAbs(found / kSessions / (kTurns - 1), 0.03));
  }
}
