#include "answer/levers.hpp"

#include <algorithm>

#include "traffic/deployed.hpp"

namespace kvcalc {
namespace {

struct EvictionLever {
  std::string_view name;
  std::string_view setting;
  Eviction eviction;
};

// The budgets are ones that the methods' papers work with.
constexpr EvictionLever kEvictions[] = {
    {"StreamingLLM, 2k kept", "streaming:4+2044", {.method = "streaming", .most_tokens = 2048}},
    {"H2O, 20% kept", "h2o:20%", {.method = "h2o", .share = 0.2}},
    {"Scissorhands, 25% kept", "scissorhands:25%", {.method = "scissorhands", .share = 0.25}},
};

}  // namespace

std::vector<Lever> rank_levers(const Footprint& footprint, const traffic::Summary& summary,
                               const traffic::Server& server, bool shares_prefixes) {
  // By plain arithmetic throughout: no engine has rules for a format that it does not offer.
  const auto held = [&](const Footprint& changed) {
    traffic::Server plain = server;
    plain.cache_bytes = traffic::held_bytes(changed);
    return traffic::estimate_held(summary, plain, shares_prefixes && changed.eviction.method.empty());
  };
  const double now = held(footprint);
  std::vector<Lever> levers;
  const auto add = [&](Lever lever, const Footprint& changed) {
    lever.gain = held(changed) / now;
    if (now <= 0 || lever.gain < 1.005) return;
    const auto place = std::ranges::find_if(levers, [&](const Lever& other) { return other.gain < lever.gain; });
    levers.insert(place, std::move(lever));
  };

  Footprint changed = footprint;
  for (const CacheFormat& format : cache_formats()) {
    changed.key_format = changed.value_format = &format;
    add({std::string(format.name), cat("kv-dtype:", format.name), engines_offering(format)}, changed);
  }
  changed.key_format = find_cache_format("q8_0");
  changed.value_format = find_cache_format("q4_0");
  add({"q8_0 keys, q4_0 values", "kv-dtype:q8_0/v-dtype:q4_0", engines_offering(*changed.value_format)}, changed);

  changed = footprint;
  for (const EvictionLever& lever : kEvictions) {
    changed.eviction = lever.eviction;
    add({std::string(lever.name), cat("evict:", lever.setting)}, changed);
  }
  return levers;
}

}  // namespace kvcalc
