#pragma once

#include <string>

#include "scenario/scenario.hpp"

namespace kvcalc::mlx {

// The defaults were read from mlx_lm.server.
struct Options {
  std::string folder;
  Count most_requests = 32;
  Count most_prompts = 8;
  Count prompt_step = 2048;
  Count draft_tokens = 3;
  std::string draft;  // as it was given; empty for none
};

Options options_of(const Scenario& scenario);

}  // namespace kvcalc::mlx
