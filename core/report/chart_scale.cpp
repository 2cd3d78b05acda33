#include "report/chart_scale.hpp"

#include <algorithm>
#include <cmath>
#include <cstddef>
#include <utility>

#include "report/blocks.hpp"

namespace kvcalc {
namespace {

using Shows = Axis::Shows;

constexpr double kMostSteps = 5;
constexpr std::size_t kFewestTicks = 3;
constexpr double kWidestFineRange = 500;
constexpr double kHeadroom = 1.3;
constexpr double kRoundingSlack = 1e-9;

}  // namespace

Scale::Scale(Axis axis, Units units) : axis_(std::move(axis)), units_(units) {}

void Scale::include(double value) {
  if (std::isnan(value) || value <= 0 || value >= kLargest) return;
  low_ = std::min(low_, value);
  high_ = std::max(high_, value);
}

void Scale::settle() {
  if (high_ == 0) low_ = high_ = 1;
  const bool binary = axis_.shows == Shows::kTokens || (axis_.shows == Shows::kBytes && units_ == Units::kBinary);
  if (axis_.shows == Shows::kYears) {
    settle_years();
  } else if (axis_.logarithmic && !binary && high_ < low_ * kWidestFineRange) {
    settle_within_decades();
  } else if (axis_.logarithmic) {
    settle_logarithmic(binary ? 2 : 10);
  } else {
    settle_linear(binary);
  }
  top_ = ticks_.back();
  // A last step of a logarithmic axis that the data barely enter would be mostly empty.
  if (axis_.logarithmic && ticks_.size() > kFewestTicks && high_ * kHeadroom * kHeadroom < top_) {
    ticks_.pop_back();
    top_ = high_ * kHeadroom;
  }
}

double Scale::at(double value) const {
  const double first = ticks_.front();
  const double within = std::clamp(value, first, top());
  return position(axis_.logarithmic ? std::log(within / first) / std::log(top() / first)
                                    : (within - first) / (top() - first));
}

std::string Scale::text(double value) const {
  const Count whole = checked::truncate(std::nearbyint(value));
  switch (axis_.shows) {
    case Shows::kTokens:
      return format_tokens(whole);
    case Shows::kBytes:
      return format_size(Bytes(whole), units_);
    case Shows::kShare:
      return percent(value);
    case Shows::kYears:
      return digits(checked::truncate(value));
    default:
      return rounded(value);
  }
}

Json Scale::to_json() const {
  Json ticks;
  for (const double tick : ticks_) ticks.push(Json::object({{"at", at(tick)}, {"text", text(tick)}}));
  return Json::object({{"label", axis_.label}, {"ticks", std::move(ticks)}});
}

void Scale::settle_logarithmic(double base) {
  const double first = std::floor(std::log(low_) / std::log(base) + kRoundingSlack);
  const double span = std::max(std::ceil(std::log(high_) / std::log(base) - kRoundingSlack) - first, 1.0);
  const double stride = std::ceil(span / kMostSteps);
  for (int step = 0; step * stride < span + stride; ++step) ticks_.push_back(std::pow(base, first + step * stride));
}

// Ticks at 1, 2 and 5 times each power of ten.
void Scale::settle_within_decades() {
  for (int power = static_cast<int>(std::floor(std::log10(low_)));; ++power) {
    const double decade = std::pow(10, power);
    for (const double tick : {decade, 2 * decade, 5 * decade}) {
      if (tick <= low_) ticks_.clear();
      ticks_.push_back(tick);
      if (tick >= high_ && ticks_.size() > 1) return;
    }
  }
}

void Scale::settle_linear(bool binary) {
  const double least = high_ / kMostSteps;
  double stride = std::exp2(std::ceil(std::log2(least)));
  if (!binary) {
    const double decade = std::pow(10, std::floor(std::log10(least)));
    stride = decade * (least <= decade ? 1 : least <= 2 * decade ? 2 : least <= 5 * decade ? 5 : 10);
  }
  for (int step = 0; ticks_.empty() || ticks_.back() < high_; ++step) ticks_.push_back(step * stride);
}

void Scale::settle_years() {
  const double first = std::floor(low_);
  const double stride = std::ceil((std::floor(high_) + 1 - first) / (2 * kMostSteps));
  for (int step = 0; ticks_.empty() || ticks_.back() <= high_; ++step) ticks_.push_back(first + step * stride);
}

}  // namespace kvcalc
