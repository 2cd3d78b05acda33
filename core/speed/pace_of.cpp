#include <utility>

#include "speed/calibration.hpp"
#include "speed/pace.hpp"
#include "speed/settings.hpp"

namespace kvcalc::speed {

std::optional<Pace> pace_of(const Deployment& deployment, const Plan& plan) {
  std::optional<Work> work = work_of(deployment, plan);
  if (!work) return std::nullopt;
  const auto& options = deployment.scenario.options<SpeedOptions>();
  if (options.efficiency) return Pace::at_share_of_peak(*std::move(work), *options.efficiency);
  const Terms terms = fitted_terms().product(work->term_sets);
  Pace pace(*std::move(work), terms);
  if (options.measured && options.measured_on == set_up_of(deployment.scenario)) {
    const std::optional<Correction> correction = calibrate(pace, *options.measured);
    if (correction) {
      pace.correct(*correction);
    } else {
      pace.reject_measured_run();
    }
  }
  return pace;
}

}  // namespace kvcalc::speed
