// The settings that change only speed.
#pragma once

#include <optional>
#include <span>
#include <string>

#include "scenario/setting.hpp"
#include "speed/measured_run.hpp"

namespace kvcalc {

struct SpeedOptions {
  std::optional<double> efficiency;
  std::optional<double> accepted_length;
  std::optional<speed::MeasuredRun> measured;
  std::string measured_on;  // set_up_of the scenario that it came with
};

// What a measured run depends on, so that a search which changes any of it goes back to the fitted terms.
std::string set_up_of(const Scenario& scenario);

// They are read after the device and the layout.
std::span<const Setting> speed_settings();

}  // namespace kvcalc
