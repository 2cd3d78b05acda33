// What vLLM's own checks of its configuration refuse.
#include <algorithm>

#include "engine/serving/weights.hpp"
#include "engine/vllm/vllm.hpp"

namespace kvcalc::vllm {
namespace {

using Holds = CachePart::Holds;

constexpr std::string_view kLoraRanks = "1 8 16 32 64 128 256 320 512";
constexpr std::string_view kFamiliesWithoutLora = "bloom falcon gemma3n* gpt2 kimi_linear mimo_v2* minimax_m3* step3p5";
constexpr Count kSparseBlockMultiple = 64;
constexpr Count kBlockMultiple = 16;  // of every attention kernel on a GPU

Result<> needs(const Serving& serving, Release first, std::string_view setting, std::string_view what) {
  if (serving.follows(first)) return {};
  return refuse_setting(setting, "vLLM has ", what, " from ", digits(first.major), ".", digits(first.minor),
                        ". Change ", setting, ", or name a later engine-version.");
}

Result<> check_cache_type(const Serving& serving) {
  const CacheFormat& format = *serving.footprint.key_format;
  const Device& device = serving.device();
  if (format.name == "fp8" && serving.find_part(Holds::kLatent) && device.vendor == "nvidia" && !device.fp8)
    return refuse_setting("kv-dtype", "vLLM cannot keep a latent at fp8 on the ", device.name,
                          ". Set kv-dtype to bf16.");
  const bool is_by_head = format.keys.element_bits > 0;
  if (!is_by_head && format.name != "nvfp4") return {};
  const std::string cache = cat("its ", format.name, " cache");
  if (serving.find_part(Holds::kLatent)) {
    if (!is_by_head && serving.find_part(Holds::kIndexer)) return needs(serving, since::kFp4Latent, "kv-dtype", cache);
    return refuse_setting("kv-dtype", "vLLM cannot keep a latent in ", cache, ". Use fp8.");
  }
  const bool has_windows = std::ranges::any_of(serving.architecture().kinds, [](const LayerKind& kind) {
    return std::ranges::any_of(kind.parts, [](const CachePart& part) { return part.span.value > 0; });
  });
  if (format.name.starts_with("turboquant") && has_windows) {
    return refuse_setting("kv-dtype", "There is no rule for how vLLM pages window layers in ", cache, ". Use fp8.");
  }
  return needs(serving, format.name.starts_with("int4") ? since::kInt4Cache : since::kPackedCacheTypes, "kv-dtype",
               cache);
}

Result<> check_state_type(const Serving& serving) {
  const Count bits = serving.options().state_bits;
  if (bits == 0 || bits >= kHalfBits || !serving.has_state()) return {};
  if (!has_mamba2(serving))
    return refuse_setting("state-dtype", "vLLM keeps only Mamba-2's state at 8 bits. Leave state-dtype out.");
  return needs(serving, since::kQuantisedState, "state-dtype", "8-bit states");
}

Result<> check_manager(const Serving& serving) {
  const bool has_attention = serving.find_part(Holds::kKeysAndValues) || serving.find_part(Holds::kLatent);
  if (serving.options().window_pool || !serving.has_state() || !has_attention) return {};
  return refuse_setting("window-pool",
                        "vLLM needs its hybrid cache manager for a model with state. Leave window-pool on.");
}

Result<> check_stages(const Serving& serving) {
  if (serving.layout().pp > 1 && serving.footprint.model->family.starts_with("gemma3n"))
    return refuse_setting("pp", "vLLM cannot split this model into stages. Leave pp out.");
  // Each later stage would keep a copy of the cache that it reads.
  if (serving.layout().pp == 1 || !shares_cache(*serving.footprint.model)) return {};
  return refuse_setting("pp", "There is no rule for how vLLM shares this model's cache between stages. Leave pp out.");
}

Result<> check_batch(const Serving& serving) {
  const EngineOptions& options = serving.options();
  if (options.block_size && *options.block_size % kBlockMultiple != 0 && serving.device().vendor != "amd")
    return refuse_setting("block-size", "vLLM's block-size must be a multiple of ", kBlockMultiple, ".");
  const bool is_sparse =
      serving.find_part(Holds::kLatent) && serving.find_part(Holds::kIndexer) && !serving.facts().pages_compressed;
  if (is_sparse && options.block_size.value_or(0) % kSparseBlockMultiple != 0 && serving.device().vendor != "amd")
    return refuse_setting("block-size", "For sparse attention, vLLM's block-size must be a multiple of ",
                          kSparseBlockMultiple, ".");
  if (!options.batch_tokens) return {};
  if (options.max_requests.value_or(0) > *options.batch_tokens) {
    return refuse_setting("batch-tokens", "vLLM needs a token in each step for every running request. ",
                          "Raise batch-tokens to ", *options.max_requests, ", or lower max-requests.");
  }
  if (own_options(serving).chunks_prompts || *options.batch_tokens >= serving.context) return {};
  return refuse_setting("batch-tokens", "Without chunked prefill, a step must hold the whole context. ",
                        "Raise batch-tokens to ", serving.context, ", or turn chunked-prefill on.");
}

Result<> check_additions(const Serving& serving) {
  if (serving.facts().lora_slots > 0 && is_listed(kFamiliesWithoutLora, serving.footprint.model->family))
    return refuse_setting("lora-slots", "vLLM takes no LoRA adapters for this model. Leave lora-slots out.");
  if (serving.facts().lora_slots > 0 && !has_word(kLoraRanks, digits(lora_rank(serving))))
    return refuse_setting("lora-rank", "vLLM's lora-rank must be one of ", kLoraRanks, ".");
  const std::string_view method = serving.draft().method;
  if (method == "dflash") return needs(serving, since::kDflash, "draft-method", method);
  return method == "dspark" ? needs(serving, since::kDspark, "draft-method", method) : Result<>();
}

Result<> check_dropped(const Serving& serving) {
  for (const auto& [release, types] : since::kDropped) {
    if (!serving.follows(release) || !has_word(types, serving.footprint.model->model_type)) continue;
    return refuse_setting("engine-version", "vLLM dropped this model in ", digits(release.major), ".",
                          digits(release.minor), ". Name an earlier engine-version, or another engine.");
  }
  return {};
}

Result<> check_sparse_kernels(const Serving& serving) {
  const Device& device = serving.device();
  const bool is_sparse =
      serving.find_part(Holds::kIndexer) && (serving.find_part(Holds::kLatent) || serving.facts().pages_compressed);
  if (!is_sparse || device.vendor != "nvidia" || device.fp8) return {};
  return refuse_setting("device", "vLLM has no kernel for this model's sparse attention on the ", device.name,
                        ". Choose a newer device, such as the H200.");
}

// Gaudi is run by a plug-in with rules of its own.
Result<> check_device(const Serving& serving) {
  if (!serving.device().id.starts_with("gaudi") || serving.scenario.kv_pool) return {};
  return refuse_setting("engine", "There is no rule for vLLM on the ", serving.device().name,
                        ". Give kv-pool from its log, or set engine to none for plain arithmetic.");
}

}  // namespace

bool has_mamba2(const Serving& serving) {
  const CachePart* convolution = serving.find_part(Holds::kConvolution);
  return convolution != nullptr && convolution->groups > 0;
}

Result<> check(const Serving& serving) {
  for (const auto each : {check_device, check_dropped, check_sparse_kernels, check_cache_type, check_state_type,
                          check_manager, check_stages, check_batch, check_additions})
    KVCALC_TRY(each(serving));
  return {};
}

}  // namespace kvcalc::vllm
