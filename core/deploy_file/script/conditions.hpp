// The tests and sums that a script decides its flags by.
#pragma once

#include <optional>
#include <span>

#include "base/checked.hpp"
#include "deploy_file/scope.hpp"

namespace kvcalc::deploy_file {

// In this order, "and" is the least and "or" the greatest.
enum class Truth { kNo, kMaybe, kYes };

inline Truth truth_of(bool value) { return value ? Truth::kYes : Truth::kNo; }
inline Truth opposite(Truth truth) { return truth == Truth::kMaybe ? truth : truth_of(truth == Truth::kNo); }

// The words between [ and ], or [[ and ]].
Truth test(std::span<const Word> words);

// A pattern may have a * at either end.
Truth matches(const Traced& value, const Traced& pattern);

// Whole numbers and variables, with + - * /, comparisons and brackets.
std::optional<Count> calculate(const Traced& sum, const Scope& scope);

}  // namespace kvcalc::deploy_file
