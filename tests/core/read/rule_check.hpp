// Checks a book of rules as a compiler would check code.
#pragma once

#include <set>
#include <string>

#include "read/config/rules.hpp"

namespace kvcalc::testing {

// One line for each fault: of syntax, a name that is not defined, or a rule that no family reads.
std::set<std::string> faults_of(const RuleBook& book);

}  // namespace kvcalc::testing
