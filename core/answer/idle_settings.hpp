#pragma once

#include <string>
#include <string_view>
#include <vector>

#include "answer/question.hpp"
#include "scenario/setting.hpp"

namespace kvcalc {

inline bool is_of_one_model(const Setting& setting) {
  return setting.owner == Setting::Owner::kModel || setting.owner == Setting::Owner::kRun;
}

// Sentences that name each setting which was given and changes nothing in this view, and say why.
std::vector<std::string> idle_settings(const Question& question, std::string_view view);

}  // namespace kvcalc
