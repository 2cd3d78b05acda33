// One time, as programs and spreadsheets write it.
#pragma once

#include <cstdint>

#include "traffic/record.hpp"

namespace kvcalc::traffic {

enum class TimeForm : std::uint8_t {
  kNone,
  kNumber,
  kTimeOfDay,
  kDate,         // which number is the month is known
  kSlashedDate,  // 1/2/2024
};

struct TimeText {
  TimeForm form = TimeForm::kNone;
  double value = 0;        // the number, or seconds after the date's midnight in UTC
  std::uint32_t date = 0;  // year << 16 | month << 8 | day; a slashed date's two numbers stay as written
};

// 9:05 or 23:59:00, with no date before it.
inline bool is_time_of_day(std::string_view text) { return text.find(':') <= 2; }

Result<TimeText> read_time(const Cell& cell);

}  // namespace kvcalc::traffic
