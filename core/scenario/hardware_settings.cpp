// The settings that say what a deployment runs on.
#include <algorithm>
#include <array>

#include "scenario/setting.hpp"

namespace kvcalc {
namespace {

using enum Setting::Unit;
using Value = SettingValue;

constexpr double kLargest = 1e15;

// Peak rates: a channel moves 8 bytes in each transfer.
constexpr double kChannelBytes = 8;
constexpr double kUsualChannels = 2;
constexpr double kMostChannels = 32;
constexpr double kMostGigabytesASecond = 1e5;

struct RamKind {
  std::string_view name;
  double usual_megatransfers;
};
constexpr auto kRamKinds =
    std::to_array<RamKind>({{"ddr3", 1600}, {"ddr4", 3200}, {"ddr5", 5600}, {"lpddr5", 6400}, {"lpddr5x", 7500}});

// Several devices are the stages of a pipeline.
void read_device(Scenario& scenario, Value& value) {
  const Result<std::vector<const Device*>> found = find_devices(value.text);
  if (!found) {
    value.problem = found.error().message;
    return;
  }
  scenario.device = *found->front();
  scenario.device_named = true;
  if (found->size() == 1) return;
  scenario.layout.pp = count_of(*found);
  if (std::ranges::count(*found, found->front()) == std::ssize(*found)) return;
  for (const Device* device : *found) {
    if (device->shared > Bytes())
      value.problem = cat("The ", device->name, " shares its memory with the CPU, and takes no other card.");
    scenario.unlike_devices.push_back(*device);
  }
}

void read_memory(Scenario& scenario, Value& value) {
  if (!scenario.unlike_devices.empty())
    value.problem = "Unlike devices each have their own. To keep some free, use reserve.";
  scenario.device.memory = value.size();
  scenario.device.memory_estimated = false;
  scenario.device_named = true;
}

// In GB/s, from ddr5, ddr5-6000 or "8x ddr4-3200". 0 if it is none of these.
double rate_of_kind(std::string_view text) {
  double channels = kUsualChannels;
  if (const std::size_t times = text.find('x'); times < text.find("ddr")) {
    channels = parse_number(trim(take_until(text, 'x'))).value_or(0);
  }
  text = trim(text);
  const std::string_view name = take_until(text, text.contains('-') ? '-' : ' ');
  const auto kind = std::ranges::find(kRamKinds, name, &RamKind::name);
  if (kind == kRamKinds.end() || channels > kMostChannels) return 0;
  const double megatransfers = text.empty() ? kind->usual_megatransfers : parse_number(trim(text)).value_or(0);
  return channels * kChannelBytes * megatransfers / 1e3;
}

void read_ram_speed(Scenario& scenario, Value& value) {
  const std::string lower = lowercase(value.text);
  const std::string_view text = std::string_view(lower).substr(0, lower.find("gb/s"));
  const double rate = text.contains("ddr") ? rate_of_kind(text) : parse_number(trim(text)).value_or(0);
  scenario.host.bandwidth = rate * 1e9;
  if (rate < 1 || rate > kMostGigabytesASecond) {
    value.problem = "It takes ddr4 or ddr5, perhaps with its channels and rate (8x ddr4-3200), or a number of GB/s.";
  }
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
    {"device", "Device", "memory", kDevice, 0, 0, "custom",
     "An accelerator, by id or name. Cards that differ are joined by +, as in rtx-3090+rtx-3060.", read_device},
    {"memory", "Memory", "memory", kSize, 1e6, kLargest, "80GB", "On each device. GB is 10^9 bytes and GiB is 2^30.",
     read_memory},
    {"devices", "Devices to compare", "memory", kText, 0, 0, "none", "Names or ids with commas between, or all.",
     read_devices, "", "capacity plan"},
    {"ram", "System memory", "memory", kSize, 1e6, kLargest, "not checked",
     "The host's RAM, for what an engine keeps off the devices.",
     [](Scenario& s, Value& v) { s.host.memory = v.size(); }},
    {"ram-speed", "System memory's speed", "memory", kText, 0, 0, "ddr5",
     "ddr4 or ddr5 in two channels; or channels and rate, as in 8x ddr4-3200; or GB/s.", read_ram_speed},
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
