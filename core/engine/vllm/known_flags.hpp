// The flags of vllm serve that set nothing here.
#pragma once

#include <string_view>

namespace kvcalc::vllm {

inline constexpr std::string_view kUnmodelledFlags =
    "--config --offload-* --disable-sliding-window --kv-transfer-config --prefill-context-parallel-size -pcp "
    "--enable-eplb --eplb-config --enable-dbo --all2all-backend --mamba-block-size --speculative-model "
    "--kv-cache-dtype-skip-layers --kv-sharing-fast-prefill --cuda-graph-sizes -cc.* --compilation-config.* "
    "--hf-overrides.* --kv-cache-allocator VLLM_KV_CACHE_LAYOUT";

inline constexpr std::string_view kHarmlessFlags =
    "--host --port --uds --api-* --served-* --trust-* --allow* --ssl-* --root-path --middleware --download-dir "
    "--load-format --seed --hf-token --token* *revision *-parser *-parser-plugin *log* "
    "*chat-template* *generation-config *tool* --response-role --swap-space --rope-* "
    "--distributed-* --nnodes --node-rank --master-* --data-parallel-* --headless --disable-custom-all-reduce "
    "*-backend --mm-* --media-* --structured-outputs-config* --guided-* --scheduling-policy "
    "--long-prefill-* --lora-* --max-cpu-loras --enable-sleep-mode --enable-prompt-* --enable-request-* "
    "--enable-force-* --config-format --safetensors-* --model-loader-* --otlp-* --stream-interval "
    "--calculate-kv-scales --kv-events-config --kv-offloading-* --prefix-caching-* "
    "--device --task --uvicorn-* --disable-frontend-* --disable-fastapi-docs --disable-cascade-attn "
    "--enable-flashinfer-autotune --reasoning-config";

inline constexpr std::string_view kSwitches = "--trust-* --enable-* --disable-* --no-* --headless --skip-*";

}  // namespace kvcalc::vllm
