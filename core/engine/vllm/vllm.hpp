#pragma once

#include "engine/launch/dialect.hpp"
#include "engine/log/startup_log.hpp"
#include "engine/serving/serving.hpp"
#include "engine/vllm/row.hpp"

namespace kvcalc {

namespace vllm {

// The engine's flags, with its defaults for this device.
struct Flags {
  double utilization;
  Count batch_tokens;
  Count sequences;
  Count default_sequences;  // what it would take unasked
};

Flags resolve_flags(const Serving& serving);

}  // namespace vllm
}  // namespace kvcalc
