#pragma once

#include "engine/launch/dialect.hpp"
#include "engine/log/startup_log.hpp"
#include "engine/serving/serving.hpp"
#include "engine/sglang/row.hpp"

namespace kvcalc {

namespace sglang {

// The tokens that one step takes in, on one attention rank.
Count prefill_chunk(const Serving& serving);

// --mem-fraction-static: the share of memory for weights and cache together.
double static_fraction(const Serving& serving);

}  // namespace sglang
}  // namespace kvcalc
