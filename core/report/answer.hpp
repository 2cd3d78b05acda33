#pragma once

#include <string>

#include "answer/question.hpp"
#include "report/blocks.hpp"

namespace kvcalc {

// {data, report, csv}: the contract's fields for programs, the report for people, and the CSV.
// Adds the models' guesses and notes, and the confidence that follows from them.
Json finish_answer(const Question& question, Json data, Report report, const std::string& csv);

}  // namespace kvcalc
