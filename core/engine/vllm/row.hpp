#pragma once

#include "engine/serving/serving.hpp"

namespace kvcalc::vllm {

std::vector<const Setting*> settings();
Result<Plan> plan(const Footprint& footprint, const Scenario& scenario, Count context, Working* working);
Result<std::string> write_launch(const Footprint& footprint, const Scenario& scenario, Count context);
Result<StartupLog> read_log(std::string_view text);
extern const Dialect kDialect;

inline constexpr Engine kEngine{
    .id = "vllm",
    .name = "vLLM",
    .newest_version = "0.32",
    .vendors = "nvidia amd",
    .cache_formats = "bf16 fp16 fp32 fp8 nvfp4",
    .small_cache = "fp8",
    .small_weights = "fp8 int4",
    .speed_terms = "server vllm",
    .settings = settings,
    .resolve = resolve_serving,
    .plan = plan,
    .propose = propose_serving,
    .dialect = &kDialect,
    .write_launch = write_launch,
    .log_marks = "LLM engine (v|Available KV cache memory|KV cache size: |Model loading took",
    .read_log = read_log,
};

}  // namespace kvcalc::vllm
