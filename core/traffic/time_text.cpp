#include "traffic/time_text.hpp"

#include <algorithm>
#include <string>
#include <utility>

namespace kvcalc::traffic {
namespace {

// Any mistake leaves `failed` set, so that a reader checks once, at the end.
struct Scanner {
  std::string_view rest;
  bool failed = false;

  bool take(std::string_view text) {
    const bool found = rest.starts_with(text);
    if (found) rest.remove_prefix(text.size());
    return found;
  }
  void skip(std::string_view letters) { rest.remove_prefix(std::min(rest.find_first_not_of(letters), rest.size())); }
  std::string_view take_while(bool (*belongs)(char)) {
    const std::string_view run(rest.begin(), std::ranges::find_if_not(rest, belongs));
    rest.remove_prefix(run.size());
    return run;
  }
  std::uint32_t number(std::uint32_t most) {
    const auto value = read_decimal(take_while(is_digit));
    failed |= !value || *value > most;
    return failed ? 0 : static_cast<std::uint32_t>(*value);
  }
  [[nodiscard]] bool at_letter() const { return !rest.empty() && is_letter(rest[0]); }
  std::uint32_t month_name() {
    constexpr std::string_view kMonths = "jan feb mar apr may jun jul aug sep oct nov dec";
    const std::string name = lowercase(take_while(is_letter).substr(0, 3));
    failed |= !has_word(kMonths, name);
    return failed ? 0 : static_cast<std::uint32_t>((kMonths.find(name) / 4) + 1);
  }
};

void read_date(Scanner& text, TimeText& time) {
  constexpr std::string_view kBetween = "-/., ";
  const bool name_first = text.at_letter();
  std::uint32_t first = name_first ? text.month_name() : text.number(9999);
  const bool dotted = text.rest.starts_with('.');
  text.skip(kBetween);
  const bool name_second = text.at_letter();
  std::uint32_t second = name_second ? text.month_name() : text.number(31);
  text.skip(kBetween);
  std::uint32_t year = text.number(9999);
  time.form = TimeForm::kDate;
  if (first > 31) {
    first = std::exchange(second, std::exchange(year, first));
  } else if (name_second || (dotted && !name_first)) {
    std::swap(first, second);
  } else if (!name_first) {
    time.form = TimeForm::kSlashedDate;
  }
  text.failed |= second > 31;
  time.date = ((year < 100 ? year + 2000 : year) << 16U) | (first << 8U) | second;
}

double read_zone_seconds(Scanner& text) {
  if (text.take("Z") || text.take("UTC") || text.take("GMT")) text.skip(" ");
  const bool east = text.take("+");
  if (!east && !text.take("-")) return 0;
  std::uint32_t hours = text.number(1459);
  std::uint32_t minutes = text.take(":") ? text.number(59) : 0;
  if (hours > 14) minutes = std::exchange(hours, hours / 100) % 100;
  text.skip(" UTC");
  return (east ? 60.0 : -60.0) * ((hours * 60) + minutes);
}

double read_clock(Scanner& text, bool needs_seconds) {
  std::uint32_t hours = text.number(23);
  text.failed |= !text.take(":");
  double seconds = 60.0 * text.number(59);
  if (text.take(":")) {
    seconds += text.number(60);
    if (text.take(".") || text.take(",")) {
      double place = 1;
      for (const char digit : text.take_while(is_digit)) seconds += (digit - '0') * (place /= 10);
    }
  } else {
    text.failed |= needs_seconds;
  }
  text.skip(" \u202F");
  const bool afternoon = text.take("PM") || text.take("pm");
  if (afternoon || text.take("AM") || text.take("am")) hours = (hours % 12) + (afternoon ? 12 : 0);
  text.skip(" ");
  return (3600.0 * hours) + seconds - read_zone_seconds(text);
}

Result<TimeText> checked_number(const Cell& cell, double value) {
  constexpr std::size_t kEpochDigits = 10;
  if (value >= 1e9 && cell.text.find_first_of("eE") <= kEpochDigits) {
    return refuse_cell(cell, "A spreadsheet has rounded it. Use the original file, or format the column as a number.");
  }
  return TimeText{TimeForm::kNumber, value};
}

}  // namespace

Result<TimeText> read_time(const Cell& cell) {
  if (const auto number = read_decimal(cell.text)) return checked_number(cell, *number);
  if (const std::size_t comma = cell.text.find(','); comma != std::string_view::npos) {
    std::string pointed(cell.text);
    pointed[comma] = '.';
    if (const auto number = read_decimal(pointed)) {
      if (comma > 3 || pointed[0] == '0' || pointed.size() != comma + 4) return checked_number(cell, *number);
      return refuse_cell(cell, "That may be thousands or a fraction. Save it with a decimal point and no separators.");
    }
  }

  Scanner text{cell.text};
  TimeText time{TimeForm::kTimeOfDay};
  const bool clock_only = is_time_of_day(cell.text);
  if (!clock_only) read_date(text, time);
  text.skip("T, ");
  if (clock_only || !text.rest.empty()) time.value = read_clock(text, clock_only);
  if (!text.failed && text.rest.empty()) return time;
  if (clock_only) {
    return refuse_cell(cell,
                       "That is no full time; a spreadsheet may have dropped its date and hour. Use the original "
                       "file, or format the column as yyyy-mm-dd hh:mm:ss.000.");
  }
  if (cell.text.contains(':') && read_decimal(cell.text.substr(0, cell.text.find(' ')))) {
    return refuse_cell(cell, "Its date is a number, as a spreadsheet may save it. Format that column as yyyy-mm-dd.");
  }
  return refuse_cell(cell, "It has to be a number or a time like 2024-01-31 18:05:00. Correct the row or remove it.");
}

}  // namespace kvcalc::traffic
