// The settings that say what a deployment runs on.
#include <array>

#include "scenario/setting.hpp"

namespace kvcalc {
namespace {

using enum Setting::Unit;
using Value = SettingValue;

constexpr double kLargest = 1e15;

void read_device(Scenario& scenario, Value& value) {
  if (const Device* device = listed_device(value.text, value)) scenario.device = *device;
  scenario.device_named = true;
}

void read_memory(Scenario& scenario, Value& value) {
  scenario.device.memory = value.size();
  scenario.device.memory_estimated = false;
  scenario.device_named = true;
}

void read_devices(Scenario& scenario, Value& value) {
  if (value.text == "all") {
    for (const Device& device : devices()) scenario.compared_devices.push_back(&device);
    return;
  }
  for (const std::string_view name : split(value.text, ',')) {
    if (scenario.compared_devices.size() < devices().size())
      scenario.compared_devices.push_back(listed_device(name, value));
  }
}

constexpr auto kSettings = std::to_array<Setting>({
    {"device", "Device", "memory", kDevice, 0, 0, "custom", "An accelerator, with the memory that its driver reports.",
     read_device},
    {"memory", "Memory", "memory", kSize, 1e6, kLargest, "80GB", "On each device. GB is 10^9 bytes and GiB is 2^30.",
     read_memory},
    {"devices", "Devices to compare", "memory", kText, 0, 0, "none", "Names or ids with commas between, or all.",
     read_devices, "", "capacity plan"},
    {"ram", "System memory", "memory", kSize, 1e6, kLargest, "not checked",
     "The host's RAM, for what an engine keeps off the devices.",
     [](Scenario& s, Value& v) { s.host.memory = v.size(); }},
});

}  // namespace

const Device* listed_device(std::string_view name, SettingValue& value) {
  const Result<std::vector<const Device*>> found = find_devices(name);
  if (found && found->size() == 1) return found->front();
  value.problem = found ? "It takes one device here." : found.error().message;
  return nullptr;
}

std::span<const Setting> hardware_settings() { return kSettings; }

}  // namespace kvcalc
