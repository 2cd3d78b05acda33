#pragma once

#include "engine/engine.hpp"

namespace kvcalc::ollama {

std::vector<const Setting*> settings();
Result<Resolved> resolve(const Model& model, const Scenario& scenario, Resolved resolved);
Count default_context(const Model& model, const Scenario& scenario);
Result<Plan> plan(const Footprint& footprint, const Scenario& scenario, Count context, Working* working);
std::vector<Proposal> propose(const Deployment& deployment, Count context);
Result<std::string> write_launch(const Footprint& footprint, const Scenario& scenario, Count context);
extern const Dialect kDialect;

inline constexpr Engine kEngine{
    .id = "ollama",
    .name = "Ollama",
    .newest_version = "0.40.4",
    .cache_formats = "fp16 q8_0 q4_0",
    .small_cache = "q8_0",
    .small_weights = "q8_0 q4_k_m q3_k_m",
    .weight_ladder = "q8_0 q4_k_m",  // those that its library offers for nearly every model
    .speed_terms = "local ggml",
    .splits_tensors = false,
    .host_settings = "gpu-layers cpu-moe-layers",
    .offloads = true,
    .allocation_setting = "num-ctx",
    .settings = settings,
    .resolve = resolve,
    .plan = plan,
    .default_context = default_context,
    .propose = propose,
    .dialect = &kDialect,
    .write_launch = write_launch,
};

}  // namespace kvcalc::ollama
