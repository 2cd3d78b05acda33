// What a plan must serve: users who are always there or a rate of arrivals, their lengths, and the speed they expect.
#pragma once

#include <optional>

#include "answer/question.hpp"
#include "answer/speed.hpp"
#include "scenario/targets.hpp"

namespace kvcalc {

enum class Service {
  kMet,
  kMarginal,  // met as estimated, but not at the slow end of the range
  kMissed,
  kOverloaded,  // requests arrive faster than they are served
  kUnknown,     // there is no estimate of its speed
};

struct Served {
  Service service = Service::kUnknown;
  std::optional<Speed> speed = {};

  [[nodiscard]] bool is_enough() const { return service == Service::kMet || service == Service::kMarginal; }
};

struct Load {
  traffic::Demand demand;
  Count users;
  double rate = 0;  // requests a second; 0 where the users are always in flight
  Targets targets;

  [[nodiscard]] bool asks_for_speed() const { return rate > 0 || targets.any(); }
  [[nodiscard]] Served serve(const Deployment& deployment, const Plan& plan) const;

  // The fewest replicas, from the deployment's own up to `most`, that are fast enough. Nothing if none are.
  [[nodiscard]] std::optional<Count> replicas_for_speed(const Deployment& deployment, const Plan& plan,
                                                        Count most) const;
};

// A trace's own rate is used only where no users are given.
Result<Load> load_of(const Question& question, Count context);

}  // namespace kvcalc
