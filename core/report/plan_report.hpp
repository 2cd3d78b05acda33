#pragma once

#include "answer/planning.hpp"

namespace kvcalc {

// The user's own deployment, or the best set-up for one who has chosen none; then the ranked set-ups.
Json report_plan(const Question& question, const Planning& planning);

}  // namespace kvcalc
