// The time column (or date and time columns) of a trace. Its unit, and the order of day and month, can be settled only
// by all its rows.
#pragma once

#include <cstdint>
#include <string>
#include <vector>

#include "traffic/record.hpp"
#include "traffic/time_text.hpp"
#include "traffic/trace.hpp"

namespace kvcalc::traffic {

class Arrivals {
 public:
  // The value to keep as the request's arrival until finish().
  Result<double> add(const Record& record);
  // Makes the arrivals seconds after the first, and sorts the requests by them.
  Result<> finish(Trace& trace, bool mooncake_names);

 private:
  Cell arrival_cell(const Record& record);
  Result<> add_dates(Trace& trace) const;
  [[nodiscard]] double unit_seconds(const Trace& trace, bool mooncake_names) const;

  std::size_t rows_ = 0;
  TimeForm form_ = TimeForm::kNone;
  Name name_;
  std::string typed_name_;
  std::string joined_;  // the last row's date and time of day
  bool joins_clock_ = false;
  double first_ = 0;
  std::vector<std::uint32_t> dates_;
  bool may_be_month_first_ = true;
  bool may_be_day_first_ = true;
  std::string second_date_;  // the first that differs from the first row's
};

}  // namespace kvcalc::traffic
