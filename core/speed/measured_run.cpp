#include "speed/measured_run.hpp"

#include <algorithm>
#include <array>
#include <cmath>

#include "base/units.hpp"
#include "speed/benchmarks.hpp"

namespace kvcalc::speed {
namespace {

constexpr std::size_t kLongestText = std::size_t{16} << 20U;
constexpr double kMillisecond = 1e-3;
constexpr double kLargest = 1e9;
constexpr int kMillisecondPlaces = 3;

struct Key {
  std::string_view name;
  double MeasuredRun::* field;
  double unit;
  double least;
};

constexpr auto kKeys = std::to_array<Key>({
    {"users", &MeasuredRun::users, 1, 1},
    {"prompt", &MeasuredRun::prompt, 1, 1},
    {"output", &MeasuredRun::output, 1, 1},
    {"cached", &MeasuredRun::cached, 1, 0},
    {"depth", &MeasuredRun::depth, 1, 0},
    {"ttft", &MeasuredRun::first_token, kMillisecond, 1e-3},
    {"tpot", &MeasuredRun::next_token, kMillisecond, 1e-3},
});

Refusal unreadable() {
  return refuse(
      "It takes the output of vllm bench serve or llama-bench, or mean times in ms: "
      "users=8 prompt=1024 output=256 ttft=210 tpot=12.5.");
}

Result<MeasuredRun> read_short_form(std::string_view text) {
  MeasuredRun run;
  for (std::string_view word : split(text, ' ')) {
    if (word.ends_with(',')) word.remove_suffix(1);
    if (word.ends_with("ms")) word.remove_suffix(2);
    const std::string name = lowercase(take_until(word, '='));
    const auto key = std::ranges::find(kKeys, name, &Key::name);
    if (key == kKeys.end()) return unreadable();
    const std::optional<Count> tokens = key->unit == 1 ? parse_tokens(word) : std::nullopt;
    const std::optional<double> number = tokens ? tokens->real() : parse_number(word);
    if (!number || (key->unit == 1 && !tokens)) return unreadable();
    run.*key->field = *number * key->unit;
  }
  return run;
}

bool is_given(const MeasuredRun& run, const Key& key) {
  return key.least == 1 || run.*key.field != MeasuredRun().*key.field;
}

}  // namespace

double leading_number(std::string_view text) {
  text.remove_prefix(std::min(text.find_first_not_of(" \t\":"), text.size()));
  text = text.substr(0, text.find_first_not_of("0123456789.,eE+-"));
  text = text.substr(0, text.find_last_of("0123456789") + 1);
  // No tool here groups its digits, so a comma is the locale's decimal mark.
  std::string digits(text);
  std::ranges::replace(digits, ',', '.');
  return parse_number(digits).value_or(0);
}

bool is_benchmark_result(std::string_view text) { return is_serving_result(text) || is_llama_bench(text); }

Result<MeasuredRun> read_measured_run(std::string_view text) {
  if (text.size() > kLongestText) return refuse("A benchmark result may have at most 16 MiB. Give only its summary.");
  MeasuredRun run = KVCALC_TRY(is_serving_result(text) ? read_serving_result(text)
                               : is_llama_bench(text)  ? read_llama_bench(text)
                                                       : read_short_form(trim(text)));
  if (run.first_token == 0 && run.next_token == 0) return unreadable();
  for (const Key& key : kKeys) {
    if (key.unit == 1) run.*key.field = std::round(run.*key.field);
    const double value = run.*key.field / key.unit;
    const bool is_in_range = value >= key.least && value <= kLargest;
    if (is_given(run, key) && !is_in_range) {
      return refuse("The measured run's ", key.name, " is missing or out of range.");
    }
  }
  if (run.cached >= run.prompt) return refuse("The measured run's cached tokens must be fewer than its prompt's.");
  return run;
}

std::string measured_run_text(const MeasuredRun& run) {
  std::string text;
  for (const Key& key : kKeys) {
    if (!is_given(run, key)) continue;
    append_item(text, cat(key.name, "=", decimal(run.*key.field / key.unit, key.unit == 1 ? 0 : kMillisecondPlaces)),
                " ");
  }
  return text;
}

}  // namespace kvcalc::speed
