// What each cache format, eviction method or higher limit would gain under one workload.
#pragma once

#include <string>
#include <vector>

#include "answer/question.hpp"

namespace kvcalc {

struct Workload;

struct Lever {
  enum class Offer {
    kHere,       // the scenario's engine has it on this device; with no engine, some engine does
    kElsewhere,  // in another engine, or on another device
    kResearch,   // in no serving engine
  };

  std::string name;
  std::string variant;  // as the grid takes it: kv-dtype:fp8
  Settings changes;     // empty if the scenario would refuse them
  Offer offer = Offer::kHere;
  std::vector<EngineName> engines;  // that have it
  double gain = 1;                  // times as many requests at once
  bool at_engine_limit = false;     // the cap on running requests cuts the gain short
  bool needs_its_engine = false;    // no engine is chosen, and only one has it

  [[nodiscard]] bool leads() const { return offer == Offer::kHere && !needs_its_engine; }
};

// Each in place of the scenario's own format or eviction: first those that lead, by their gain. Those that gain
// nothing are left out.
std::vector<Lever> rank_levers(const Question& question, const Workload& workload);

}  // namespace kvcalc
