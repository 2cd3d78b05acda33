#pragma once

#include "engine/engine.hpp"

namespace kvcalc::llamacpp {

std::vector<const Setting*> settings();
Result<Resolved> resolve(const Model& model, const Scenario& scenario, Resolved resolved);
Count default_context(const Model& model, const Scenario& scenario);
std::vector<Proposal> propose(const Deployment& deployment, Count context);
Result<Plan> plan(const Footprint& footprint, const Scenario& scenario, Count context, Working* working);
Result<std::string> write_launch(const Footprint& footprint, const Scenario& scenario, Count context);
Result<StartupLog> read_log(std::string_view text);
extern const Dialect kDialect;

inline constexpr Engine kEngine{
    .id = "llama.cpp",
    .name = "llama.cpp",
    .spellings = "llamacpp llama-cpp llama-server",
    .newest_version = "v0.9.0",
    .cache_formats = "bf16 fp16 fp32 q8_0 q5_1 q5_0 q4_1 q4_0 iq4_nl",
    .small_cache = "q8_0",
    .small_weights = "q8_0 q6_k q5_k_m q4_k_m iq4_xs iq3_m",
    .weight_ladder = "q8_0 q6_k q5_k_m q4_k_m iq4_xs iq3_m iq2_m iq2_xxs",
    .speed_terms = "local ggml",
    .splits_tensors = false,
    .host_settings = "gpu-layers cpu-moe-layers cpu-ffn-layers kv-offload",
    .offloads = true,
    .allocation_setting = "ctx-size",
    .settings = settings,
    .resolve = resolve,
    .plan = plan,
    .default_context = default_context,
    .propose = propose,
    .dialect = &kDialect,
    .write_launch = write_launch,
    .log_marks =
        "llama_context:|llama_kv_cache|llama_new_context_with_model:|llama_memory_recurrent:|"
        "llama_model_load|llama_init_from_model:|ggml_backend_|ggml_vulkan: |ggml_gallocr",
    .read_log = read_log,
};

}  // namespace kvcalc::llamacpp
