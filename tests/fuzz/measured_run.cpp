// Any text is refused with a message, or gives a run that its short form keeps and that leaves estimates finite.
#include "speed/measured_run.hpp"

#include <cmath>
#include <cstddef>
#include <cstdint>
#include <cstdlib>

#include "read/document.hpp"
#include "read/presets.hpp"
#include "scenario/settings.hpp"
#include "speed/calibration.hpp"
#include "speed/estimate.hpp"

extern "C" int LLVMFuzzerTestOneInput(const std::uint8_t* data, std::size_t size) {
  using namespace kvcalc;
  static const Model model = *read_model(*preset_document("Qwen/Qwen3-8B"));
  static const Deployment deployment = *deploy(model, *read_scenario(Settings().set("device", "rtx-4090")));
  static const std::optional<speed::Pace> fitted = speed::pace_of(deployment, *deployment.plan(4096));

  const Result<speed::MeasuredRun> run = speed::read_measured_run({reinterpret_cast<const char*>(data), size});
  if (!fitted || (!run && run.error().message.empty())) std::abort();
  if (!run) return 0;
  const std::string text = speed::measured_run_text(*run);
  const Result<speed::MeasuredRun> again = speed::read_measured_run(text);
  if (!again || speed::measured_run_text(*again) != text) std::abort();

  speed::Pace pace = *fitted;
  if (const std::optional<speed::Correction> correction = speed::calibrate(pace, *run)) pace.correct(*correction);
  const speed::Estimate estimate = speed::estimate_users(pace, {1000, 200}, 8);
  for (const speed::Range& range : {estimate.next_token, estimate.first_token}) {
    const bool is_sound = range.low > 0 && range.low <= range.value && std::isfinite(range.high);
    if (!is_sound) std::abort();
  }
  return 0;
}
