// A start-up log beside what was predicted for it.
#pragma once

#include <optional>
#include <vector>

#include "answer/diagnosis.hpp"
#include "answer/question.hpp"
#include "engine/log/startup_log.hpp"
#include "size/working.hpp"

namespace kvcalc {

struct LogLine {
  Figure actual;
  std::optional<double> predicted;  // from the model, device and flags alone
  std::optional<double> from_pool;  // of a count: from the log's own pool

  [[nodiscard]] std::optional<double> error(std::optional<double> prediction) const;  // as a share of the actual
};

struct LogComparison {
  Scenario scenario;
  std::string engine_version;
  Count context;
  std::vector<LogLine> lines;
  Settings measured;  // the log's, with the pool of a pipeline's fullest stage
  Plan plan;          // with the log's pool, where it gives one
  Working working;
  bool device_known;
};

Result<LogComparison> compare_log(const Question& question, const StartupLog& log);

// A log, with all that was given beside it.
struct LogCase {
  StartupLog log;
  Question question;  // without a model only for a failure, which can be explained without one
  Settings adopted;   // what makes the given settings the log's own; an empty one is to be cleared
  std::optional<LogComparison> comparison = {};
  Diagnosis diagnosis = {};
};

}  // namespace kvcalc
