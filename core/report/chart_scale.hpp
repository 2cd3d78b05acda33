#pragma once

#include <string>
#include <vector>

#include "base/json.hpp"
#include "base/units.hpp"

namespace kvcalc {

struct Axis {
  enum class Shows { kNumber, kTokens, kBytes, kShare, kYears };

  std::string label;
  Shows shows = Shows::kNumber;
  bool logarithmic = false;  // a linear axis starts at 0, but for one of years
};

// An axis that has seen its data.
class Scale {
 public:
  Scale(Axis axis, Units units);

  void include(double value);
  void settle();  // chooses round ticks that span the data

  [[nodiscard]] const std::string& label() const { return axis_.label; }
  [[nodiscard]] double top() const { return top_; }
  [[nodiscard]] double at(double value) const;  // in percent
  [[nodiscard]] std::string text(double value) const;
  [[nodiscard]] Json to_json() const;

 private:
  static constexpr double kLargest = 1e18;

  void settle_logarithmic(double base);
  void settle_within_decades();
  void settle_linear(bool binary);
  void settle_years();

  Axis axis_;
  Units units_;
  double low_ = kLargest;
  double high_ = 0;
  double top_ = 1;
  std::vector<double> ticks_;
};

}  // namespace kvcalc
