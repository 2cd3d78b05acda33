#include "answer/home_machine.hpp"

#include <algorithm>

#include "engine/engine.hpp"

namespace kvcalc {

bool is_home_machine(const Scenario& scenario) {
  const Device& device = scenario.device;
  const bool is_lone_card = !device.id.empty() && device.link == 0 && scenario.layout.tp == 1;
  return is_lone_card || scenario.host.memory || !scenario.unlike_devices.empty();
}

const Engine* offloading_engine(Engines known) {
  const auto found = std::ranges::find_if(known, &Engine::offloads);
  return found == known.end() ? nullptr : *found;
}

}  // namespace kvcalc
