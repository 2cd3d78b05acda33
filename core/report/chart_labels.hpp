// Places a chart's labels so that none covers another. Lengths are in pixels.
#pragma once

#include <string_view>
#include <vector>

namespace kvcalc {

inline constexpr double kLabelHeight = 14;

double label_width(std::string_view text);  // an estimate, on the wide side

// Heights for labels in one column, each as near as can be to the one it wants, all between 0 and `top`.
std::vector<double> stack_labels(const std::vector<double>& wanted, double top);

struct LabelledDot {
  double x;
  double y;
  double label_width;
};

struct LabelPlace {
  bool on_the_left = false;
  double rise = 0;  // above its dot
};

// A place beside each dot, clear of the other dots and labels where the plot has room.
std::vector<LabelPlace> place_labels(const std::vector<LabelledDot>& dots, double width, double height);

}  // namespace kvcalc
