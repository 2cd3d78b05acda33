// The Plan view's answer: how the user's own deployment serves the load, and the set-ups that would.
#pragma once

#include <optional>

#include "answer/fit.hpp"
#include "answer/setups.hpp"

namespace kvcalc {

struct Planning {
  // The best set-up, deployed as choosing it would.
  struct Lead {
    Deployment deployment;
    Plan plan;
    Served served;
  };

  Fit fit;
  Load load;
  Served served;  // by the user's own deployment
  std::optional<Costs> costs;
  Ranking ranking;
  std::optional<Lead> lead;  // for someone who has chosen no hardware, and so is asking what to get

  // The targets are out of reach, and no device of the user's own is in question.
  [[nodiscard]] bool is_out_of_reach() const {
    return ranking.setups.empty() && !ranking.frontier.empty() && !fit.deployment.scenario.device_named;
  }

  // It holds the users, but is not fast enough.
  [[nodiscard]] bool is_too_slow() const {
    return fit.verdict != Verdict::kShort &&
           (served.service == Service::kMissed || served.service == Service::kOverloaded);
  }
};

Result<Planning> make_planning(const Question& question);

}  // namespace kvcalc
