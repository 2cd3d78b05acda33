// A workload as typed: lengths of prompts and outputs, drawn independently.
#pragma once

#include <string_view>
#include <vector>

#include "base/result.hpp"
#include "traffic/summary.hpp"

namespace kvcalc::traffic {

struct Lengths {
  struct Value {
    std::uint32_t tokens;
    double share;
  };
  std::vector<Value> values;
  std::uint32_t shortest = kMaxRequestTokens;
  std::uint32_t longest = 0;
};

// One length (2k), an even spread (500-8k), or several of these with their shares (1k:80%,16k-32k:20%).
Result<Lengths> read_lengths(std::string_view setting, std::string_view text);

// In a session, a turn's prompt is one of `prompts` and the history: earlier turns of mean length, with their outputs.
Summary summarise_mix(const Lengths& prompts, const Lengths& outputs, Count shared_prefix, Sessions sessions = {});
Count longest_prompt(const Lengths& prompts, const Lengths& outputs, Count shared_prefix, Count turns);

}  // namespace kvcalc::traffic
