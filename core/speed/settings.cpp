#include "speed/settings.hpp"

#include <array>

#include "engine/engine.hpp"

namespace kvcalc {
namespace {

using enum Setting::Unit;
using Value = SettingValue;

constexpr double kTera = 1e12;

void read_measured(Scenario& scenario, Value& value) {
  const Result<speed::MeasuredRun> run = speed::read_measured_run(value.text);
  if (!run) {
    value.problem = run.error().message;
    return;
  }
  scenario.options<SpeedOptions>().measured = *run;
  scenario.options<SpeedOptions>().measured_on = set_up_of(scenario);
}

void set_on_each_device(Scenario& scenario, double Device::* field, double number) {
  scenario.device.*field = number;
  for (Device& device : scenario.unlike_devices) device.*field = number;
}

constexpr auto kSettings = std::to_array<Setting>({
    {"bandwidth", "Memory bandwidth, a second", "speed", kSize, 1e6, 1e15, "the device's",
     "Of a device that is not listed: 3350GB.",
     [](Scenario& s, Value& v) { set_on_each_device(s, &Device::bandwidth, v.size().real()); }},
    {"tflops", "16-bit TFLOPS", "speed", kNumber, 1e-3, 1e6, "the device's",
     "Of a device that is not listed, without sparsity.",
     [](Scenario& s, Value& v) { set_on_each_device(s, &Device::flops, v.number * kTera); }},
    {"accepted-length", "Accepted length", "speed", kNumber, 1, 64, "from 70% acceptance",
     "With speculative decoding, the mean tokens that a step yields, as the engine's log reports it.",
     [](Scenario& s, Value& v) { s.options<SpeedOptions>().accepted_length = v.number; }},
    {"efficiency", "Share of peak speed", "speed", kShare, 0.01, 1, "the fitted model",
     "Replaces the speed model with this share of peak bandwidth and arithmetic.",
     [](Scenario& s, Value& v) { s.options<SpeedOptions>().efficiency = v.number; }},
    {"measured-speed", "Measured speed", "speed", kText, 0, 0, "none",
     "The output of vllm bench serve or llama-bench on this very set-up, or its mean times in ms: users=8 prompt=1024 "
     "output=256 ttft=210 tpot=12.5. Other loads are scaled to it.",
     read_measured, "", kViewsOfDeployments, Setting::Owner::kRun},
});

}  // namespace

std::string set_up_of(const Scenario& scenario) {
  const Layout& layout = scenario.layout;
  std::string text =
      cat(scenario.engine != nullptr ? scenario.engine->id : "", " ", scenario.device.id, " ", layout.tp, " ",
          layout.pp, " ", layout.dp, " ", scenario.weight_format, " ",
          scenario.key_format != nullptr ? scenario.key_format->name : "", " ", scenario.kv_heads.value_or(-1));
  for (const Device& device : scenario.unlike_devices) append_item(text, device.id, " ");
  return text;
}

std::span<const Setting> speed_settings() { return kSettings; }

}  // namespace kvcalc
