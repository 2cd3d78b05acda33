// trtllm-serve's flags, as settings (commands/serve.py).
#include <algorithm>
#include <array>

#include "engine/serving/flags.hpp"
#include "engine/trtllm/trtllm.hpp"

namespace kvcalc::trtllm {
namespace {

using enum Flag::Takes;

bool read_truth(const Flag& flag, std::string_view value, Launch& launch) {
  launch.settings.set(flag.setting, lowercase(value) == "true" ? "on" : "off");
  return has_word("true false", lowercase(value));
}

bool read_list(const Flag& flag, std::string_view value, Launch& launch) {
  std::string sizes(value);
  std::erase_if(sizes, [](char letter) { return letter == '[' || letter == ']' || letter == ' '; });
  launch.settings.set(flag.setting, sizes);
  return true;
}

// Paths in its options, which --set takes.
constexpr auto kOptions = std::to_array<Flag>({
    {"kv_cache_config.free_gpu_memory_fraction", "memory-share", kValue, read_unless_auto},
    {"kv_cache_config.tokens_per_block", "block-size", kValue, read_unless_auto},
    {"kv_cache_config.max_tokens", "pool-tokens", kValue, read_unless_auto},
    {"kv_cache_config.dtype", "kv-dtype", kValue, read_cache_type},
    {"kv_cache_config.enable_block_reuse", "prefix-caching", kValue, read_truth},
    {"max_seq_len", "context", kValue, read_unless_auto},
    {"max_num_tokens", "batch-tokens", kValue, read_unless_auto},
    {"max_batch_size", "max-requests", kValue, read_unless_auto},
    {"enable_attention_dp", ".dp-attention", kValue, read_truth},
    {"enable_chunked_prefill", ".chunks", kValue, read_truth},
    {"pp_partition", "pp-layers", kValue, read_list},
    {"speculative_config.decoding_type", ".draft", kValue, read_unless_auto},
    {"speculative_config.speculative_model speculative_config.speculative_model_dir", "draft-model", kValue,
     read_unless_auto},
    {"speculative_config.max_draft_len speculative_config.num_nextn_predict_layers", "draft-tokens", kValue,
     read_unless_auto},
});

// --set PATH=VALUE
bool read_override(const Flag& /*flag*/, std::string_view value, Launch& launch) {
  const std::string_view path = take_until(value, '=');
  const auto option = std::ranges::find_if(kOptions, [&](const Flag& each) { return has_word(each.names, path); });
  if (option != kOptions.end()) return !value.empty() && option->read(*option, value, launch);
  launch.unmodelled.push_back(cat("--set ", in_quotes(path)));
  return true;
}

// With DP attention, each of its tensor-parallel devices is an attention rank.
Result<> finish(Launch& launch) {
  const std::string devices(launch.settings["tp"]);
  if (launch.settings[".dp-attention"] == "on" && !devices.empty()) launch.settings.set("dp", devices).set("tp", "1");
  if (count_in(launch, ".ep", 1) > 1) launch.settings.set("expert-parallel", "on");
  const std::string method = lowercase(launch.settings[".draft"]);
  read_draft_method(method == "drafttarget" ? "draft_model" : method == "eagle" ? "eagle3" : method, launch);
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
        "--config --extra-llm-api-options --extra-engine-args --override-engine-args --cp-size --context-parallel-size "
        "--max-beam-width --video-pruning-rate --media-io-kwargs --enable-locality-domains --enable-visual-gen "
        "--visual-gen-args",
    .harmless =
        "--tokenizer --custom-tokenizer --post-processor-hook --host --port --backend --generation-config "
        "--custom-module-dirs --log-level --moe-cluster-parallel-size --cluster-size --gpus-per-node "
        "--num-postprocess-workers --num-serve-frontends --num-input-processor-workers --num-media-load-workers "
        "--trust-remote-code --hf-revision --revision --reasoning-parser --tool-parser --metadata-server-config-file "
        "--server-role --otlp-traces-endpoint --telemetry --disagg-cluster-uri --enable-chunked-prefill "
        "--chat-template --allow-request-chat-template --middleware --grpc --grpc-protocol "
        "--openengine-enable-load-metrics --served-model-name --agent-percentage --agent-types --report-addr "
        "--enable-sleep-mode",
    .switches =
        "--enable-* --trust-remote-code --telemetry --no-telemetry --allow-request-chat-template --grpc "
        "--openengine-enable-load-metrics",
    .finish = finish,
    .image = "nvcr.io/nvidia/tensorrt-llm/release:{}",
    .port = 8000,
};

}  // namespace kvcalc::trtllm
