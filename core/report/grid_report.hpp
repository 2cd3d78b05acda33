#pragma once

#include "answer/grid.hpp"
#include "base/json.hpp"

namespace kvcalc {

Json report_grid(const Question& question, const Grid& grid);

}  // namespace kvcalc
