#include "traffic/arrivals.hpp"

#include <algorithm>
#include <chrono>
#include <cmath>

namespace kvcalc::traffic {
namespace {

constexpr double kDay = 86400;
constexpr double kLongestSpan = 3650 * kDay;

// Unix time from 2001 to 2096 tells its unit by its size.
double epoch_unit(double value) {
  for (const double unit : {1.0, 1e-3, 1e-6, 1e-9}) {
    if (value * unit >= 1e9 && value * unit < 4e9) return unit;
  }
  return 0;
}

bool has_date(const TimeText& time) { return time.form == TimeForm::kDate || time.form == TimeForm::kSlashedDate; }

bool is_date_alone(const Cell& cell) {
  const Result<TimeText> time = read_time(cell);
  return time && has_date(*time) && time->value == 0;
}

bool is_whole_time(const Cell& cell) {
  const Result<TimeText> time = read_time(cell);
  return time && (has_date(*time) || epoch_unit(time->value) > 0);
}

std::chrono::year_month_day calendar_date(std::uint32_t date, bool month_first) {
  const unsigned first = (date >> 8U) & 0xFFU;
  const unsigned second = date & 0xFFU;
  return {std::chrono::year(static_cast<int>(date >> 16U)), std::chrono::month(month_first ? first : second),
          std::chrono::day(month_first ? second : first)};
}

// Spreadsheets drop the seconds. Taken as written, a minute's requests would all arrive in one burst.
void spread_over_ticks(Trace& trace) {
  auto& requests = trace.requests;
  for (const auto& [tick, name] : {std::pair{kDay, "day"}, {3600, "hour"}, {60, "minute"}}) {
    const auto on_tick = [&](const Request& request) { return std::fmod(request.arrival, tick) == 0; };
    if (!std::ranges::all_of(requests, on_tick)) continue;
    if (std::ranges::adjacent_find(requests, {}, &Request::arrival) == requests.end()) return;
    for (auto first = requests.begin(); first != requests.end();) {
      const auto last = std::ranges::upper_bound(first, requests.end(), first->arrival, {}, &Request::arrival);
      const double gap = tick / static_cast<double>(last - first);
      for (double offset = 0; first != last; ++first, offset += gap) first->arrival += offset;
    }
    trace.notes.push_back(cat("The times are given only to the ", name, ", so each ", name,
                              "'s requests are spread evenly over it, and shorter bursts are missed."));
    return;
  }
}

void forget_times(Trace& trace, std::string why) {
  for (Request& request : trace.requests) request.arrival = 0;
  trace.timing = Timing::kNone;
  trace.notes.push_back(std::move(why));
}

}  // namespace

// The surest of the record's times. A date alone and a time of day alone are two halves of one.
Cell Arrivals::arrival_cell(const Record& record) {
  const Cell& time = record[Field::kTime];
  const Cell& date = record[Field::kDate];
  const Cell& clock = record[Field::kClock];
  const auto join = [&](const Cell& day, const Cell& time_of_day) {
    // A spreadsheet may have given the date a midnight of its own.
    const std::size_t colon = day.text.find(':');
    joined_ = cat(day.text.substr(0, colon == std::string_view::npos ? colon : day.text.find_last_of("T ", colon)), " ",
                  time_of_day.text);
    return Cell{true, day.name, day.typed_name, joined_};
  };
  // "day" may as well be a weekday or a number.
  const bool is_dated = date.present && (date.name.word != "day" || is_date_alone(date));
  if (time.present) {
    if (is_dated && is_time_of_day(time.text)) return join(date, time);
    return clock.present && is_time_of_day(clock.text) && is_date_alone(time) ? join(time, clock) : time;
  }
  if (!is_dated) return clock;
  if (!clock.present) return date;
  if (rows_ == 0) joins_clock_ = is_time_of_day(clock.text);
  if (joins_clock_) return is_time_of_day(clock.text) ? join(date, clock) : clock;
  // Beside a date, a bare "time" is the whole time, or else a latency.
  return (rows_ == 0 ? is_whole_time(clock) : name_.field == Field::kClock) ? clock : date;
}

Result<double> Arrivals::add(const Record& record) {
  const Cell cell = arrival_cell(record);
  const TimeText time = cell.present ? KVCALC_TRY(read_time(cell)) : TimeText{};
  if (rows_++ == 0) {
    form_ = time.form;
    name_ = cell.name;
    typed_name_ = cell.typed_name;
    first_ = time.value;
  }
  if (time.form != form_ || cell.name.unit_seconds != name_.unit_seconds) {
    if (!cell.present) return refuse("It has no ", in_quotes(typed_name_), ". Give every request a time, or none.");
    return refuse_cell(cell, "The first request's time is not given in that form. Write all times alike.");
  }
  if (form_ == TimeForm::kNumber) {
    const double unit = name_.unit_seconds > 0 ? name_.unit_seconds : epoch_unit(first_);
    if (std::abs(time.value - first_) * std::max(unit, 1e-9) > kLongestSpan) {
      return refuse_cell(cell, "That is more than ten years from the first request. Give all times in one unit.");
    }
  } else if (has_date(time)) {
    may_be_month_first_ &= calendar_date(time.date, true).ok();
    may_be_day_first_ &= form_ == TimeForm::kSlashedDate && calendar_date(time.date, false).ok();
    if (!may_be_month_first_ && !may_be_day_first_) return refuse_cell(cell, "There is no such date.");
    dates_.push_back(time.date);
    if (std::abs(static_cast<int>(time.date >> 16U) - static_cast<int>(dates_[0] >> 16U)) > 10) {
      return refuse_cell(cell, "That is more than ten years from the first request. Correct the row or remove it.");
    }
    if (second_date_.empty() && time.date != dates_[0]) second_date_ = cell.text;
  }
  return time.value;
}

Result<> Arrivals::add_dates(Trace& trace) const {
  if (may_be_month_first_ && may_be_day_first_ && !second_date_.empty()) {
    return refuse("The trace has dates such as ", in_quotes(second_date_),
                  ", in which either the day or the month may come first. Write them as 2024-01-31.");
  }
  const auto day_of = [&](std::uint32_t date) {
    return std::chrono::sys_days(calendar_date(date, may_be_month_first_));
  };
  for (std::size_t row = 0; row < dates_.size(); ++row) {
    trace.requests[row].arrival += kDay * static_cast<double>((day_of(dates_[row]) - day_of(dates_[0])).count());
  }
  return {};
}

double Arrivals::unit_seconds(const Trace& trace, bool mooncake_names) const {
  if (form_ != TimeForm::kNumber) return 1;
  if (name_.unit_seconds > 0) return name_.unit_seconds;
  if (epoch_unit(first_) > 0) return epoch_unit(first_);
  // Other traces borrow Mooncake's names with other blocks, and count in seconds.
  const bool whole = std::ranges::all_of(
      trace.requests, [](const Request& request) { return request.arrival == std::floor(request.arrival); });
  const bool mooncake_blocks = trace.prefixes.block_tokens == kMooncakeBlockTokens;
  return mooncake_names && mooncake_blocks && whole && name_.word == "timestamp" ? 1e-3 : 0;
}

Result<> Arrivals::finish(Trace& trace, bool mooncake_names) {
  if (form_ == TimeForm::kNone) return {};
  auto& requests = trace.requests;
  KVCALC_TRY(add_dates(trace));
  const std::string name = in_quotes(typed_name_);
  const bool in_order = std::ranges::is_sorted(requests, {}, &Request::arrival);
  const bool relative = form_ == TimeForm::kNumber && epoch_unit(first_) == 0;
  // A bare "time" may be a latency, and a time of day may have passed midnight.
  if (!in_order && (form_ == TimeForm::kTimeOfDay || (relative && name_.word == "time"))) {
    forget_times(trace, cat(name, " has no date and goes backwards, so it is not taken as the time of arrival."));
    return {};
  }
  if (!in_order) {
    // Newest first is common in exports; requests of one instant are then reversed too.
    if (std::ranges::is_sorted(requests, std::greater(), &Request::arrival)) std::ranges::reverse(requests);
    std::ranges::stable_sort(requests, {}, &Request::arrival);
  }
  const double start = requests.front().arrival;
  if (requests.back().arrival - start < 1e-6) {
    forget_times(trace, cat("All requests have the same ", name, ", so they give no arrival rate."));
    return {};
  }
  const double unit = unit_seconds(trace, mooncake_names);
  for (Request& request : requests) request.arrival = (request.arrival - start) * (unit > 0 ? unit : 1);
  trace.timing = unit > 0 ? Timing::kSeconds : Timing::kPattern;
  if (unit == 0) {
    trace.notes.push_back(cat("The unit of ", name, " is not known, so it gives the bursts but not the arrival rate. ",
                              "Set the rate, or rename it timestamp_s or timestamp_ms."));
  } else if (relative && name_.unit_seconds == 0) {
    trace.notes.push_back(cat(name, " is read as milliseconds, as in Mooncake's traces."));
  } else if (form_ != TimeForm::kNumber) {
    spread_over_ticks(trace);
  }
  return {};
}

}  // namespace kvcalc::traffic
