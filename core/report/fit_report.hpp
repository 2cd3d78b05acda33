#pragma once

#include <string>

#include "answer/fit.hpp"
#include "report/blocks.hpp"

namespace kvcalc {

// The parts of an answer about one deployment, which the Plan view adds its ranking to.
Json fit_data(const Question& question, const Fit& fit);
Report start_fit_report(const Question& question, const Fit& fit, std::string_view more = "");
void note_request_limits(Report& report, const Fit& fit);  // a lossy cache, or a context past the model's
void add_fit_details(Report& report, const Question& question, const Fit& fit);

Json report_fit(const Question& question, const Fit& fit);

}  // namespace kvcalc
