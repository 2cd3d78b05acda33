#pragma once

#include "engine/serving/serving.hpp"

namespace kvcalc::vllm {

std::vector<const Setting*> settings();
Result<Resolved> resolve(const Model& model, const Scenario& scenario, Resolved stated);
Result<Plan> plan(const Footprint& footprint, const Scenario& scenario, Count context, Working* working);
std::vector<Proposal> propose(const Deployment& deployment, Count context);
Result<std::string> write_launch(const Footprint& footprint, const Scenario& scenario, Count context);
Result<StartupLog> read_log(std::string_view text);
extern const Dialect kDialect;

inline constexpr Engine kEngine{
    .id = "vllm",
    .name = "vLLM",
    .newest_version = "0.36",
    .vendors = "nvidia amd intel",
    .cache_formats =
        "bf16 fp16 fp32 fp8 nvfp4 fp8_per_token_head int8_per_token_head int4_per_token_head turboquant_k8v4 "
        "turboquant_4bit_nc turboquant_k3v4_nc turboquant_3bit_nc",
    .small_cache = "fp8",
    .small_weights = "fp8 int4",
    .speed_terms = "server vllm",
    .host_settings = "cpu-offload",
    .settings = settings,
    .resolve = resolve,
    .plan = plan,
    .propose = propose,
    .dialect = &kDialect,
    .write_launch = write_launch,
    .log_marks =
        "LLM engine (v|Available KV cache memory|KV cache size: |Model loading took|KV cache is needed|"
        "stored in KV cache|memory for the cache blocks|desired GPU memory|Mamba cache blocks|when warming up|"
        "not enough GPU memory|derived max_model_len|non-default args: |/vllm/v1/|vllm:num_|vllm:cache_config",
    .read_log = read_log,
};

}  // namespace kvcalc::vllm
