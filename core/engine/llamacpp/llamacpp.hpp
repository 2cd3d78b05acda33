#pragma once

#include "engine/launch/dialect.hpp"
#include "engine/llamacpp/row.hpp"
#include "engine/log/startup_log.hpp"
#include "engine/serving/serving.hpp"

namespace kvcalc {

namespace llamacpp {

// The labels of the figures that a plan and a log have in common. Sizes are summed over the devices.
inline constexpr std::string_view kWeightsFigure = figure::kWeights;
inline constexpr std::string_view kContextFigure = "Context of all slots";
inline constexpr std::string_view kCacheFigure = "KV cache";
inline constexpr std::string_view kStateFigure = "Recurrent state";
inline constexpr std::string_view kComputeFigure = "Largest compute buffer";

}  // namespace llamacpp
}  // namespace kvcalc
