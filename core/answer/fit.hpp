// The budget of one deployment, with every user at full length.
#pragma once

#include <optional>
#include <vector>

#include "answer/remedies.hpp"
#include "answer/speed.hpp"

namespace kvcalc {

struct Fit {
  Deployment deployment;
  Count context;
  Working working;
  Plan plan;
  Verdict verdict;
  std::optional<Speed> speed;

  // With everything counted once, however it is laid out.
  Bytes request;
  Bytes cache;  // of all users
  Bytes total;  // weights, cache and overhead

  std::optional<Count> pooled_devices;  // as if their memory were one: a lower bound
  std::optional<Setup> smallest;
  Count longest_context;  // by memory
  std::vector<Remedy> remedies;

  [[nodiscard]] Settings free_changes() const {
    return !remedies.empty() && remedies.front().is_free ? remedies.front().changes : Settings();
  }
};

Result<Fit> make_fit(const Question& question);
Result<Fit> make_memory_fit(const Question& question);  // with no speed

}  // namespace kvcalc
