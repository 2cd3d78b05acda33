// One request as a trace file spells it, whatever the file's form, and the meaning of its names and values.
#pragma once

#include <array>
#include <cstdint>
#include <optional>
#include <string_view>
#include <vector>

#include "base/result.hpp"

namespace kvcalc::traffic {

enum class Field : std::uint8_t {
  kInput,
  kOutput,
  kTime,
  kDate,  // "date" and "time" may each be the whole time of arrival, or its two halves
  kClock,
  kHashIds,
  kBlockSize,
  kCacheRead,  // Anthropic's usage counts these two apart from input_tokens
  kCacheWrite,
  kRequests,  // a usage export's row may sum many requests
};
inline constexpr std::size_t kFields = 10;

inline bool is_time(Field field) { return field == Field::kTime || field == Field::kDate || field == Field::kClock; }

struct Name {
  Field field = Field::kInput;
  int rank = 0;             // of two names for the time, the lower is taken
  std::string_view word;    // in lower case, without separators or unit
  double unit_seconds = 0;  // of a time whose name ends in a unit
};

// Letter case, spaces, separators and a flattened path ("usage.prompt_tokens") make no difference.
std::optional<Name> recognise(std::string_view typed);

inline constexpr std::string_view kNamesHelp =
    "Name them input_tokens and output_tokens; the names of Azure, Mooncake and OpenAI records work too.";

struct Cell {
  bool present = false;
  Name name;
  std::string_view typed_name;
  std::string_view text;
};

struct Record {
  std::array<Cell, kFields> cells;
  bool commas_group = true;  // false where a comma may be a decimal mark

  Cell& operator[](Field field) { return cells[static_cast<std::size_t>(field)]; }
  const Cell& operator[](Field field) const { return cells[static_cast<std::size_t>(field)]; }
};

// What is wrong with the cell, after its name and value.
Refusal refuse_cell(const Cell& cell, std::string_view problem);

std::optional<double> read_decimal(std::string_view text);  // 12, 0.5, 1.2E+03
Result<std::uint32_t> read_count(const Cell& cell, bool commas_group);
std::uint32_t fingerprint(std::string_view text);
// Whole numbers below 2³² stand for themselves; any other id is hashed to 32 bits.
Result<> read_ids(const Cell& cell, std::vector<std::uint32_t>& ids);

inline bool is_digit(char letter) { return letter >= '0' && letter <= '9'; }
inline bool is_letter(char letter) { return (letter | 0x20) >= 'a' && (letter | 0x20) <= 'z'; }
inline bool is_blank(char letter) { return letter == ' ' || letter == '\t' || letter == '\n' || letter == '\r'; }

// Line ends of any system: LF, CR LF or CR.
std::int64_t count_line_ends(std::string_view text);

}  // namespace kvcalc::traffic
