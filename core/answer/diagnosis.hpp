// The changes that would start an engine that failed, the smallest first.
#pragma once

#include <string>
#include <vector>

#include "answer/question.hpp"
#include "engine/log/failure.hpp"

namespace kvcalc {

struct Fix {
  enum class Basis {
    kLogged,     // it follows from the engine's own figures
    kPredicted,  // by kvcalc, which also predicts the failure
    kUsual,      // it relieves this stage, by an amount that cannot be told
  };

  std::string label;
  Settings changes;
  Basis basis;
  bool keeps_pool = false;  // the log's pool still holds after it
};

struct Diagnosis {
  std::vector<Fix> fixes;
  bool is_unforeseen = false;     // it was predicted to start
  bool is_another_model = false;  // a request of the question's model does not take what the log says
};

// The question may have no model, and no device. `measured` is the log's pool, if it gives one.
Diagnosis diagnose(const Failure& failure, const Question& question, const Settings& measured);

}  // namespace kvcalc
