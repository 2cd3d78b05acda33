// TensorRT-LLM's pool: a fraction of the memory left after weights and a trial run (_torch/pyexecutor/_util.py).
#include "engine/trtllm/trtllm.hpp"

#include <algorithm>
#include <bit>

#include "engine/serving/layers.hpp"
#include "engine/serving/overhead.hpp"
#include "engine/serving/weights.hpp"
#include "engine/trtllm/versions.hpp"
#include "scenario/setting.hpp"

namespace kvcalc {
namespace trtllm {
namespace {

using enum Figure::Unit;

// Read from its source and manual.
constexpr std::string_view kWindowFamilies = "gpt_oss gemma3* gemma4*";  // whose windows the newer manager frees
constexpr Count kDefaultRequests = 2048;
constexpr double kDefaultFraction = 0.9;
constexpr Count kBlock = 32;
constexpr Count kSparseBlock = 64;
constexpr Count kLogitBytes = 4;
constexpr Loading kLoading{.rotary_bytes = 4};

// Fitted to logs.
constexpr Count kBuiltDecoderBytes = 48;          // for each request and word of the vocabulary
constexpr GibRange kOutsideTorch{2.4, 0.7, 4.5};  // the CUDA context, workspaces and graphs
constexpr GibRange kOutsideBuiltEngine{1.5, 0.7, 3.5};
constexpr Factors kSystem{0.3, 2};

Count batch_size(const Serving& serving) { return serving.options().max_requests.value_or(kDefaultRequests); }
Count batch_tokens(const Serving& serving) { return serving.options().batch_tokens.value_or(kDefaultBatchTokens); }

Count block_tokens(const Serving& serving) {
  return serving.options().block_size.value_or(serving.find_part(CachePart::Holds::kIndexer) ? kSparseBlock : kBlock);
}

bool frees_windows(const Serving& serving) {
  return serving.follows(since::kPoolsByLayerKind) && is_listed(kWindowFamilies, serving.footprint.model->family);
}

// A built engine's decoder keeps many buffers as wide as the vocabulary; the PyTorch backend keeps the logits.
Estimate runtime_of(const Serving& serving, const Stage& stage) {
  const bool is_built = !serving.follows(since::kPyTorchBackend);
  const Bytes logits(batch_size(serving) * (is_built ? kBuiltDecoderBytes : kLogitBytes));
  const Estimate peak = activations(serving, stage, {.tokens = batch_tokens(serving), .logits = logits}).total();
  const Estimate outside_torch = Estimate::of(is_built ? kOutsideBuiltEngine : kOutsideTorch);
  return peak + outside_torch + communication(serving) + Estimate::around(serving.device().system, kSystem);
}

struct Pools {
  Bytes request;  // what one of full length takes, with its part of the other pools
  Bytes fixed;    // taken before any request
};

// The newer manager divides its pools for requests of half the longest length, so at full length each brings the
// windows and state of two. The older one sets aside a state for every request of a full batch.
Pools pools_of(const Serving& serving, const LayerTotals& totals) {
  const Count block = block_tokens(serving);
  const Count tokens = round_up(serving.context, block);
  const Bytes attention = totals.full * tokens + totals.window * std::min(tokens, round_up(totals.span, block) * 2);
  if (serving.follows(since::kPoolsByLayerKind)) return {attention + totals.state * 2};
  return {attention, totals.state * batch_size(serving)};
}

void explain(const Serving& serving, const LayerTotals& totals, const Pools& pools, Plan& plan, Working& working) {
  if (pools.fixed > Bytes()) {
    working.add(cat("States for a batch of ", batch_size(serving), " take ", working.size(pools.fixed), " of it"));
  }
  working.add(cat("TensorRT-LLM prints ", *plan.kv_tokens, " tokens; at ", working.size(pools.request),
                  " each, the pool holds ", plural(checked::truncate(*plan.max_concurrency), "request")));
  if (totals.window > Bytes() || totals.state > Bytes()) {
    plan.notes.emplace_back(
        "How TensorRT-LLM divides its pool for window and state layers follows its manual: no log has checked it.");
  }
  note_kept_windows(serving, frees_windows(serving), plan);
  plan.figures = {{figure::kWeights, kBytes, plan.weights.real()},
                  {figure::kPool, kBytes, plan.pool.real()},
                  {figure::kBlockSize, kCount, block_tokens(serving).real()},
                  {figure::kTokens, kCount, plan.kv_tokens->real()}};
}

Plan plan_stage(const Serving& serving, const Stage& stage, Working* working) {
  const LayerTotals totals =
      total_layers(cached_layers(serving, stage, {.frees_windows = frees_windows(serving)}, working));
  const double fraction = serving.options().memory_share.value_or(kDefaultFraction);
  const Estimate weights = loaded_weights(serving, stage, kLoading);
  const Estimate runtime = runtime_of(serving, stage);
  const Estimate left = Estimate::exact(serving.device().memory) - weights - runtime;
  if (working != nullptr && !serving.scenario.kv_pool) {
    working->add(cat(percent(fraction), " of (", working->size(serving.device().memory), " − ",
                     working->size(weights.typical), " of weights − ", working->size(runtime.typical),
                     " of activations, graphs and buffers)"));
  }
  Plan plan;
  set_pool(serving, stage, weights, runtime, left.typical > Bytes() ? left.times(fraction) : left, plan, working);

  const Pools pools = pools_of(serving, totals);
  const Count block = block_tokens(serving);
  const Count length = round_up(serving.context, block);
  plan.request = std::max(pools.request, Bytes(1));
  const auto tokens_in = [&](Bytes pool) {
    const Count affordable =
        checked::truncate(std::max((pool - pools.fixed).real(), 0.0) / (plan.request.real() / length.real()));
    return std::min(affordable, serving.options().pool_tokens.value_or(affordable)) / block * block;
  };
  plan.kv_tokens = tokens_in(plan.pool);
  plan.max_concurrency = plan.kv_tokens->real() / length.real();
  plan.batching = {.page_tokens = block,
                   .step_tokens = batch_tokens(serving),
                   .reserves_output = true,
                   .ramps = {{plan.request.real() / length.real(), 0}},
                   .pool = plan.pool - pools.fixed};
  if (serving.draft().tokens > 0 && totals.state > Bytes())
    plan.guesses.emplace_back("The recurrent states that TensorRT-LLM keeps to check a draft are left out.");
  if (working != nullptr) explain(serving, totals, pools, plan, *working);
  count_requests(serving, *plan.kv_tokens / length, tokens_in(plan.pool_low.value_or(plan.pool)) / length,
                 batch_size(serving), plan, working);
  return plan;
}

}  // namespace

Result<Plan> plan(const Footprint& footprint, const Scenario& scenario, Count context, Working* working) {
  const Serving serving{footprint, scenario, context};
  const Layout& layout = footprint.layout;
  if (block_tokens(serving) == 1 || !std::has_single_bit(static_cast<std::uint64_t>(block_tokens(serving).value()))) {
    return refuse_setting("block-size", "TensorRT-LLM's block-size must be a power of two, from 2.");
  }
  if (serving.options().memory_share >= 1)
    return refuse_setting("memory-share", "TensorRT-LLM's memory-share must be below 1.");
  if (serving.draft().tokens > 0 && decoding_type(serving.draft().method).empty()) {
    return refuse_setting("draft-method", "There is no rule for ", serving.draft().method,
                          " in TensorRT-LLM. Use mtp, eagle3, draft_model or ngram.");
  }
  if (layout.dcp > 1) return refuse_setting("dcp", "There is no rule for context parallelism in TensorRT-LLM yet.");
  if (layout.dp > 1 && layout.tp > 1) {
    return refuse_setting("dp",
                          "TensorRT-LLM runs attention either tensor parallel or data parallel. Set tp or dp to 1.");
  }
  if (footprint.key_format->name == "fp8" && !scenario.device.id.empty() && !scenario.device.fp8)
    return refuse_setting("kv-dtype", "TensorRT-LLM has no fp8 cache on the ", scenario.device.name, ".");
  return plan_fullest_stage(serving, plan_stage, working);
}

Result<Resolved> resolve(const Model& model, const Scenario& scenario, Resolved stated) {
  return resolve_serving(model, scenario, std::move(stated), {since::kOldest});
}

std::vector<const Setting*> settings() {
  return settings_in(serving_settings(),
                     "load-dtype text-only graphs graph-batch overlap window-pool window-ratio state-dtype "
                     "state-ratio state-slots encoder-copies "
                     "lora-slots lora-rank cpu-offload hf-overrides");
}

}  // namespace trtllm

}  // namespace kvcalc
