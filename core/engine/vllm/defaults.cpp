// What vLLM takes unasked (engine/arg_utils.py, config/cache.py). All of it is read from the source.
#include <algorithm>

#include "engine/vllm/budget.hpp"
#include "engine/vllm/paging.hpp"

namespace kvcalc::vllm {
namespace {

struct Batch {
  Count tokens;
  Count sequences;
};

constexpr Batch kSmallBatch{2048, 256};
constexpr Batch kLargeBatch{8192, 1024};
constexpr Batch kLargestBatch{16'384, 1024};
constexpr Bytes kLargeFrom{70LL << 30};
constexpr Bytes kLargestFrom{160LL << 30};
constexpr Count kVideoTokens = 2496;  // one of Gemma 4's, which a step must hold whole

constexpr double kFirstUtilization = 0.9;
constexpr double kUtilizationWithGraphs = 0.92;

// The models with a vision encoder that take no video.
constexpr std::string_view kImageOnlyTypes = "gemma3 gemma3n llama4 llava mistral3 pixtral";

// It takes memory that is shared with the CPU for a small card's.
Batch batch_of(const Serving& serving) {
  const Device& device = serving.device();
  if (device.memory < kLargeFrom || device.id.starts_with("a100") || device.system > Bytes()) return kSmallBatch;
  return device.memory >= kLargestFrom && serving.follows(since::kLargestBatch) ? kLargestBatch : kLargeBatch;
}

// The larger Gemma 4 models attend both ways within a video. The small ones, whose layers share caches, do not.
bool holds_video_whole(const Serving& serving) {
  const bool shares_caches =
      std::ranges::any_of(serving.architecture().kinds, [](const LayerKind& kind) { return kind.parts.empty(); });
  return serving.footprint.model->family.starts_with("gemma4") && !shares_caches && serving.runs_encoders() &&
         !own_options(serving).without_video && serving.follows(since::kVideoSizedSteps);
}

void set_batch_tokens(const Serving& serving, Flags& flags) {
  const Count whole = std::max(own_options(serving).chunks_prompts ? 0 : serving.context,
                               holds_video_whole(serving) ? kVideoTokens : 0);
  flags.default_batch_tokens = std::min(std::max(batch_of(serving).tokens, whole), flags.sequences * serving.context);
  // It refuses a step that has no room for every sequence and its draft.
  const Count least = flags.sequences * (serving.draft().is_separate ? serving.draft().tokens + 1 : 1);
  flags.batch_tokens = serving.options().batch_tokens.value_or(std::max(flags.default_batch_tokens, least));
}

// Where vLLM's own default may be refused, it is halved until it is not.
void lower_sequences(const Serving& serving, Flags& flags) {
  if (serving.options().max_requests || !needs_block_per_sequence(serving)) return;
  const Stage& stage = serving.footprint.stages.back();
  const Bytes block = page_layers(serving, stage, flags, nullptr).block_bytes;
  for (Flags tried = flags; tried.sequences > 0; tried.sequences = tried.sequences / 2) {
    set_batch_tokens(serving, tried);
    const Estimate pool = budget_of(serving, stage, tried).pool - Estimate::exact(stage.overhead);
    const Count blocks = serving.scenario.kv_pool.value_or(std::max(pool.low, pool.typical / 2)) / block;
    if (own_options(serving).pool_blocks.value_or(blocks) < tried.sequences) continue;
    flags = tried;
    return;
  }
}

// Read from the source: Gemma's newer encoders are transformers' own, and Muse Glimmer's divides only its attention.
double copied_encoder_share(const Model& model) {
  constexpr double kOutsideAttention = 0.75;
  if (is_listed("gemma3n* gemma4*", model.family)) return 1;
  return model.family.starts_with("muse_glimmer") ? kOutsideAttention : 0;
}

}  // namespace

bool needs_block_per_sequence(const Serving& serving) {
  return serving.has_state() && serving.options().graphs && serving.follows(since::kNeedsBlockPerSequence);
}

Flags resolve_flags(const Serving& serving) {
  const EngineOptions& options = serving.options();
  const OwnOptions& own = own_options(serving);
  const bool is_stated = serving.scenario.kv_pool || own.pool_blocks;
  const bool is_extensible = serving.follows(since::kExtensibleCache) && own.extensible.value_or(true) && !is_stated;
  const double profiled = serving.follows(since::kChargesGraphs) ? kUtilizationWithGraphs : kFirstUtilization;

  const Batch batch = batch_of(serving);
  const Count tokens = options.batch_tokens.value_or(batch.tokens);
  const Count unasked = std::min(batch.sequences, tokens);
  const Count wanted = std::min(ceil_div(serving.scenario.users, serving.layout().pools()), kLargeBatch.sequences);
  const Count with_drafts = std::max<Count>(tokens / (serving.draft().is_separate ? serving.draft().tokens + 1 : 1), 1);
  Flags flags{
      .utilization = options.memory_share.value_or(is_extensible ? 1 : profiled),
      .is_extensible = is_extensible,
      .charges_graphs = is_extensible || own.charges_graphs.value_or(serving.follows(since::kChargesGraphs)),
      .sequences = options.max_requests.value_or(std::min(std::max(unasked, wanted), with_drafts)),
      .default_sequences = unasked,
  };
  set_batch_tokens(serving, flags);
  lower_sequences(serving, flags);
  return flags;
}

bool prefers_fp8_on_blackwell(const Model& model, const ServingFacts& facts) {
  return is_listed("glm_moe_dsa glm5_next*", model.family) && facts.release >= since::kGlmFp8Cache.number();
}

Result<Resolved> resolve(const Model& model, const Scenario& scenario, Resolved stated) {
  const auto& own = scenario.options<OwnOptions>();
  const bool has_no_video = own.without_video || has_word(kImageOnlyTypes, model.model_type);
  const bool is_type_stated = stated.key_format != nullptr;
  const bool hosts_tables =
      model.family.starts_with("deepseek") || release_of(stated.version) >= since::kHostsAllTables.number();
  const ServingRules rules{.oldest = since::kV1Engine,
                           .without_vision = own.without_images && has_no_video,
                           .without_audio = own.without_audio,
                           .hosts_ngram_tables = own.hosts_tables.value_or(hosts_tables),
                           .copied_encoder_share = copied_encoder_share(model)};
  Resolved resolved = KVCALC_TRY(resolve_serving(model, scenario, std::move(stated), rules));

  // Compressed attention has rules for two families, whose cache is never at 16 bits.
  auto& facts = resolved.derived.get<ServingFacts>();
  facts.pages_compressed =
      (model.family == "deepseek_v4" || shares_cache(model)) && facts.release >= since::kTokensFromConcurrency.number();
  facts.compresses_to_fp4 = shares_cache(model) && facts.release >= since::kFp4SharedCache.number();
  if (!is_type_stated && prefers_fp8_on_blackwell(model, facts)) {
    if (is_server_blackwell(scenario.device)) resolved.key_format = find_cache_format("fp8");
    resolved.device_case = is_server_blackwell(scenario.device);
  }
  if (!facts.pages_compressed || is_type_stated) return resolved;
  resolved.key_format =
      find_cache_format(facts.compresses_to_fp4 && is_server_blackwell(scenario.device) ? "nvfp4" : "fp8");
  if (facts.compresses_to_fp4) resolved.device_case = is_server_blackwell(scenario.device);
  return resolved;
}

}  // namespace kvcalc::vllm
