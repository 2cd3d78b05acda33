// What an engine's start-up log, its last error or its metrics say.
#pragma once

#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "engine/launch.hpp"
#include "engine/log/failure.hpp"
#include "engine/plan.hpp"

namespace kvcalc {

inline constexpr std::size_t kLongestLog = 32 << 20;

struct StartupLog {
  Launch launch;                // how it was started, with its version and the device's memory; never the pool
  Settings measured;            // what makes other answers use the log's own figures: kv-pool, a mix of lengths
  std::vector<Figure> figures;  // matched to Plan::figures by label
  std::optional<Failure> failure = {};
  bool is_metrics = false;
  bool has_all_flags = true;  // if it names its model
};

// `engine` is the id of the one to take it for, if it names none.
Result<StartupLog> read_log(std::string_view text, std::string_view engine = "");

// Whether a text is meant as a log, though it may lack figures.
bool is_log(std::string_view text);

// The few lines of a log that read as the whole does.
std::string telling_lines_of(std::string_view text, std::string_view engine = "");

}  // namespace kvcalc
