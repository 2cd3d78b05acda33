// From a scenario to vllm serve's flags, as the named release spells them.
#include "base/json.hpp"
#include "engine/serving/flags.hpp"
#include "engine/serving/weights.hpp"
#include "engine/vllm/vllm.hpp"

namespace kvcalc::vllm {
namespace {

constexpr Count kFloatBits = 32;

std::string_view types_on_load(const Serving& serving) {
  return serving.follows(since::kBitsandbytesPlugin) ? "fp8" : "fp8 nf4";
}

// Kimi's delta attention takes no float16, and earlier releases no bfloat16.
std::string_view state_type(const Serving& serving) {
  const Count bits = serving.options().state_bits;
  if (bits != kHalfBits) return bits == kFloatBits ? "float32" : "int8";
  return serving.footprint.model->family == "kimi_linear" ? "bfloat16" : "float16";
}

void write_layout(CommandLine& line, const Serving& serving) {
  const Layout& layout = serving.layout();
  write_size(line, "--tensor-parallel-size", layout.tp);
  write_size(line, "--pipeline-parallel-size", layout.pp);
  write_stages(line, layout, "VLLM_PP_LAYER_PARTITION");
  write_size(line, "--data-parallel-size", layout.dp);
  write_size(line, "--decode-context-parallel-size", layout.dcp);
  if (serving.spreads_whole_experts()) line.flag("--enable-expert-parallel");
}

void write_cache(CommandLine& line, const Serving& serving) {
  const EngineOptions& options = serving.options();
  const bool is_sparse = serving.find_part(CachePart::Holds::kLatent) && serving.find_part(CachePart::Holds::kIndexer);
  const bool is_float16 = serving.footprint.model->dtype == "fp16" && serving.follows(since::kFloat16Cache);
  write_types(line, serving,
              {.fp8_cache = is_sparse && own_options(serving).packs_latent ? "fp8_ds_mla" : "fp8",
               .half_cache = is_float16 ? "float16" : "bfloat16",
               .on_load = types_on_load(serving),
               .fp4_cache = is_sparse ? "nvfp4_ds_mla" : "nvfp4"});
  const Model& model = *serving.footprint.model;
  const bool declines_fp8 = serving.footprint.key_format->bits() == kHalfBits.real() && model.cache_scheme.empty();
  if (declines_fp8 && prefers_fp8_on_blackwell(model, serving.facts()) && is_server_blackwell(serving.device()))
    line.flag("--kv-cache-dtype", "bfloat16");
  write_count(line, "--block-size", options.block_size);
  if (const std::optional<bool> caches = serving.scenario.prefix_caching)
    line.flag(*caches ? "--enable-prefix-caching" : "--no-enable-prefix-caching");
  if (!options.window_pool) line.flag("--disable-hybrid-kv-cache-manager");
  if (options.state_bits == 0 || !serving.has_state()) return;
  line.flag("--mamba-ssm-cache-dtype", state_type(serving));
  if (options.state_bits < kHalfBits) line.flag("--mamba-backend", "flashinfer").flag("--use-replayssm");
}

void write_pool(CommandLine& line, const Serving& serving, const Flags& flags) {
  const OwnOptions& own = own_options(serving);
  write_number(line, "--gpu-memory-utilization", serving.options().memory_share);
  if (const std::optional<Bytes> pool = serving.scenario.kv_pool; pool && serving.follows(since::kPoolFlag))
    line.flag("--kv-cache-memory-bytes", digits(pool->count()));
  write_count(line, "--num-gpu-blocks-override", own.pool_blocks);
  if (own.extensible == false && serving.follows(since::kExtensibleCache)) line.flag("--no-enable-extensible-kv-cache");
  if (own.charges_graphs && !flags.is_extensible)
    line.variable("VLLM_MEMORY_PROFILER_ESTIMATE_CUDAGRAPHS", *own.charges_graphs ? "1" : "0");
  const std::optional<bool> hosts = serving.facts().has_ngram_tables ? own.hosts_tables : std::nullopt;
  if (hosts && serving.follows(since::kHostsAllTables)) {
    line.flag("--engram-config", cat(R"({"cpu_offload": )", *hosts ? "true" : "false", "}"));
  } else if (hosts) {
    line.variable("VLLM_PLE_CPU_OFFLOAD", *hosts ? "1" : "0");
  }
  if (serving.facts().offload > Bytes())
    write_number(line, "--cpu-offload-gb", serving.facts().offload.real() / kGiB.real());
}

void write_steps(CommandLine& line, const Serving& serving, const Flags& flags) {
  const EngineOptions& options = serving.options();
  if (options.batch_tokens || flags.batch_tokens != flags.default_batch_tokens)
    line.flag("--max-num-batched-tokens", digits(flags.batch_tokens));
  if (options.max_requests || flags.sequences != flags.default_sequences)
    line.flag("--max-num-seqs", digits(flags.sequences));
  if (!own_options(serving).chunks_prompts) line.flag("--no-enable-chunked-prefill");
  if (!options.overlap) line.flag("--no-async-scheduling");
  if (!options.graphs) {
    line.flag("--enforce-eager");
  } else if (serving.follows(since::kGraphSizeFlag)) {
    write_count(line, "--max-cudagraph-capture-size", options.graph_batch);
  }
}

void write_media(CommandLine& line, const Serving& serving) {
  const OwnOptions& own = own_options(serving);
  const bool is_text_only = serving.options().text_only;
  const bool by_limits = is_text_only && !serving.follows(since::kTextOnlyFlag);
  if (is_text_only && !by_limits) line.flag("--language-model-only");
  std::string limits;
  if (own.without_images || by_limits) append_item(limits, R"("image": 0)");
  if (own.without_video || by_limits) append_item(limits, R"("video": 0)");
  if (own.without_audio || by_limits) append_item(limits, R"("audio": 0)");
  if (!limits.empty()) line.flag("--limit-mm-per-prompt", cat("{", limits, "}"));
  if (!own.profiles_encoders) line.flag("--skip-mm-profiling");
  if (serving.options().copies_encoders) line.flag("--mm-encoder-tp-mode", "data");
}

void write_speculation(CommandLine& line, const Draft& draft) {
  if (draft.tokens == 0) return;
  const std::string model =
      draft.is_separate ? cat(R"("model": )", Json(draft_name(line, draft)).view().dump(), ", ") : "";
  line.flag("--speculative-config", cat(R"({"method": ")", draft.method, R"(", )", model,
                                        R"("num_speculative_tokens": )", digits(draft.tokens), "}"));
}

}  // namespace

Result<std::string> write_launch(const Footprint& footprint, const Scenario& scenario, Count context) {
  const Serving serving{footprint, scenario, context};
  const Flags flags = resolve_flags(serving);
  const Model& model = *footprint.model;
  CommandLine line = start_command(serving, "vllm serve", types_on_load(serving));
  line.model(model.name).flag("--max-model-len", digits(context));
  if (model.context.value > 0 && context > model.context.value) line.variable("VLLM_ALLOW_LONG_MAX_MODEL_LEN", "1");
  if (!serving.options().overrides.empty()) line.flag("--hf-overrides", serving.options().overrides);
  write_layout(line, serving);
  write_cache(line, serving);
  write_pool(line, serving, flags);
  write_steps(line, serving, flags);
  write_media(line, serving);
  write_speculation(line, serving.draft());
  if (serving.facts().lora_slots > 0) {
    line.flag("--enable-lora").flag("--max-loras", digits(serving.facts().lora_slots));
    line.flag("--max-lora-rank", digits(lora_rank(serving)));
  }
  return line.text();
}

}  // namespace kvcalc::vllm
