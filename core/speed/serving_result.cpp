// The summary that `vllm bench serve` and SGLang's `bench_serving` print, or the JSON that they save.
#include <algorithm>
#include <cmath>

#include "speed/benchmarks.hpp"

namespace kvcalc::speed {
namespace {

constexpr double kMillisecond = 1e-3;

// A run's last wave leaves places empty. With less than this share of its limit in flight, the limit did not bind.
constexpr double kFullFrom = 0.75;

// With fewer waves than this, the mean first token is that of the opening burst.
constexpr double kFewestWaves = 2;

struct Field {
  std::string_view label;
  std::string_view key;
};

constexpr Field kRequests{"Successful requests:", "\"completed\""};
constexpr Field kDuration{"Benchmark duration (s):", "\"duration\""};
constexpr Field kInput{"Total input tokens:", "\"total_input_tokens\""};
constexpr Field kOutput{"Total generated tokens:", "\"total_output_tokens\""};
constexpr Field kLimit{"request concurrency:", "\"max_concurrency\""};
constexpr Field kFirst{"Mean TTFT (ms):", "\"mean_ttft_ms\""};
constexpr Field kNext{"Mean TPOT (ms):", "\"mean_tpot_ms\""};
constexpr Field kGap{"Mean ITL (ms):", "\"mean_itl_ms\""};

double number_of(std::string_view text, const Field& field) {
  for (const std::string_view name : {field.label, field.key}) {
    const std::size_t at = text.rfind(name);
    if (at != std::string_view::npos) return leading_number(text.substr(at + name.size()));
  }
  return 0;
}

bool repeats(std::string_view text, std::string_view name) { return text.find(name) != text.rfind(name); }

}  // namespace

bool is_serving_result(std::string_view text) {
  return text.contains("Serving Benchmark Result") || text.contains(kFirst.label) || text.contains(kFirst.key);
}

Result<MeasuredRun> read_serving_result(std::string_view text) {
  if (repeats(text, kFirst.label) || repeats(text, kFirst.key)) {
    return refuse("This holds the results of several benchmarks. Give one.");
  }
  for (const Field& field : {kRequests, kDuration, kInput, kOutput, kFirst}) {
    if (number_of(text, field) > 0) continue;
    return refuse("This benchmark result has no figure above 0 for \"", field.label.substr(0, field.label.size() - 1),
                  "\". Give the whole summary of a run that succeeded.");
  }
  const double requests = number_of(text, kRequests);
  const double next = number_of(text, kNext);
  MeasuredRun run{.prompt = std::round(number_of(text, kInput) / requests),
                  .output = std::round(number_of(text, kOutput) / requests),
                  .first_token = kMillisecond * number_of(text, kFirst),
                  .next_token = kMillisecond * (next > 0 ? next : number_of(text, kGap))};

  // Little's law gives the mean number in flight, whatever limited it.
  const double in_flight =
      requests * (run.first_token + ((run.output - 1) * run.next_token)) / number_of(text, kDuration);
  const double limit = std::min(number_of(text, kLimit), requests);
  run.users = std::max(std::round(limit > 0 && in_flight >= kFullFrom * limit ? limit : in_flight), 1.0);
  if (run.users > 1 && requests < kFewestWaves * run.users && run.next_token > 0) run.first_token = 0;
  return run;
}

}  // namespace kvcalc::speed
