#include "report/chart_labels.hpp"

#include <algorithm>
#include <cmath>
#include <cstddef>
#include <limits>
#include <map>

namespace kvcalc {
namespace {

// Pixels at a size of 12, rounded up from DejaVu Sans, the widest of the usual system fonts.
constexpr double kNarrowLetter = 4.5;
constexpr double kLetter = 7.8;
constexpr double kWideLetter = 12;
constexpr double kDotRadius = 5;
constexpr double kLabelGap = 8;  // from the middle of its dot
constexpr int kMostLinesAway = 8;

struct Box {
  double left;
  double right;
  double middle;
  double height;

  [[nodiscard]] bool meets(const Box& other) const {
    const double apart = std::max(middle, other.middle) - std::min(middle, other.middle);
    return left < other.right && other.left < right && apart < (height + other.height) / 2;
  }
};

Box box_of(const LabelledDot& dot, LabelPlace place) {
  const double left = place.on_the_left ? dot.x - kLabelGap - dot.label_width : dot.x + kLabelGap;
  return {left, left + dot.label_width, dot.y + place.rise, kLabelHeight - 1};
}

// The line from a dot to a label that stands away from it.
Box leader_of(const LabelledDot& dot, LabelPlace place) {
  const double left = place.on_the_left ? dot.x - kLabelGap : dot.x;
  return {left, left + kLabelGap, dot.y + place.rise / 2, std::abs(place.rise)};
}

// Covered words or dots count for more than a line that crosses words.
int clashes_of(std::size_t index, LabelPlace place, const std::vector<LabelledDot>& dots,
               const std::vector<LabelPlace>& places) {
  constexpr int kCovered = 4;
  const Box label = box_of(dots[index], place);
  const Box leader = leader_of(dots[index], place);
  int clashes = 0;
  for (std::size_t other = 0; other < dots.size(); ++other) {
    if (other == index) continue;
    const LabelledDot& dot = dots[other];
    if (label.meets({dot.x - kDotRadius, dot.x + kDotRadius, dot.y, 2 * kDotRadius})) clashes += kCovered;
    if (other >= places.size()) continue;
    const Box other_label = box_of(dot, places[other]);
    if (label.meets(other_label)) clashes += kCovered;
    if (leader.meets(other_label) || label.meets(leader_of(dot, places[other]))) ++clashes;
  }
  return clashes;
}

// Nearest first.
std::vector<LabelPlace> places_to_try() {
  std::vector<LabelPlace> places;
  for (int half_lines = 0; half_lines <= 2 * kMostLinesAway; ++half_lines) {
    for (const int direction : {1, -1}) {
      for (const bool on_the_left : {false, true})
        places.push_back({on_the_left, direction * half_lines * kLabelHeight / 2});
    }
  }
  return places;
}

}  // namespace

double label_width(std::string_view text) {
  constexpr int kTopBits = 0xC0;
  constexpr int kContinuation = 0x80;
  double width = 0;
  for (const char byte : text) {
    if ((byte & kTopBits) == kContinuation) continue;
    const bool is_narrow = std::string_view("fijlrtI-.,_/ ").contains(byte);
    width += is_narrow                                                  ? kNarrowLetter
             : byte >= '0' && byte <= 'z' && byte != 'm' && byte != 'M' ? kLetter
                                                                        : kWideLetter;
  }
  return width;
}

std::vector<double> stack_labels(const std::vector<double>& wanted, double top) {
  std::multimap<double, std::size_t> rising;
  for (std::size_t index = 0; index < wanted.size(); ++index) rising.emplace(wanted[index], index);

  // Labels that would touch form a run, centred on where they want to be.
  struct Run {
    double sum;
    double count;
    [[nodiscard]] double bottom(double top) const {
      const double length = (count - 1) * kLabelHeight;
      return std::max(std::min(sum / count - length / 2, top - length), 0.0);
    }
  };
  std::vector<Run> runs;
  for (const auto& [height, index] : rising) {
    Run run{height, 1};
    while (!runs.empty() && runs.back().bottom(top) + runs.back().count * kLabelHeight > run.bottom(top)) {
      run = {run.sum + runs.back().sum, run.count + runs.back().count};
      runs.pop_back();
    }
    runs.push_back(run);
  }

  std::vector<double> heights(wanted.size());
  auto next = rising.begin();
  for (const Run& run : runs) {
    for (int line = 0; line < run.count; ++line, ++next) heights[next->second] = run.bottom(top) + line * kLabelHeight;
  }
  return heights;
}

std::vector<LabelPlace> place_labels(const std::vector<LabelledDot>& dots, double width, double height) {
  constexpr int kPasses = 3;  // after the first, each label may move out of the way of later ones
  const std::vector<LabelPlace> candidates = places_to_try();
  std::vector<LabelPlace> places;
  for (int pass = 0; pass < kPasses; ++pass) {
    for (std::size_t index = 0; index < dots.size(); ++index) {
      if (pass == 0) places.emplace_back();
      int fewest = std::numeric_limits<int>::max();
      for (const LabelPlace& place : candidates) {
        const Box box = box_of(dots[index], place);
        if (box.left < 0 || box.right > width || box.middle < 0 || box.middle > height) continue;
        const int clashes = clashes_of(index, place, dots, places);
        if (clashes < fewest) places[index] = place;
        fewest = std::min(fewest, clashes);
        if (fewest == 0) break;
      }
    }
  }
  return places;
}

}  // namespace kvcalc
