// The launch of a deployment, and each remedy as a change to the user's own text.
#pragma once

#include "answer/fit.hpp"
#include "report/blocks.hpp"

namespace kvcalc {

// Both add nothing without an engine.
void add_launch(Report& report, const Question& question, const Fit& fit);
void add_remedy_diffs(Report& report, const Question& question, const Fit& fit);

// {form, text, diff, notes}; null without an engine.
Json launch_data(const Question& question, const Settings& changes = {});

// Null unless there is a text of the user's, and the changes touch it.
Json diff_data(const Question& question, const Settings& changes);
// The first is shown, and the rest are folded.
void add_diff(Report& report, const Question& question, std::string_view label, const Settings& changes,
              bool& is_first);

}  // namespace kvcalc
