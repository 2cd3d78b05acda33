// SGLang's flags, in both directions.
#include "engine/serving/flags.hpp"

#include <algorithm>
#include <array>
#include <cctype>

#include "engine/sglang/sglang.hpp"

namespace kvcalc::sglang {
namespace {

using enum Flag::Takes;

// Without chunks, a step takes up to --max-prefill-tokens.
bool read_chunk(const Flag& flag, std::string_view value, Launch& launch) {
  return read_count(flag, value == "-1" ? "16384" : value, launch);
}

bool read_state_strategy(const Flag& /*flag*/, std::string_view value, Launch& launch) {
  if (value == "no_buffer") launch.settings.set("overlap", "off");
  if (value == "extra_buffer_lazy") launch.unmodelled.emplace_back("--mamba-radix-cache-strategy extra_buffer_lazy");
  return true;
}

// SGLang's tp counts every device of a server, and its limits are for all attention ranks together.
Result<> finish_layout(Launch& launch) {
  Settings& settings = launch.settings;
  const Count tp = count_in(launch, "tp", 1);
  const Count copies = count_in(launch, ".dp", 1);
  const Count ranks = settings[".dp-attention"] == "on" && copies > 1 ? copies : count_in(launch, ".attention-dp", 1);
  if (copies > 1 && settings[".dp-attention"] != "on") settings.set("replicas", digits(copies));
  if (tp > 1) settings.set("expert-parallel", count_in(launch, ".ep", 1) > 1 || ranks > 1 ? "on" : "off");
  if (ranks <= 1) return {};
  if (tp % ranks != 0) {
    return refuse_setting("command", "With DP attention, --tp-size ", tp, " must be a multiple of --dp-size ", ranks,
                          ".");
  }
  settings.set("dp", digits(ranks)).set("tp", digits(tp / ranks));
  for (const std::string_view limit : {"max-requests", "state-slots"}) {
    if (const Count all = count_in(launch, limit, 0); all >= ranks) settings.set(limit, digits(all / ranks));
  }
  return {};
}

// Its count of draft tokens includes the one that is certain. Its EAGLE without a draft model is the model's own head.
Result<> finish(Launch& launch) {
  const std::string method(launch.settings[".draft"]);
  if (!method.empty()) {
    launch.settings.set("draft-tokens", digits(std::max<Count>(count_in(launch, ".draft-tokens", 4) - 1, 1)));
    const std::string_view draft = launch.settings[".draft-model"];
    const bool is_own = draft.empty() || draft == launch.model;
    if (!is_own) launch.settings.set("draft-model", std::string(draft));
    read_draft_method(is_own && lowercase(method) == "eagle" ? "mtp" : method, launch);
  }
  return finish_layout(launch);
}

constexpr auto kFlags = std::to_array<Flag>({
    {"--model-path --model", "", kValue, read_model_name},
    {"--context-length", "context", kValue, read_count},
    {"--tp-size --tensor-parallel-size", "tp"},
    {"--pp-size --pipeline-parallel-size", "pp"},
    {"SGLANG_PP_LAYER_PARTITION", "pp-layers"},
    {"--dp-size --data-parallel-size", ".dp"},
    {"--enable-dp-attention", ".dp-attention", kSetsOn},
    {"--attn-dp-size", ".attention-dp"},
    {"--ep-size --expert-parallel-size", ".ep"},
    {"--dcp-size", "dcp"},
    {"--mem-fraction-static", "memory-share"},
    {"--max-total-tokens", "pool-tokens", kValue, read_count},
    {"--chunked-prefill-size", "batch-tokens", kValue, read_chunk},
    {"--max-running-requests", "max-requests"},
    {"--page-size", "block-size"},
    {"--kv-cache-dtype", "kv-dtype", kValue, read_cache_type},
    {"--dtype", "weight-dtype", kValue, read_model_type},
    {"--quantization", "load-dtype", kValue, read_quantization},
    {"--disable-radix-cache", "prefix-caching", kSetsOff},
    {"--disable-cuda-graph", "graphs", kSetsOff},
    {"--cuda-graph-max-bs --cuda-graph-max-bs-decode", "graph-batch"},
    {"--disable-overlap-schedule", "overlap", kSetsOff},
    {"--disable-hybrid-swa-memory", "window-pool", kSetsOff},
    {"--swa-full-tokens-ratio", "window-ratio"},
    {"--mamba-ssm-dtype", "state-dtype"},
    {"--mamba-full-memory-ratio", "state-ratio"},
    {"--max-mamba-cache-size", "state-slots"},
    {"--mamba-radix-cache-strategy --mamba-scheduler-strategy", "", kValue, read_state_strategy},
    {"--language-only --language-model-only", "text-only", kSetsOn},
    {"--speculative-algorithm --speculative-algo", ".draft"},
    {"--speculative-draft-model-path", ".draft-model"},
    {"--speculative-num-draft-tokens", ".draft-tokens"},
});

void write_layout(CommandLine& line, const Serving& serving) {
  const Layout& layout = serving.layout();
  write_size(line, "--tp-size", layout.tp * layout.dp);
  write_size(line, "--pp-size", layout.pp);
  write_stages(line, layout, "SGLANG_PP_LAYER_PARTITION");
  write_size(line, "--dp-size", layout.dp);
  if (layout.dp > 1) line.flag("--enable-dp-attention");
  write_size(line, "--dcp-size", layout.dcp);
  if (serving.spreads_whole_experts()) write_size(line, "--ep-size", layout.tp * layout.dp);
}

void write_speculation(CommandLine& line, const Serving& serving) {
  const Draft& draft = serving.draft();
  const Count tokens = draft.tokens;
  if (tokens == 0) return;
  std::string method(draft.own_layers > 0 && draft.method == "mtp" ? "eagle"
                     : draft.method == "draft_model"               ? "standalone"
                     : draft.runs_a_model()                        ? draft.method
                                                                   : "ngram");
  std::ranges::transform(method, method.begin(), [](unsigned char letter) { return std::toupper(letter); });
  line.flag("--speculative-algorithm", method);
  if (draft.is_separate) line.flag("--speculative-draft-model-path").model(draft_name(line, draft));
  if (draft.runs_a_model()) line.flag("--speculative-num-steps", digits(tokens)).flag("--speculative-eagle-topk", "1");
  line.flag("--speculative-num-draft-tokens", digits(tokens + 1));
}

}  // namespace

constinit const Dialect kDialect{
    .engine = "sglang",
    .programs = "sglang sglang.launch_server dynamo.sglang",
    .images = "lmsysorg/sglang",
    .flags = kFlags,
    .unmodelled =
        "--config --enable-lora --lora-paths --cpu-offload-gb --enable-hisparse --enable-unified-memory "
        "--enable-symm-mem --disaggregation-mode --moe-a2a-backend --enable-deepep-moe --enable-eplb "
        "--ep-num-redundant-experts --enable-two-batch-overlap --enable-dp-lm-head --moe-dense-tp-size "
        "--torchao-config "
        "--json-model-override-args --kt-weight-path --enable-prefill-cp --enable-prefill-context-parallel "
        "SGLANG_ENABLE_POST_CAPTURE_KV_SIZING",
    .harmless =
        "--host --port --api-key --served-* --trust-* --download-dir --load-format --random-seed --revision --token* "
        "*-parser *log* *chat-template* *-backend *-timeout *metrics* --dist-* --nnodes --node-rank --nccl-* "
        "--base-gpu-id --schedule-* --stream-* --max-prefill-tokens --max-queued-requests --speculative-* --hicache-* "
        "--enable-hierarchical-cache --enable-torch-compile --torch-compile-* --enable-p2p-check --enable-cache-report "
        "--enable-mixed-chunk --disable-custom-all-reduce --disable-shared-experts-fusion --enable-flashinfer-* "
        "--enable-multimodal --mm-* --device --sampling-defaults --skip-server-warmup --sleep-on-idle --allow-* "
        "--model-impl --model-loader-* --load-balance-method --num-continuous-decode-steps --max-lora* --lora-*",
    .switches = "--trust-* --enable-* --disable-* --skip-*",
    .abbreviates = true,
    .finish = finish,
    .image = "lmsysorg/sglang:v{}",
    .port = 30000,
};

Result<std::string> write_launch(const Footprint& footprint, const Scenario& scenario, Count context) {
  const Serving serving{footprint, scenario, context};
  const EngineOptions& options = serving.options();
  const auto for_all_ranks = [&](Count each) { return each * footprint.layout.dp; };
  CommandLine line = start_command(serving, "python3 -m sglang.launch_server", "fp8 nf4");
  line.flag("--model-path").model(footprint.model->name).flag("--context-length", digits(context));
  write_layout(line, serving);
  write_types(line, serving, {"fp8_e4m3", "bf16", "fp8 nf4"});
  // On Blackwell, SGLang would choose an fp8 cache for sparse attention by itself.
  if (serving.find_part(CachePart::Holds::kIndexer) && footprint.key_format->bits() == 16 &&
      footprint.model->cache_scheme.empty()) {
    line.flag("--kv-cache-dtype", "bf16");
  }
  write_number(line, "--mem-fraction-static", options.memory_share);
  write_count(line, "--max-total-tokens", options.pool_tokens);
  write_count(line, "--chunked-prefill-size", options.batch_tokens);
  write_count(line, "--max-running-requests", options.max_requests.transform(for_all_ranks));
  write_count(line, "--page-size", options.block_size);
  if (serving.scenario.prefix_caching == false) line.flag("--disable-radix-cache");
  if (!options.graphs) line.flag("--disable-cuda-graph");
  write_count(line, "--cuda-graph-max-bs", options.graph_batch);
  if (!options.overlap) line.flag("--disable-overlap-schedule");
  if (!options.window_pool) line.flag("--disable-hybrid-swa-memory");
  write_number(line, "--swa-full-tokens-ratio", options.window_ratio);
  if (options.state_bits > 0) line.flag("--mamba-ssm-dtype", options.state_bits == 32 ? "float32" : "bfloat16");
  write_number(line, "--mamba-full-memory-ratio", options.state_ratio);
  write_count(line, "--max-mamba-cache-size", options.state_slots.transform(for_all_ranks));
  if (options.text_only) line.flag("--language-only");
  write_speculation(line, serving);
  return line.text();
}

}  // namespace kvcalc::sglang
