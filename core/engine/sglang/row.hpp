#pragma once

#include "engine/serving/serving.hpp"

namespace kvcalc::sglang {

std::vector<const Setting*> settings();
Result<Resolved> resolve(const Model& model, const Scenario& scenario, Resolved stated);
Result<Plan> plan(const Footprint& footprint, const Scenario& scenario, Count context, Working* working);
std::vector<Proposal> propose(const Deployment& deployment, Count context);
Result<std::string> write_launch(const Footprint& footprint, const Scenario& scenario, Count context);
Result<StartupLog> read_log(std::string_view text);
extern const Dialect kDialect;

inline constexpr Engine kEngine{
    .id = "sglang",
    .name = "SGLang",
    .newest_version = "1.0.1",
    .vendors = "nvidia amd",
    .cache_formats = "bf16 fp16 fp32 fp8 mxfp8 nvfp4",
    .small_cache = "fp8",
    .small_weights = "fp8 int4",
    .speed_terms = "server sglang",
    .host_settings = "cpu-offload",
    .settings = settings,
    .resolve = resolve,
    .plan = plan,
    .propose = propose,
    .dialect = &kDialect,
    .write_launch = write_launch,
    .log_marks =
        "server_args=|max_total_num_tokens=|KV Cache is allocated|Load weight end|increase --mem-fraction|"
        "weights leave no GPU|capacity is unbalanced|graph failed: |state cache is too small|derived context_length|"
        "/sglang/srt/|sglang:num_|sglang:max_total",
    .read_log = read_log,
};

}  // namespace kvcalc::sglang
