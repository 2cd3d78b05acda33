// What SGLang refuses to start with, or has no rule here for.
#include "engine/sglang/defaults.hpp"
#include "engine/sglang/families.hpp"
#include "engine/sglang/options.hpp"
#include "engine/sglang/sglang.hpp"
#include "engine/sglang/versions.hpp"

namespace kvcalc::sglang {
namespace {

constexpr std::string_view kWithUnlikeLayers = "deepseek_v4* gemma4* mimo_v2*";  // which one pool cannot hold
constexpr std::string_view kWithoutLora = "deepseek_v4* gemma4* llama4*";
constexpr std::string_view kWithoutPipeline =
    "lfm2* gemma gemma2 gemma3* gemma4_unified* cohere cohere2 olmo2 olmoe phi phimoe granite falcon_h1 qwen3_next "
    "gpt2 gptj starcoder2 mllama* llama4* minicpm hy_v3 qwen2_vl*";

// Besides latent attention. The others' classes split their heads over all devices, whatever the flags say.
constexpr std::string_view kWithDpAttention =
    "deepseek_v4* qwen2_moe qwen3* qwen4_exp* glm4_moe* glm5_next* gpt_oss llama4* minimax_m* mimo_v2* step3* step5* "
    "bailing* nemotron_h* falcon_h1 exaone4 exaone_moe phimoe laguna inkling* lfm3* muse_spark* sarvam_moe";

Result<> check_since(const Serving& serving, bool is_used, Release since, std::string_view setting,
                     std::string_view what) {
  if (!is_used || serving.follows(since)) return {};
  return refuse_setting(setting, "SGLang has ", what, " from ", since.major, ".", since.minor, ".", since.patch,
                        ". Raise engine-version, or leave ", setting, " out.");
}

Result<> check_release(const Serving& serving) {
  if (!serving.follows(since::kReserveFormula) && !serving.options().memory_share && !serving.scenario.kv_pool) {
    return refuse_setting("memory-share", "There is no rule for the default memory share of SGLang before 0.5.3. ",
                          "Set memory-share to the mem_fraction_static in its log.");
  }
  const std::string_view method = serving.draft().method;
  KVCALC_TRY(check_since(serving, method == "dflash", since::kDflash, "draft-method", "DFlash"));
  KVCALC_TRY(check_since(serving, method == "dspark", since::kDspark, "draft-method", "DSpark"));
  KVCALC_TRY(check_since(serving, serving.layout().dcp > 1, since::kContextParallel, "dcp", "context parallelism"));
  return check_since(serving, serving.footprint.key_format->name == "mxfp8", since::kBlockScaledCaches, "kv-dtype",
                     "an mxfp8 cache");
}

Result<> check_cache(const Serving& serving) {
  const std::string_view type = serving.footprint.key_format->name;
  const Device& device = serving.device();
  const bool is_block_scaled = has_word("mxfp8 nvfp4", type);
  if (is_block_scaled && !device.id.empty() && (!device.fp4 || device.vendor != "nvidia"))
    return refuse_setting("kv-dtype", "SGLang has no ", type, " cache on the ", device.name, ". Use fp8.");
  if (is_block_scaled && (traits_of(serving).is_latent || frees_windows(serving))) {
    return refuse_setting("kv-dtype", "The rule for SGLang's ", type,
                          " cache is for full attention with keys and values. Use fp8.");
  }
  if (serving.options().state_bits > 0 && serving.options().state_bits < kHalfBits)
    return refuse_setting("state-dtype", "SGLang keeps recurrent state as fp32, bf16 or fp16.");
  if (serving.has_state() && own_options(serving).state_strategy.starts_with("extra") && !has_state_buffers(serving))
    return refuse_setting("state-strategy", "SGLang has no extra buffers for this model. Leave state-strategy out.");
  const bool is_unbuffered = own_options(serving).state_strategy == "no_buffer" || !has_state_buffers(serving);
  if (serving.has_state() && caches_prefixes(serving) && is_unbuffered && serving.options().block_size > 1) {
    return refuse_setting("block-size", "Without extra buffers, SGLang caches recurrent state only in blocks of 1. ",
                          "Leave block-size out, or turn prefix-caching off.");
  }
  if (!serving.options().window_pool && is_family(serving, kWithUnlikeLayers))
    return refuse_setting("window-pool", "SGLang needs a window pool for this model. Leave window-pool out.");
  return {};
}

Result<> check_weights(const Serving& serving) {
  const Device& device = serving.device();
  const bool is_as_stored = serving.weight_format().empty() || serving.weight_format() == "fp8";
  if (device.fp8 || device.vendor != "nvidia" || !is_as_stored ||
      serving.footprint.model->weights.format != "ModelOpt FP8")
    return {};
  return refuse_setting("device",
                        "SGLang runs ModelOpt's FP8 checkpoints only on cards with FP8 arithmetic, which the ",
                        device.name, " lacks. Choose another card or checkpoint.");
}

Result<> check_draft(const Serving& serving) {
  const Draft& draft = serving.draft();
  if (draft.tokens == 0) return {};
  if (serving.layout().pp > 1)
    return refuse_setting("pp", "SGLang does not speculate in a pipeline. Set pp to 1, or draft-tokens to 0.");
  if (serving.layout().dp > 1 && !has_word("mtp eagle eagle3", draft.method)) {
    return refuse_setting("dp", "With DP attention, SGLang's rule covers mtp, eagle and eagle3 drafts, not ",
                          draft.method, ". Set dp to 1, or draft-tokens to 0.");
  }
  if (traits_of(serving).is_compressed && !has_word("mtp dspark", draft.method))
    return refuse_setting("draft-method", "SGLang drafts for this model by mtp or dspark alone.");
  return {};
}

Result<> check_lora(const Serving& serving) {
  if (serving.facts().lora_slots == 0) return {};
  if (serving.layout().dp > 1)
    return refuse_setting("dp", "SGLang's LoRA kernels do not run with DP attention. Use replicas in place of dp.");
  const bool lacks_kernels = serving.architecture().experts > 0 && is_server_blackwell(serving.device());
  if (!lacks_kernels && !is_family(serving, kWithoutLora)) return {};
  return refuse_setting("lora-slots", "SGLang's default kernels take no adapters for this model",
                        lacks_kernels ? " on Blackwell" : "", ". Set lora-slots to 0, or use vLLM.");
}

Result<> check_layout(const Serving& serving) {
  if (serving.layout().dp > 1 && !traits_of(serving).is_latent && !is_family(serving, kWithDpAttention)) {
    return refuse_setting("dp", "SGLang has no DP attention for this model. Use replicas in place of dp.");
  }

  if (serving.layout().pp > 1 && is_family(serving, kWithoutPipeline))
    return refuse_setting("pp", "SGLang does not divide this model into stages. Use tp in place of pp.");
  const Count ranks = serving.layout().tp * serving.layout().dp;
  const Count experts = serving.architecture().experts;
  if (!serving.spreads_whole_experts() || experts % ranks == 0) return {};
  return refuse_setting("tp", "SGLang cannot share out ", experts, " whole experts evenly among ", ranks,
                        " devices. Choose a number of devices that divides them.");
}

}  // namespace

Result<> check_launch(const Serving& serving) {
  for (const auto check : {check_release, check_cache, check_weights, check_draft, check_lora, check_layout})
    KVCALC_TRY(check(serving));
  return {};
}

}  // namespace kvcalc::sglang
