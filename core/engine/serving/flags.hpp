// What the flags and logs of the three Python engines have in common.
#pragma once

#include <optional>

#include "engine/launch/dialect.hpp"
#include "engine/log/startup_log.hpp"
#include "engine/serving/serving.hpp"

namespace kvcalc {

// The top-level fields of a JSON object, a Python dict or a constructor's keywords, read up to its closing bracket.
// Quotes around names and values are removed, and fields that are None or null are left out.
std::vector<Argument> fields_of(std::string_view text);
std::string field_of(std::string_view text, std::string_view name);

// Reads a log's fields as flags. Those that are not known are no news there.
Result<Launch> read_logged_fields(const Dialect& dialect, std::vector<Argument> fields);

void add_figure(StartupLog& log, std::string_view label, Figure::Unit unit,
                std::optional<double> value);  // bytes in GiB
std::string gib_text(double gib);

// Each is a Flag::read.
bool read_count(const Flag& flag, std::string_view value, Launch& launch);  // 32k is 32,000, and 32K is 32,768
bool read_cache_type(const Flag& flag, std::string_view value, Launch& launch);
bool read_model_type(const Flag& flag, std::string_view value, Launch& launch);
bool read_quantization(const Flag& flag, std::string_view value, Launch& launch);
bool read_overrides(const Flag& flag, std::string_view value, Launch& launch);  // JSON, or a log's Python dict
bool read_gib(const Flag& flag, std::string_view value, Launch& launch);
bool read_unless_auto(const Flag& flag, std::string_view value, Launch& launch);

// The whole number that a launch's setting holds.
Count count_in(const Launch& launch, std::string_view setting, Count otherwise);

// Sets draft-method from any engine's spelling. One that has no rule is named, and nothing is sized for it.
void read_draft_method(std::string_view method, Launch& launch);

// Starts a command with comments on what no flag can say. `on_load` lists the weight types that the engine quantises
// to as it loads; any other takes a checkpoint that is stored so.
CommandLine start_command(const Serving& serving, std::string_view program, std::string_view on_load);

// A separate draft's name; if it has none, a stand-in and a comment that says so.
std::string draft_name(CommandLine& line, const Draft& draft);

// An engine's own words for types.
struct TypeNames {
  std::string_view fp8_cache;
  std::string_view half_cache;
  std::string_view on_load;
  std::string_view fp4_cache = "nvfp4";
};

// Each writes its flag only where it says something.
void write_count(CommandLine& line, std::string_view flag, std::optional<Count> count);
void write_size(CommandLine& line, std::string_view flag, Count parallel_size);
void write_number(CommandLine& line, std::string_view flag, std::optional<double> number);
void write_types(CommandLine& line, const Serving& serving, const TypeNames& names);
void write_stages(CommandLine& line, const Layout& layout, std::string_view variable);

}  // namespace kvcalc
