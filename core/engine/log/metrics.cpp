#include "engine/log/metrics.hpp"

#include <algorithm>
#include <cmath>
#include <map>

#include "base/units.hpp"
#include "engine/log/scan.hpp"
#include "engine/serving/flags.hpp"

namespace kvcalc {
namespace {

constexpr std::size_t kMostRanges = 10;  // that a mix takes
constexpr double kSmallestShare = 1e-4;
constexpr double kLongest = 1 << 24;

struct Range {
  double low;
  double high;
  double requests;
};

double sum_of(std::string_view text, std::string_view name) {
  double sum = 0;
  for (const Sample& sample : samples_of(text, name)) sum += sample.value;
  return sum;
}

// The buckets count the requests up to their bounds. The open one is closed at twice the last bound.
std::vector<Range> ranges_of(std::string_view text, std::string_view name) {
  std::map<double, double> up_to;
  for (const Sample& sample : samples_of(text, cat(name, "_bucket"))) {
    up_to[std::min(parse_number(field_of(sample.labels, "le")).value_or(kLongest), kLongest)] += sample.value;
  }
  std::vector<Range> ranges;
  double below = 0;
  double counted = 0;
  for (const auto& [bound, requests] : up_to) {
    const double high = std::max(bound == kLongest ? std::min(2 * below, kLongest) : std::floor(bound), below + 1);
    if (requests > counted) ranges.push_back({below + 1, high, requests - counted});
    counted = std::max(counted, requests);
    below = std::floor(bound);
  }
  return ranges;
}

void merge_smallest(std::vector<Range>& ranges, double requests) {
  while (ranges.size() > 1) {
    const auto least = std::ranges::min_element(ranges, {}, &Range::requests);
    if (ranges.size() <= kMostRanges && least->requests >= requests * kSmallestShare) return;
    const auto first = least == ranges.begin() ? least : least - 1;
    *first = {first->low, first[1].high, first->requests + first[1].requests};
    ranges.erase(first + 1);
  }
}

// Buckets are wide, so each is narrowed by the same share, until an even spread gives the true mean.
void narrow_to(std::vector<Range>& ranges, double tokens) {
  double even = 0;
  double play = 0;
  for (const Range& range : ranges) {
    even += range.requests * (range.low + range.high) / 2;
    play += range.requests * (range.high - range.low) / 2;
  }
  const double shift = play > 0 && tokens > 0 ? std::clamp((tokens - even) / play, -1.0, 1.0) : 0;
  for (Range& range : ranges) (shift < 0 ? range.high : range.low) += std::round(shift * (range.high - range.low));
}

std::string mix_of(std::string_view text, std::string_view name) {
  std::vector<Range> ranges = ranges_of(text, name);
  double requests = 0;
  for (const Range& range : ranges) requests += range.requests;
  merge_smallest(ranges, requests);
  narrow_to(ranges, sum_of(text, cat(name, "_sum")));
  std::string mix;
  for (const auto& [low, high, count] : ranges) {
    append_item(mix, cat(decimal(low, 0), high > low ? cat("-", decimal(high, 0)) : "", ":",
                         decimal(100 * count / requests, 2), "%"));
  }
  return mix;
}

}  // namespace

std::vector<Sample> samples_of(std::string_view text, std::string_view name) {
  std::vector<Sample> samples;
  for (std::string_view line : all_after(text, name)) {
    const std::size_t end = line.starts_with('{') ? line.rfind('}') + 1 : 0;
    if (!line.substr(end).starts_with(' ')) continue;
    std::string_view rest = trim(line.substr(end));
    const std::optional<double> value = parse_number(take_until(rest, ' '));
    if (value) samples.push_back({line.substr(0, end), *value});
  }
  return samples;
}

Result<> read_metrics(std::string_view text, const MetricNames& names, StartupLog& log) {
  log.is_metrics = true;
  log.has_all_flags = false;
  for (std::string_view label : all_after(text, "model_name=\"")) {
    const std::string_view model = take_until(label, '"');
    if (!log.launch.model.empty() && model != log.launch.model) {
      return refuse("These metrics are of more than one model. Paste those of one server.");
    }
    log.launch.model = model;
  }
  const std::string prompts = mix_of(text, names.prompts);
  const std::string outputs = mix_of(text, names.outputs);
  if (!prompts.empty() && !outputs.empty()) {
    log.measured.set("prompt", prompts).set("output", outputs).set("workload", "").set("turns", "");
    add_figure(log, kRequestsFigure, Figure::Unit::kCount, sum_of(text, cat(names.prompts, "_count")));
  }
  if (!samples_of(text, names.preemptions).empty()) {
    add_figure(log, kPreemptionsFigure, Figure::Unit::kCount, sum_of(text, names.preemptions));
  }
  return {};
}

}  // namespace kvcalc
