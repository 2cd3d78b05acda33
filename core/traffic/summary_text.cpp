// version _ totals _ classes _ arrivals _ bursts _ LRU _ FIFO _ optimal, each a list of whole numbers with dots
// between.
#include <algorithm>
#include <cmath>

#include "traffic/record.hpp"
#include "traffic/summary.hpp"
#include "traffic/trace_builder.hpp"

namespace kvcalc::traffic {
namespace {

using Numbers = std::vector<std::int64_t>;

enum Part { kVersion, kTotals, kClasses, kArrivals, kBursts, kLru, kFifo, kOptimal, kParts };
constexpr std::size_t kTotalsCount = 8;
constexpr std::size_t kMostNumbers = 600;
constexpr double kBurstScale = 100;

constexpr std::string_view kNone = "n";  // a part without numbers
constexpr std::string_view kEnd = "_e";  // tells a text that was cut off

Numbers numbers_of(const std::vector<double>& shares, double scale = kRateScale) {
  Numbers numbers;
  numbers.reserve(shares.size());
  for (const double share : shares) numbers.push_back(std::llround(share * scale));
  return numbers;
}

std::optional<Numbers> read_part(std::string_view text, double most) {
  Numbers numbers;
  if (text == kNone) return numbers;
  for (const std::string_view item : split(text, '.')) {
    const auto number = read_decimal(item);
    if (!std::ranges::all_of(item, is_digit) || !number || *number > most) return std::nullopt;
    numbers.push_back(static_cast<std::int64_t>(*number));
  }
  return numbers.size() <= kMostNumbers ? std::optional(numbers) : std::nullopt;
}

std::optional<Summary> read_parts(std::span<const std::string_view> texts) {
  constexpr double kMost[kParts] = {1,           9e15,       kMaxRequestTokens, kMostRequests,
                                    kBurstScale, kRateScale, kRateScale,        kRateScale};
  if (texts.size() != kParts) return std::nullopt;
  std::vector<Numbers> parts;
  for (const std::string_view text : texts) {
    auto numbers = read_part(text, kMost[parts.size()]);
    if (!numbers) return std::nullopt;
    parts.push_back(*std::move(numbers));
  }
  const Numbers& totals = parts[kTotals];
  const Numbers& classes = parts[kClasses];
  if (totals.size() != kTotalsCount || classes.size() % 3 != 0) return std::nullopt;
  Summary summary{.requests = totals[0],
                  .input_tokens = totals[1],
                  .output_tokens = totals[2],
                  .longest = totals[3],
                  .mean_resident_tokens = static_cast<double>(totals[4]) / 100,
                  .seconds = static_cast<double>(totals[5]) / kTimeScale,
                  .shared_prefix = totals[6],
                  .largest_cache = totals[7]};
  const auto narrow = [](std::int64_t number) { return static_cast<std::uint32_t>(number); };
  Summary counted;
  for (std::size_t at = 0; at < classes.size(); at += 3) {
    summary.classes.push_back({narrow(classes[at]), narrow(classes[at + 1]), narrow(classes[at + 2])});
    counted.count_in(summary.classes.back());
    if (summary.shared_prefix > classes[at + 1]) return std::nullopt;
  }
  Count arrived = 0;
  for (const std::int64_t count : parts[kArrivals]) {
    summary.arrivals.push_back(narrow(count));
    arrived += count;
  }
  for (const std::int64_t burst : parts[kBursts]) summary.bursts.push_back(static_cast<double>(burst) / kBurstScale);
  for (const auto& [curve, part] :
       {std::pair{&summary.lru, kLru}, {&summary.fifo, kFifo}, {&summary.optimal, kOptimal}}) {
    for (const std::int64_t rate : parts[part]) curve->rates.push_back(static_cast<double>(rate) / kRateScale);
    if (curve->rates.empty() != (summary.largest_cache == 0)) return std::nullopt;
  }
  // A class's lengths are rounded, so its sums are off by at most half a token a request.
  const auto agrees = [&](Count stated, Count summed) {
    return std::abs(stated.real() - summed.real()) <= summary.requests.real();
  };
  const bool consistent =
      summary.requests > 0 && summary.requests <= kMostRequests && counted.requests == summary.requests &&
      agrees(summary.input_tokens, counted.input_tokens) && agrees(summary.output_tokens, counted.output_tokens) &&
      summary.longest + 1 >= counted.longest && summary.longest <= Count(kMaxRequestTokens) * 2 &&
      summary.bursts.size() <= kMostHalvings && (summary.arrivals.empty() || arrived == summary.requests);
  return consistent ? std::optional(summary) : std::nullopt;
}

}  // namespace

std::string summary_text(const Summary& summary) {
  Numbers classes;
  for (const LengthClass& lengths : summary.classes) {
    classes.insert(classes.end(), {lengths.requests, lengths.input, lengths.output});
  }
  const Numbers totals = {summary.requests.value(),
                          summary.input_tokens.value(),
                          summary.output_tokens.value(),
                          summary.longest.value(),
                          std::llround(summary.mean_resident_tokens * 100),
                          std::llround(summary.seconds * kTimeScale),
                          summary.shared_prefix.value(),
                          summary.largest_cache.value()};
  std::string text = "1";
  for (const Numbers& part : {totals, classes, Numbers(summary.arrivals.begin(), summary.arrivals.end()),
                              numbers_of(summary.bursts, kBurstScale), numbers_of(summary.lru.rates),
                              numbers_of(summary.fifo.rates), numbers_of(summary.optimal.rates)}) {
    std::string list;
    for (const std::int64_t number : part) append_item(list, digits(number), ".");
    append_item(text, list.empty() ? kNone : list, "_");
  }
  return cat(text, kEnd);
}

Result<Summary> read_summary(std::string_view text) {
  if (!text.starts_with("1_")) return refuse("This trace summary is from a newer version of kvcalc. Use that version.");
  if (text.ends_with(kEnd)) {
    text.remove_suffix(kEnd.size());
    if (auto summary = read_parts(split(text, '_'))) return *std::move(summary);
  }
  return refuse("The trace summary is cut off or damaged. Copy the whole link again, or open the trace itself.");
}

}  // namespace kvcalc::traffic
