// trtllm-serve's flags, in both directions (commands/serve.py).
#include "engine/serving/flags.hpp"

#include <array>

#include "engine/trtllm/trtllm.hpp"

namespace kvcalc::trtllm {
namespace {

using enum Flag::Takes;

// --set PATH=VALUE
bool read_override(const Flag& /*flag*/, std::string_view value, Launch& launch) {
  const std::string_view path = take_until(value, '=');
  for (std::string_view row : {"tokens_per_block block-size", "max_tokens pool-tokens", "dtype kv-dtype",
                               "free_gpu_memory_fraction memory-share"}) {
    if (path != cat("kv_cache_config.", take_until(row, ' '))) continue;
    return read_unless_auto({.setting = row}, value, launch);
  }
  launch.unmodelled.push_back(cat("--set ", in_quotes(path)));
  return true;
}

// With DP attention, each of its tensor-parallel devices is an attention rank.
Result<> finish(Launch& launch) {
  const std::string devices(launch.settings["tp"]);
  if (launch.settings[".dp-attention"] == "on" && !devices.empty()) launch.settings.set("dp", devices).set("tp", "1");
  if (count_in(launch, ".ep", 1) > 1) launch.settings.set("expert-parallel", "on");
  return {};
}

constexpr auto kFlags = std::to_array<Flag>({
    {"--model --model-path", "", kValue, read_model_name},
    {"--max-seq-len", "context"},
    {"--tp-size --tensor-parallel-size", "tp"},
    {"--pp-size --pipeline-parallel-size", "pp"},
    {"--ep-size --moe-expert-parallel-size", ".ep"},
    {"--enable-attention-dp", ".dp-attention", kSetsOn},
    {"--kv-cache-free-gpu-memory-fraction --free-gpu-memory-fraction", "memory-share"},
    {"--max-num-tokens", "batch-tokens"},
    {"--max-batch-size", "max-requests"},
    {"--kv-cache-dtype", "kv-dtype", kValue, read_cache_type},
    {"--set", "", kValue, read_override},
});

}  // namespace

constinit const Dialect kDialect{
    .engine = "trtllm",
    .programs = "trtllm-serve dynamo.trtllm",
    .images = "tensorrt-llm/release",
    .flags = kFlags,
    .unmodelled =
        "--config --extra-llm-api-options --extra-engine-args --cp-size --context-parallel-size --max-beam-width",
    .harmless =
        "--host --port --backend --served-* --trust-* --token* --custom-* *revision *-parser *log* --chat-template "
        "--gpus-per-node --num-* --enable-chunked-prefill --generation-config --otlp-* --server-role *telemetry",
    .switches = "--trust-* --enable-* *telemetry",
    .finish = finish,
    .image = "nvcr.io/nvidia/tensorrt-llm/release:{}",
    .port = 8000,
};

Result<std::string> write_launch(const Footprint& footprint, const Scenario& scenario, Count context) {
  const Serving serving{footprint, scenario, context};
  const EngineOptions& options = serving.options();
  const Layout& layout = footprint.layout;
  CommandLine line = start_command(serving, "trtllm-serve", "");
  line.model(footprint.model->name).flag("--max_seq_len", digits(context));
  write_size(line, "--tp_size", layout.tp * layout.dp);
  write_size(line, "--pp_size", layout.pp);
  if (!layout.stage_layers.empty()) line.comment("Give the layers of each stage as pp_partition in a --config file.");
  if (layout.dp > 1) line.flag("--enable_attention_dp");
  if (serving.spreads_whole_experts()) write_size(line, "--ep_size", layout.tp * layout.dp);
  const std::string_view cache = footprint.key_format->name;
  if (cache == "fp8" || cache == "nvfp4") {
    line.flag("--kv_cache_dtype", cache);
  } else if (cache == "int8" || !footprint.model->cache_scheme.empty()) {
    line.comment(cat("No flag asks for a cache of ", cache, ": the checkpoint's own settings must."));
  }
  write_number(line, "--kv_cache_free_gpu_memory_fraction", options.memory_share);
  write_count(line, "--max_num_tokens", options.batch_tokens);
  write_count(line, "--max_batch_size", options.max_requests);
  if (options.block_size) line.flag("--set", cat("kv_cache_config.tokens_per_block=", digits(*options.block_size)));
  if (options.pool_tokens) line.flag("--set", cat("kv_cache_config.max_tokens=", digits(*options.pool_tokens)));
  // Without it, a prompt longer than one step is rejected.
  if (context > options.batch_tokens.value_or(kDefaultBatchTokens)) line.flag("--enable_chunked_prefill");
  return line.text();
}

}  // namespace kvcalc::trtllm
