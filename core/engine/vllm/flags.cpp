// vllm serve's flags, in both directions.
#include "engine/serving/flags.hpp"

#include <algorithm>
#include <array>

#include "engine/vllm/vllm.hpp"

namespace kvcalc::vllm {
namespace {

using enum Flag::Takes;

bool read_speculation(const Flag& /*flag*/, std::string_view value, Launch& launch) {
  const std::vector<Argument> fields = fields_of(value);
  for (const Argument& field : fields) {
    if (field.name == "num_speculative_tokens") launch.settings.set("draft-tokens", field.value);
    if (field.name == "method") launch.settings.set(".draft", field.value);
  }
  // Left out, the number is the draft's own.
  if (launch.settings["draft-tokens"].empty()) launch.settings.set("draft-tokens", "1");
  return !fields.empty();
}

bool read_compilation(const Flag& /*flag*/, std::string_view value, Launch& launch) {
  for (const Argument& field : fields_of(value)) {
    if (field.name == "cudagraph_mode" && field.value.contains("NONE")) launch.settings.set("graphs", "off");
    if (field.name == "max_cudagraph_capture_size") launch.settings.set("graph-batch", field.value);
  }
  return true;
}

// With no image or video allowed, the encoders are not loaded.
bool read_media_limits(const Flag& flag, std::string_view value, Launch& launch) {
  const std::vector<Argument> limits = fields_of(value);
  const bool allows_none = std::ranges::all_of(limits, [](const Argument& limit) { return limit.value == "0"; });
  if (allows_none && field_of(value, "image") == "0") launch.settings.set(flag.setting, "on");
  return true;
}

bool read_overrides(const Flag& /*flag*/, std::string_view value, Launch& launch) {
  const auto is_about_length = [](const Argument& field) { return is_listed("rope_* max_position_*", field.name); };
  if (!std::ranges::all_of(fields_of(value), is_about_length)) launch.unmodelled.emplace_back("--hf-overrides");
  return true;
}

bool read_state_mode(const Flag& /*flag*/, std::string_view value, Launch& launch) {
  if (value == "all") launch.unmodelled.emplace_back("--mamba-cache-mode all");
  return true;
}

Result<> finish(Launch& launch) {
  if (!launch.settings["draft-tokens"].empty()) read_draft_method(launch.settings[".draft"], launch);
  if (count_in(launch, "tp", 1) > 1 && launch.settings["expert-parallel"].empty()) {
    launch.settings.set("expert-parallel", "off");
  }
  return {};
}

constexpr auto kFlags = std::to_array<Flag>({
    {"--model --model-tag", "", kValue, read_model_name},
    {"--max-model-len", "context", kValue, read_count},
    {"--tensor-parallel-size -tp", "tp"},
    {"--pipeline-parallel-size -pp", "pp"},
    {"VLLM_PP_LAYER_PARTITION", "pp-layers"},
    {"--data-parallel-size -dp", "dp"},
    {"--decode-context-parallel-size -dcp", "dcp"},
    {"--enable-expert-parallel -ep", "expert-parallel", kSetsOn},
    {"--gpu-memory-utilization", "memory-share"},
    {"--kv-cache-memory-bytes", "kv-pool", kValue, read_count},
    {"--max-num-batched-tokens", "batch-tokens", kValue, read_count},
    {"--max-num-seqs", "max-requests"},
    {"--block-size", "block-size"},
    {"--kv-cache-dtype", "kv-dtype", kValue, read_cache_type},
    {"--dtype", "weight-dtype", kValue, read_model_type},
    {"--quantization -q", "load-dtype", kValue, read_quantization},
    {"--enable-prefix-caching", "prefix-caching", kSetsOn},
    {"--enforce-eager", "graphs", kSetsOff},
    {"--max-cudagraph-capture-size", "graph-batch"},
    {"--compilation-config -cc", "", kValue, read_compilation},
    {"--async-scheduling", "overlap", kSetsOn},
    {"--disable-hybrid-kv-cache-manager", "window-pool", kSetsOff},
    {"--mamba-ssm-cache-dtype", "state-dtype", kValue, read_unless_auto},
    {"--mamba-cache-mode", "", kValue, read_state_mode},
    {"--language-model-only", "text-only", kSetsOn},
    {"--limit-mm-per-prompt", "text-only", kValue, read_media_limits},
    {"--speculative-config -sc", "", kValue, read_speculation},
    {"--speculative-config.method -sc.method", ".draft"},
    {"--speculative-config.num-speculative-tokens -sc.num-speculative-tokens --num-speculative-tokens", "draft-tokens"},
    {"--hf-overrides", "", kValue, read_overrides},
});

void write_speculation(CommandLine& line, const Serving& serving) {
  const Count tokens = serving.options().draft_tokens;
  if (tokens == 0) return;
  const std::string_view method = serving.draft_layers() == 0 ? "ngram" : "mtp";
  if (serving.draft_layers() > serving.architecture().draft_layers) {
    line.comment("This model has no draft layers of its own: name a draft model in --speculative-config.");
  }
  line.flag("--speculative-config",
            cat(R"({"method": ")", method, R"(", "num_speculative_tokens": )", digits(tokens), "}"));
}

}  // namespace

constinit const Dialect kDialect{
    .engine = "vllm",
    .programs = "vllm vllm.entrypoints.openai.api_server vllm.entrypoints.api_server dynamo.vllm",
    .images = "vllm/vllm-openai rocm/vllm",
    .flags = kFlags,
    .unmodelled =
        "--config --enable-lora --cpu-offload-gb --offload-* --num-gpu-blocks-override --disable-sliding-window "
        "--no-enable-chunked-prefill --kv-transfer-config --prefill-context-parallel-size -pcp --enable-eplb "
        "--eplb-config --enable-dbo --all2all-backend --mamba-block-size --mamba-cache-dtype --speculative-model "
        "--kv-cache-dtype-skip-layers --kv-sharing-fast-prefill --cudagraph-capture-sizes --cuda-graph-sizes -cc.* "
        "--compilation-config.* --limit-mm-per-prompt.* --hf-overrides.* --skip-mm-profiling --mm-encoder-tp-mode "
        "--performance-mode --kv-cache-allocator --enable-extensible-kv-cache -O0 VLLM_MEMORY_PROFILER_* "
        "VLLM_KV_CACHE_LAYOUT",
    .harmless =
        "--host --port --uds --api-* --served-* --trust-* --allow* --ssl-* --root-path --middleware --download-dir "
        "--load-format --seed --hf-token --token* *revision *-parser *-parser-plugin *log* "
        "*chat-template* *generation-config *tool* --response-role --swap-space --enable-chunked-prefill --rope-* "
        "--distributed-* --nnodes --node-rank --master-* --data-parallel-* --headless --disable-custom-all-reduce "
        "*-backend --attention-config* --mm-* --media-* --structured-outputs-config* --guided-* --scheduling-policy "
        "--long-prefill-* --max-lora* --lora-* --max-cpu-loras --enable-sleep-mode --enable-prompt-* "
        "--enable-request-* "
        "--enable-force-* --config-format --safetensors-* --model-impl --model-loader-* --otlp-* --stream-interval "
        "--calculate-kv-scales --kv-events-config --kv-offloading-* --prefix-caching-* --speculative-config.* -sc.* "
        "--device --task --runner --uvicorn-* --disable-frontend-* --disable-fastapi-docs --disable-cascade-attn "
        "--enable-flashinfer-autotune --reasoning-config --optimization-level -O*",
    .switches = "--trust-* --enable-* --disable-* --no-* --headless --skip-*",
    .abbreviates = true,
    .finish = finish,
};

Result<std::string> write_launch(const Footprint& footprint, const Scenario& scenario, Count context) {
  const Serving serving{footprint, scenario, context};
  const EngineOptions& options = serving.options();
  const Layout& layout = footprint.layout;
  CommandLine line = start_command(serving, "vllm serve");
  line.model(footprint.model->name).flag("--max-model-len", digits(context));
  write_size(line, "--tensor-parallel-size", layout.tp);
  write_size(line, "--pipeline-parallel-size", layout.pp);
  write_stages(line, layout, "VLLM_PP_LAYER_PARTITION");
  write_size(line, "--data-parallel-size", layout.dp);
  write_size(line, "--decode-context-parallel-size", layout.dcp);
  if (serving.spreads_whole_experts()) line.flag("--enable-expert-parallel");
  write_types(line, serving, "fp8", footprint.model->dtype == "fp16" ? "float16" : "bfloat16");
  write_number(line, "--gpu-memory-utilization", options.memory_share);
  if (scenario.kv_pool) line.flag("--kv-cache-memory-bytes", digits(scenario.kv_pool->count()));
  write_count(line, "--max-num-batched-tokens", options.batch_tokens);
  const Flags flags = resolve_flags(serving);
  if (options.max_requests || flags.sequences != flags.default_sequences)
    line.flag("--max-num-seqs", digits(flags.sequences));
  write_count(line, "--block-size", options.block_size);
  if (serving.scenario.prefix_caching)
    line.flag(*serving.scenario.prefix_caching ? "--enable-prefix-caching" : "--no-enable-prefix-caching");
  if (!options.graphs) line.flag("--enforce-eager");
  write_count(line, "--max-cudagraph-capture-size", options.graph_batch);
  if (!options.overlap) line.flag("--no-async-scheduling");
  if (!options.window_pool) line.flag("--disable-hybrid-kv-cache-manager");
  if (options.state_bits > 0) line.flag("--mamba-ssm-cache-dtype", options.state_bits == 32 ? "float32" : "float16");
  if (options.text_only) line.flag("--language-model-only");
  write_speculation(line, serving);
  return line.text();
}

}  // namespace kvcalc::vllm
