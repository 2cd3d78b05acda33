#include "traffic/record.hpp"

#include <algorithm>
#include <cmath>
#include <cstdlib>

#include "traffic/trace.hpp"

namespace kvcalc::traffic {
namespace {

struct Spelling {
  std::string_view word;
  Field field;
};

constexpr Spelling kSpellings[] = {
    {"inputlength", Field::kInput},
    {"outputlength", Field::kOutput},
    {"hashids", Field::kHashIds},
    {"prompttokens", Field::kInput},
    {"completiontokens", Field::kOutput},
    {"inputtokens", Field::kInput},
    {"outputtokens", Field::kOutput},
    {"contexttokens", Field::kInput},
    {"generatedtokens", Field::kOutput},
    {"requesttokens", Field::kInput},
    {"responsetokens", Field::kOutput},
    {"numprefilltokens", Field::kInput},
    {"numdecodetokens", Field::kOutput},
    {"promptlen", Field::kInput},
    {"inputlen", Field::kInput},
    {"outputlen", Field::kOutput},
    {"inputlens", Field::kInput},
    {"outputlens", Field::kOutput},
    {"promptlens", Field::kInput},
    {"blocksize", Field::kBlockSize},
    {"cachereadinputtokens", Field::kCacheRead},
    {"cachecreationinputtokens", Field::kCacheWrite},
    {"nummodelrequests", Field::kRequests},
};

// The surest first.
constexpr Spelling kTimeSpellings[] = {
    {"arrivaltime", Field::kTime}, {"arrivedat", Field::kTime}, {"arrival", Field::kTime},
    {"timestamp", Field::kTime},   {"starttime", Field::kTime}, {"createdat", Field::kTime},
    {"created", Field::kTime},     {"datetime", Field::kTime},  {"ts", Field::kTime},
    {"arrivaldate", Field::kDate}, {"startdate", Field::kDate}, {"requestdate", Field::kDate},
    {"date", Field::kDate},        {"day", Field::kDate},       {"timeofday", Field::kClock},
    {"time", Field::kClock},
};

struct TimeUnit {
  std::string_view suffix;
  double seconds;
};
constexpr TimeUnit kTimeUnits[] = {{"", 0},      {"utc", 0},     {"s", 1},
                                   {"sec", 1},   {"seconds", 1}, {"ms", 1e-3},
                                   {"us", 1e-6}, {"ns", 1e-9},   {"milliseconds", 1e-3}};

std::optional<Name> recognise_word(std::string_view word) {
  for (const Spelling& spelling : kSpellings) {
    if (spelling.word == word) return Name{.field = spelling.field, .word = spelling.word};
  }
  int rank = 0;
  for (const auto& [time, field] : kTimeSpellings) {
    ++rank;
    if (!word.starts_with(time)) continue;
    for (const TimeUnit& unit : kTimeUnits) {
      if (word.substr(time.size()) == unit.suffix) return Name{field, rank, time, unit.seconds};
    }
  }
  return std::nullopt;
}

// 1,234,567 with this mark between the groups.
std::optional<double> read_grouped(std::string_view text, std::string_view mark) {
  double value = 0;
  for (bool first = true;; first = false) {
    const std::string_view group = text.substr(0, text.find(mark));
    const bool well_sized = first ? !group.empty() && group.size() <= 3 && group[0] != '0' : group.size() == 3;
    if (!well_sized || !std::ranges::all_of(group, is_digit)) return std::nullopt;
    value = (value * 1000) + *read_decimal(group);
    if (group.size() == text.size()) return value;
    text.remove_prefix(group.size() + mark.size());
  }
}

bool is_between_ids(char letter) {
  return letter == ',' || is_blank(letter) || letter == '"' || letter == '\'' || letter == ';';
}

}  // namespace

std::optional<Name> recognise(std::string_view typed) {
  std::array<char, 32> word{};
  std::size_t size = 0;
  for (const char letter : typed) {
    if (letter == '.') size = 0;
    if (!is_letter(letter) && !is_digit(letter)) continue;
    if (size == word.size()) return std::nullopt;
    word[size++] = static_cast<char>(letter | 0x20);
  }
  const std::string_view spelled(word.data(), size);
  std::optional<Name> name = recognise_word(spelled);
  // "timestamps" is a plural; "timestamp_s" and "timestampS" give a unit.
  const bool is_plural = typed.size() > 1 && typed.back() == 's' && is_letter(typed[typed.size() - 2]);
  if (name && is_plural && spelled.substr(name->word.size()) == "s") name->unit_seconds = 0;
  return name;
}

Refusal refuse_cell(const Cell& cell, std::string_view problem) {
  return refuse(in_quotes(cell.typed_name), " is ", cell.text.empty() ? "empty" : in_quotes(cell.text), ". ", problem);
}

std::optional<double> read_decimal(std::string_view text) {
  std::array<char, 48> copy{};
  if (text.empty() || text.size() >= copy.size()) return std::nullopt;
  if (text.size() <= 15 && std::ranges::all_of(text, is_digit)) {
    std::int64_t whole = 0;
    for (const char digit : text) whole = (whole * 10) + (digit - '0');
    return static_cast<double>(whole);
  }
  if (text.find_first_not_of("0123456789.eE+-") != std::string_view::npos) return std::nullopt;
  std::ranges::copy(text, copy.begin());
  char* end = nullptr;
  const double value = std::strtod(copy.data(), &end);
  if (end != copy.data() + text.size() || !std::isfinite(value)) return std::nullopt;
  return value;
}

Result<std::uint32_t> read_count(const Cell& cell, bool commas_group) {
  std::optional<double> value = read_decimal(cell.text);
  if (!value || cell.text.contains('.')) {
    if (read_grouped(cell.text, ".") || (!commas_group && read_grouped(cell.text, ","))) {
      return refuse_cell(cell, "That may be thousands or a fraction. Save the file without thousands separators.");
    }
    for (const std::string_view mark : {",", " ", "\u00A0", "\u202F", "'"}) {
      if (!value) value = read_grouped(cell.text, mark);
    }
  }
  if (!value || *value < 0 || *value != std::floor(*value)) {
    return refuse_cell(cell, "It has to be a whole number, 0 or more. Correct the row or remove it.");
  }
  if (*value > kMaxRequestTokens) return refuse_cell(cell, cat("The limit is ", Count(kMaxRequestTokens), "."));
  return static_cast<std::uint32_t>(*value);
}

std::uint32_t fingerprint(std::string_view text) {
  std::uint64_t hash = 0xCBF29CE484222325U;
  for (const char letter : text) hash = (hash ^ static_cast<unsigned char>(letter)) * 0x100000001B3U;
  return static_cast<std::uint32_t>(hash ^ (hash >> 32U));
}

Result<> read_ids(const Cell& cell, std::vector<std::uint32_t>& ids) {
  ids.clear();
  std::string_view list = cell.text;
  if (list == "null") return {};
  if (list.starts_with('[') && list.ends_with(']')) list = list.substr(1, list.size() - 2);
  for (std::size_t at = 0; at < list.size(); ++at) {
    if (is_between_ids(list[at])) continue;
    const std::size_t start = at;
    std::uint64_t number = 0;
    for (; at < list.size() && is_digit(list[at]) && number >> 32U == 0; ++at)
      number = (number * 10) + (list[at] - '0');
    const std::size_t digits_end = at;
    while (at < list.size() && !is_between_ids(list[at])) ++at;
    const std::string_view rest = list.substr(digits_end, at - digits_end);
    if (number >> 32U == 0 && (rest.empty() || rest == ".0")) {
      ids.push_back(static_cast<std::uint32_t>(number));
      continue;
    }
    const std::string_view id = list.substr(start, at - start);
    if (id.find_first_of("[]{}#/") == 0 || id.ends_with(']') || has_word("null NaN nan None n/a N/A true false", id)) {
      return refuse_cell(cell, "It has to be a list of ids, one for each block of the prompt.");
    }
    ids.push_back(fingerprint(id));
  }
  return {};
}

std::int64_t count_line_ends(std::string_view text) {
  std::int64_t ends = 0;
  constexpr std::size_t kNone = std::string_view::npos;
  for (std::size_t at = text.find('\n'); at != kNone; at = text.find('\n', at + 1)) ++ends;
  for (std::size_t at = text.find('\r'); at != kNone; at = text.find('\r', at + 1)) {
    if (!text.substr(at + 1).starts_with('\n')) ++ends;
  }
  return ends;
}

}  // namespace kvcalc::traffic
