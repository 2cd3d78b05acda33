// Every flag of llama-server that read_launch.cpp does not read. The judge holds both lists to the server's own.
#pragma once

#include <string_view>

namespace kvcalc::llamacpp {

// These change memory, and are named in the answer.
inline constexpr std::string_view kUnmodelledFlags =
    "-mmdev --mmproj-device MTMD_BACKEND_DEVICE --image-min-tokens LLAMA_ARG_IMAGE_MIN_TOKENS --image-max-tokens "
    "LLAMA_ARG_IMAGE_MAX_TOKENS --mtmd-batch-max-tokens LLAMA_ARG_MTMD_BATCH_MAX_TOKENS --rpc LLAMA_ARG_RPC "
    "--override-kv --lora --lora-scaled --embedding --embeddings LLAMA_ARG_EMBEDDINGS --rerank --reranking "
    "LLAMA_ARG_RERANKING --models-dir LLAMA_ARG_MODELS_DIR --models-preset LLAMA_ARG_MODELS_PRESET --spec-draft-type-k"
    " -ctkd --cache-type-k-draft LLAMA_ARG_SPEC_DRAFT_CACHE_TYPE_K --spec-draft-type-v -ctvd --cache-type-v-draft "
    "LLAMA_ARG_SPEC_DRAFT_CACHE_TYPE_V --spec-draft-override-tensor -otd --override-tensor-draft --spec-draft-cpu-moe "
    "-cmoed --cpu-moe-draft LLAMA_ARG_SPEC_DRAFT_CPU_MOE --spec-draft-n-cpu-moe --spec-draft-ncmoe -ncmoed "
    "--n-cpu-moe-draft LLAMA_ARG_SPEC_DRAFT_N_CPU_MOE --spec-draft-n-ubatch LLAMA_ARG_SPEC_DRAFT_N_UBATCH "
    "--spec-draft-device -devd --device-draft --embd-gemma-default --fim-qwen-1.5b-default --fim-qwen-3b-default "
    "--fim-qwen-7b-default --fim-qwen-7b-spec --fim-qwen-14b-spec --fim-qwen-30b-default --gpt-oss-20b-default "
    "--gpt-oss-120b-default --vision-gemma-4b-default --vision-gemma-12b-default --model-vocoder -mv --hf-repo-v -hfv "
    "-hfrv GGML_CUDA_ENABLE_UNIFIED_MEMORY";

inline constexpr std::string_view kHarmlessFlags =
    "-h --help --usage --version -cl --cache-list --completion-bash -t --threads -tb --threads-batch -C --cpu-mask -Cr"
    " --cpu-range --cpu-strict --prio --poll -Cb --cpu-mask-batch -Crb --cpu-range-batch --cpu-strict-batch "
    "--prio-batch --poll-batch -lcs --lookup-cache-static -lcd --lookup-cache-dynamic -n --predict --n-predict --keep "
    "-ctxcp --ctx-checkpoints --swa-checkpoints -cms --checkpoint-min-step -cram --cache-ram --cache-idle-slots "
    "--context-shift --perf -e --escape -r --reverse-prompt -sp --special --warmup --spm-infill --samplers -s --seed "
    "--sampler-seq --sampling-seq --ignore-eos --temp --temperature --top-k --top-p --min-p --top-nsigma --top-n-sigma"
    " --xtc-probability --xtc-threshold --typical --typical-p --repeat-last-n --repeat-penalty --presence-penalty "
    "--frequency-penalty --dry-multiplier --dry-base --dry-allowed-length --dry-penalty-last-n --dry-sequence-breaker "
    "--adaptive-target --adaptive-decay --dynatemp-range --dynatemp-exp --mirostat --mirostat-lr --mirostat-ent -l "
    "--logit-bias --grammar --grammar-file -j --json-schema -jf --json-schema-file -bs --backend-sampling --pooling "
    "--rope-scaling --rope-scale --rope-freq-base --rope-freq-scale --yarn-orig-ctx --yarn-ext-factor "
    "--yarn-attn-factor --yarn-beta-slow --yarn-beta-fast --repack -nr --no-host -dt --defrag-thold -cb "
    "--cont-batching -nocb --video-fps --video-timestamp-interval --video-ffmpeg-dir -lm --load-mode -lzm --lazy-mode "
    "--numa --list-devices -mg --main-gpu -fit --fit -fitt --fit-target -fitc --fit-ctx --check-tensors --op-offload "
    "--control-vector --control-vector-scaled --control-vector-layer-range -a --alias --tags -hft --hf-token "
    "--embd-normalize --host --port --reuse-port --path --cors-origins --cors-methods --cors-headers "
    "--cors-credentials --api-prefix --ui-config --webui-config --ui-config-file --webui-config-file --ui-mcp-proxy "
    "--webui-mcp-proxy --tools --tools-runtime --mcp-servers-config --mcp-servers-json -ag --agent -no-ag --ui --webui"
    " --connect --connect-code --api-key --api-key-file --ssl-key-file --ssl-cert-file --chat-template-kwargs -to "
    "--timeout --sse-ping-interval --threads-http --cache-prompt --cache-reuse --metrics --props --slots "
    "--slot-save-path --media-path --models-max --models-memory-margin --models-autoload --jinja --reasoning-format "
    "-rea --reasoning --reasoning-effort --reasoning-budget --reasoning-budget-message --reasoning-preserve "
    "--chat-template --chat-template-file --skip-chat-parsing --prefill-assistant -sps --slot-prompt-similarity "
    "--lora-init-without-apply --sleep-idle-seconds --log-disable --log-file --log-jsonl --log-prompts-dir "
    "--log-colors -v --verbose --log-verbose --offline -lv --verbosity --log-verbosity --log-prefix --log-timestamps "
    "--spec-draft-threads -td --threads-draft --spec-draft-threads-batch -tbd --threads-batch-draft "
    "--spec-draft-cpu-mask -Cd --cpu-mask-draft --spec-draft-cpu-range -Crd --cpu-range-draft --spec-draft-cpu-strict "
    "--cpu-strict-draft --spec-draft-prio --prio-draft --spec-draft-poll --poll-draft --spec-draft-cpu-mask-batch -Cbd"
    " --cpu-mask-batch-draft --spec-draft-cpu-strict-batch --cpu-strict-batch-draft --spec-draft-prio-batch "
    "--prio-batch-draft --spec-draft-poll-batch --poll-batch-draft --spec-draft-n-min --spec-synth-len "
    "--spec-synth-rates --spec-draft-p-split --draft-p-split --spec-draft-p-min --draft-p-min "
    "--spec-draft-backend-sampling --spec-draft-sampling --spec-draft-ngl -ngld --gpu-layers-draft "
    "--n-gpu-layers-draft --spec-ngram-mod-n-min --spec-ngram-mod-n-max --spec-ngram-mod-n-match "
    "--spec-ngram-simple-size-n --spec-ngram-simple-size-m --spec-ngram-simple-min-hits --spec-ngram-map-k-size-n "
    "--spec-ngram-map-k-size-m --spec-ngram-map-k-min-hits --spec-ngram-map-k4v-size-n --spec-ngram-map-k4v-size-m "
    "--spec-ngram-map-k4v-min-hits --draft-min --draft-n-min --spec-ngram-size-n --spec-ngram-size-m "
    "--spec-ngram-min-hits --spec-default "
    // Of earlier builds, and of llama-cli.
    "--mlock --mmap --direct-io -dio -ndio -cpent --checkpoint-every-n-tokens -cd --ctx-size-draft -hffv "
    "--spec-replace -p --prompt -f --file -i --interactive -if --interactive-first -sys --system-prompt -sysf "
    "--system-prompt-file -cnv -no-cnv --conversation -co --color -st --single-turn --prompt-cache --prompt-cache-all "
    "--prompt-cache-ro --verbose-prompt --display-prompt --multiline-input --simple-io";

}  // namespace kvcalc::llamacpp
