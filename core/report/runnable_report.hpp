#pragma once

#include "answer/runnable.hpp"

namespace kvcalc {

Json report_runnable(const Question& question, const RunnableList& list);

}  // namespace kvcalc
