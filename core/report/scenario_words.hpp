// The one wording of a scenario. Every view's sentence uses it, so that no number stands without what it rests on.
#pragma once

#include <string>
#include <string_view>

#include "answer/verdict.hpp"

namespace kvcalc {

// "Qwen/Qwen3-8B (fp8 cache, int4 weights) on 2 × NVIDIA H200 (TP 2) under vLLM 0.32".
std::string describe_scenario(const Deployment& deployment);

// Its parts. The what-ifs are empty for a model as it is shipped.
std::string describe_what_ifs(const Footprint& footprint, const Scenario& scenario);
std::string describe_model(const Footprint& footprint, const Scenario& scenario);
std::string describe_hardware(const Scenario& scenario);
std::string describe_engine(const Deployment& deployment);  // "vLLM 0.32"; empty without one

std::string_view name_of(Verdict verdict);  // "fits", "tight", "short", "unknown"

// "past the model's context of 8,192 tokens"; empty for a length within it.
std::string describe_reach(Reach reach);

}  // namespace kvcalc
