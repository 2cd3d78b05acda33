#pragma once

#include "engine/serving/serving.hpp"

namespace kvcalc::trtllm {

std::vector<const Setting*> settings();
Result<Resolved> resolve(const Model& model, const Scenario& scenario, Resolved stated);
Result<Plan> plan(const Footprint& footprint, const Scenario& scenario, Count context, Working* working);
Result<std::string> write_launch(const Footprint& footprint, const Scenario& scenario, Count context);
Result<StartupLog> read_log(std::string_view text);
extern const Dialect kDialect;

inline constexpr Engine kEngine{
    .id = "trtllm",
    .name = "TensorRT-LLM",
    .spellings = "tensorrt-llm trt-llm",
    .newest_version = "1.4",
    .vendors = "nvidia",
    .cache_formats = "bf16 fp16 fp8 int8 nvfp4",
    .small_cache = "fp8",
    .small_weights = "fp8 int4",
    .speed_terms = "server trtllm",
    .settings = settings,
    .resolve = resolve,
    .plan = plan,
    .propose = propose_serving,
    .dialect = &kDialect,
    .write_launch = write_launch,
    .log_marks = "[TRT-LLM]|[TensorRT-LLM]|max tokens in paged KV cache|Executor creation failed",
    .read_log = read_log,
};

}  // namespace kvcalc::trtllm
