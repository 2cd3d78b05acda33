#pragma once

#include <string>
#include <string_view>

#include "answer/diagnosis.hpp"

namespace kvcalc {

std::string_view name_of(Failure::Kind kind);  // for programs
std::string_view name_of(Fix::Basis basis);

std::string describe_cause(const Failure& failure, std::string_view engine);
std::string describe_way_out(const Failure& failure, const Diagnosis& diagnosis);
std::string_view describe_basis(Fix::Basis basis);

}  // namespace kvcalc
