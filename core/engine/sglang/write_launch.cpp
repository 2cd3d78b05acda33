// The command that starts SGLang, in the flags of the release that it names.
#include <algorithm>
#include <cctype>

#include "engine/serving/flags.hpp"
#include "engine/serving/weights.hpp"
#include "engine/sglang/defaults.hpp"
#include "engine/sglang/families.hpp"
#include "engine/sglang/options.hpp"
#include "engine/sglang/sglang.hpp"
#include "engine/sglang/versions.hpp"

namespace kvcalc::sglang {
namespace {

constexpr std::string_view kOnLoad = "fp8 nf4";

void write_layout(CommandLine& line, const Serving& serving) {
  const Layout& layout = serving.layout();
  write_size(line, "--tp-size", layout.tp * layout.dp);
  write_size(line, "--pp-size", layout.pp);
  write_stages(line, layout, "SGLANG_PP_LAYER_PARTITION");
  const bool has_own_flag = serving.follows(since::kAttentionDpSize);
  write_size(line, has_own_flag ? "--attn-dp-size" : "--dp-size", layout.dp);
  if (layout.dp > 1 && !has_own_flag) line.flag("--enable-dp-attention");
  write_size(line, "--dcp-size", layout.dcp);
  if (serving.spreads_whole_experts()) write_size(line, "--ep-size", layout.tp * layout.dp);
}

void write_model(CommandLine& line, const Serving& serving) {
  const EngineOptions& options = serving.options();
  const Traits& traits = traits_of(serving);
  const Model& model = *serving.footprint.model;
  line.flag("--model-path").model(model.name).flag("--context-length", digits(serving.context));
  const auto is_outrun = [&](const Model& each) {
    return each.context.value > 0 && serving.context > each.context.value;
  };
  if (is_outrun(model) || (model.draft && is_outrun(*model.draft)))
    line.variable("SGLANG_ALLOW_OVERWRITE_LONGER_CONTEXT_LEN", "1");
  if (!options.overrides.empty()) line.flag("--json-model-override-args", options.overrides);
  write_types(line, serving,
              {"fp8_e4m3", "bf16", kOnLoad, serving.follows(since::kBlockScaledCaches) ? "nvfp4" : "fp4_e2m1"});
  // On some devices, SGLang would choose an fp8 cache for sparse attention by itself.
  if (traits.is_sparse_latent && serving.footprint.key_format->bits() == kHalfBits.real() && model.cache_scheme.empty())
    line.flag("--kv-cache-dtype", "bf16");
  if (traits.drops_encoders) {
    line.flag("--language-model-only");
  } else if (options.text_only && serving.follows(since::kOne)) {
    line.flag("--disable-multimodal");
  } else if (own_options(serving).enables_media && traits.takes_media) {
    line.flag("--enable-multimodal");
  }
  if (options.copies_encoders && serving.runs_encoders()) line.flag("--mm-enable-dp-encoder");
  if (serving.facts().offload > Bytes()) line.flag("--cpu-offload-gb", digits(serving.facts().offload / kGiB));
  if (serving.facts().lora_slots == 0) return;
  line.flag("--enable-lora").flag("--max-lora-rank", digits(lora_rank(serving)));
  // Gemma's scaled embedding cannot take an adapter, which "all" would give it.
  if (is_family(serving, "gemma3*")) {
    line.flag("--lora-target-modules", "qkv_proj").model("o_proj").model("gate_up_proj").model("down_proj");
  } else {
    line.flag("--lora-target-modules", "all");
  }
  line.flag(serving.follows(since::kOne) ? "--max-device-loras" : "--max-loras-per-batch",
            digits(serving.facts().lora_slots));
}

void write_pools(CommandLine& line, const Serving& serving) {
  const EngineOptions& options = serving.options();
  const OwnOptions& own = own_options(serving);
  const auto for_all_ranks = [&](Count each) { return each * serving.layout().dp; };
  write_number(line, "--mem-fraction-static", options.memory_share);
  if (!own.cuts_for_aiter) line.variable("SGLANG_AITER_HONOR_EXPLICIT_MEM_FRACTION", "1");
  write_count(line, "--max-total-tokens", options.pool_tokens);
  write_count(line, "--max-running-requests", options.max_requests.transform(for_all_ranks));
  write_count(line, "--page-size", options.block_size);
  if (!caches_prefixes(serving)) line.flag("--disable-radix-cache");
  if (!options.window_pool) line.flag("--disable-hybrid-swa-memory");
  write_number(line, "--swa-full-tokens-ratio", options.window_ratio);
  if (!serving.has_state()) return;
  if (options.state_bits > 0) line.flag("--mamba-ssm-dtype", options.state_bits > kHalfBits ? "float32" : "bfloat16");
  write_number(line, "--mamba-full-memory-ratio", options.state_ratio);
  write_count(line, "--max-mamba-cache-size", options.state_slots.transform(for_all_ranks));
  if (own.state_strategy.empty()) return;
  line.flag(serving.follows(since::kStateBuffers) ? "--mamba-radix-cache-strategy" : "--mamba-scheduler-strategy",
            own.state_strategy);
}

void write_steps(CommandLine& line, const Serving& serving) {
  const EngineOptions& options = serving.options();
  const OwnOptions& own = own_options(serving);
  if (!own.attention_backend.empty()) line.flag("--attention-backend", own.attention_backend);
  write_count(line, "--chunked-prefill-size", options.batch_tokens);
  if (own.mixes_steps) line.flag("--enable-mixed-chunk");
  if (!options.overlap || (serving.has_state() && own.state_strategy == "no_buffer"))
    line.flag("--disable-overlap-schedule");
  const bool by_phase = serving.follows(since::kGraphFlagsByPhase);
  if (!options.graphs) line.flag(by_phase ? "--disable-decode-cuda-graph" : "--disable-cuda-graph");
  if (!own.prefill_graphs.value_or(options.graphs) && serving.follows(since::kPrefillGraphs))
    line.flag(by_phase ? "--disable-prefill-cuda-graph" : "--disable-piecewise-cuda-graph");
  write_count(line, by_phase ? "--cuda-graph-max-bs-decode" : "--cuda-graph-max-bs", options.graph_batch);
}

std::string algorithm_of(const Draft& draft) {
  if (!draft.runs_a_model()) return "NGRAM";
  std::string name(draft.method == "mtp" ? "nextn" : draft.method == "draft_model" ? "standalone" : draft.method);
  std::ranges::transform(name, name.begin(), [](unsigned char letter) { return std::toupper(letter); });
  return name;
}

// Its count of draft tokens includes the one that is certain.
void write_speculation(CommandLine& line, const Serving& serving) {
  const Draft& draft = serving.draft();
  if (draft.tokens == 0) return;
  const Count branches = own_options(serving).draft_branches;
  line.flag("--speculative-algorithm",
            traits_of(serving).is_compressed && draft.method == "mtp" ? "EAGLE" : algorithm_of(draft));
  if (draft.is_separate) line.flag("--speculative-draft-model-path").model(draft_name(line, draft));
  if (!draft.runs_a_model()) {
    line.flag("--speculative-ngram-max-bfs-breadth", digits(branches));
  } else if (!has_word("dflash dspark", draft.method)) {
    line.flag("--speculative-num-steps", digits(ceil_div(draft.tokens, branches)));
    line.flag("--speculative-eagle-topk", digits(branches));
  }
  line.flag("--speculative-num-draft-tokens", digits(draft.tokens + 1));
}

}  // namespace

Result<std::string> write_launch(const Footprint& footprint, const Scenario& scenario, Count context) {
  const Serving serving{footprint, scenario, context};
  CommandLine line = start_command(serving, "python3 -m sglang.launch_server", kOnLoad);
  for (const auto write : {write_model, write_layout, write_pools, write_steps, write_speculation})
    write(line, serving);
  return line.text();
}

}  // namespace kvcalc::sglang
