// SGLang's pool: fraction × the memory free before loading − weights (srt/mem_cache/kv_cache_configurator.py).
#include "engine/sglang/sglang.hpp"

#include <algorithm>
#include <cmath>

#include "engine/deployment.hpp"
#include "engine/serving/overhead.hpp"
#include "engine/serving/weights.hpp"
#include "engine/sglang/defaults.hpp"
#include "engine/sglang/families.hpp"
#include "engine/sglang/options.hpp"
#include "engine/sglang/pools.hpp"
#include "engine/sglang/versions.hpp"

namespace kvcalc::sglang {
namespace {

using enum Figure::Unit;

// Read from the source.
constexpr Bytes kHalf{2};
constexpr Count kRotaryBytes = 4;
constexpr Bytes kEmbeddingCache{100LL << 20};  // of images and sound
constexpr Bytes kMediaTransport = kGiB;        // in its place, for Qwen3-VL on Hopper
constexpr Bytes kLargeCard{60LL << 30};

// Fitted to logs.
constexpr GibRange kContext{0.55, 0.25, 0.85};
constexpr double kCollectivesBeforeLoading = 0.8;  // of vLLM's
constexpr GibRange kAmdCollectives{9.5, 3.5, 13};
constexpr GibRange kEarlyAmdCollectives{4, 1, 10};
constexpr Factors kSystem{0.4, 1.3};
constexpr GibRange kLoadingWaste{0.05, 0, 0.4};
constexpr double kWasteOfWeights = 0.02;  // at most: kernels repack them, and the allocator rounds

constexpr double kRatioPlaces = 1000;

Estimate collectives(const Serving& serving) {
  const Estimate usual = communication(serving);
  if (usual.high == Bytes() || serving.device().vendor != "amd" || !is_switched(serving.device()))
    return usual.times(kCollectivesBeforeLoading);
  return Estimate::of(serving.follows(since::kLargeAmdBuffers) ? kAmdCollectives : kEarlyAmdCollectives);
}

// The CUDA context and the collectives' buffers are in place before SGLang first looks.
Estimate free_before_loading(const Serving& serving) {
  const Device& device = serving.device();
  return Estimate::exact(device.memory) - Estimate::of(kContext) - collectives(serving) -
         Estimate::around(device.system, kSystem);
}

Bytes media_reserve(const Serving& serving) {
  if (!traits_of(serving).takes_media || !serving.follows(since::kMediaReserve)) return {};
  const bool uses_ipc = serving.follows(since::kMediaOverIpc) && is_family(serving, "qwen3_vl*") &&
                        is_hopper(serving.device()) && serving.device().memory >= kLargeCard;
  return uses_ipc ? kMediaTransport : kEmbeddingCache;
}

// Gemma's embeddings, and so its tied head, are whole on every device.
Bytes copied_embeddings(const Serving& serving, const Stage& stage) {
  const Count tp = serving.layout().tp;
  if (tp == 1 || !is_family(serving, "gemma3* gemma4*")) return {};
  const ServedWeights& served = serving.footprint.served;
  const Bytes tables = serving.is_first(stage)  ? served.first_stage.split - served.towers
                       : serving.is_last(stage) ? served.tied_head
                                                : Bytes();
  return tables - tables / tp;
}

// DP attention still splits the MLPs and the head over all devices. LFM2's expert models load a tied head twice,
// and Falcon-H1 keeps its head at float32.
Estimate held_weights(const Serving& serving, const Stage& stage) {
  const Layout& layout = serving.layout();
  const Architecture& shape = serving.architecture();
  const Bytes head = serving.is_last(stage) ? kHalf * shape.vocabulary * shape.hidden_size / layout.tp : Bytes();
  const bool is_tied = serving.footprint.model->weights.tied_head;
  const ServedWeights& served = serving.footprint.served;
  const Bytes layers = served.total - served.first_stage.total() - served.last_stage.total();
  const Bytes split = scaled(serving.scenario.weights ? Bytes() : layers / layout.tp,
                             traits_of(serving).mlp_share * serving.share_of_layers(stage)) +
                      (is_tied ? Bytes() : head);
  const bool copies_head = is_family(serving, is_tied ? "lfm2_moe" : "falcon_h1") && !serving.scenario.weights;
  const Bytes saved = serving.footprint.weights_known ? split - split / layout.dp : Bytes();
  const Loading loading{.rotary_bytes = is_family(serving, "nemotron_h*") ? 0 : kRotaryBytes,
                        .holds_draft_tables = true};
  return loaded_weights(serving, stage, loading) +
         Estimate::exact((copies_head ? head : Bytes()) + copied_embeddings(serving, stage) - saved);
}

Estimate without_draft(const Serving& serving) {
  Footprint bare = serving.footprint;
  bare.resolved.derived.get<ServingFacts>().draft = {};
  return held_weights({bare, serving.scenario, serving.context, serving.stage_index}, bare.stages[serving.stage_index]);
}

void size_pool(const Serving& serving, const Stage& stage, Plan& plan, Working* working) {
  const double fraction = static_fraction(serving);
  const Estimate free = free_before_loading(serving);
  const Estimate weights = held_weights(serving, stage);
  const bool loads_draft_later = !serving.follows(since::kDraftInBudget) && serving.draft().runs_a_model();
  const Estimate charged = loads_draft_later ? without_draft(serving) : weights;
  Estimate waste = Estimate::of(kLoadingWaste);
  if (!serving.scenario.weights) waste.high += scaled(charged.typical, kWasteOfWeights);
  const Estimate pool = free.times(fraction) - charged - waste - Estimate::exact(media_reserve(serving));
  if (working != nullptr && !serving.scenario.kv_pool) {
    working->add(cat(percent(fraction), " of the ", working->size(free.typical), " free before loading − ",
                     working->size(charged.typical), " of weights; the rest is for activations",
                     charged.typical < weights.typical ? ", graphs and the draft" : " and graphs"));
  }
  const Bytes outside = serving.device().memory - weights.typical - pool.typical - waste.typical;
  set_pool(serving, stage, weights, Estimate::exact(std::max(outside, Bytes())), pool, plan, working);
  if (working == nullptr) return;
  plan.figures = {{figure::kShare, kRatio, fraction},
                  {figure::kFreeBefore, kBytes, free.typical.real()},
                  {figure::kWeights, kBytes, charged.typical.real()},
                  {figure::kPool, kBytes, plan.pool.real()}};
}

std::string room_for(double requests) { return plural(checked::truncate(std::max(requests, 0.0)), "request"); }

void explain(const Serving& serving, const Costs& costs, const Pools& pools, Plan& plan, Working& working) {
  if (costs.state > Bytes()) {
    working.add(cat(pools.state_slots, " state slots, ", costs.slots_each, " for each request, hold ",
                    room_for(pools.by_state)));
  }
  working.add(
      cat("SGLang prints ", pools.tokens, " tokens, which hold ", room_for(pools.by_tokens), " of ", serving.context));
  if (costs.window > 0)
    working.add(cat("The window layers' own ", pools.window_tokens, " tokens hold ", room_for(pools.by_window)));
  const auto add = [&](bool applies, std::string_view label, Count count) {
    if (applies) plan.figures.push_back({label, kCount, count.real()});
  };
  add(true, figure::kTokens, pools.tokens);
  add(costs.window > 0, figure::kWindowTokens, pools.window_tokens);
  add(costs.state > Bytes(), figure::kStateSlots, pools.state_slots);
  add(true, figure::kRunning, std::min<Count>(pools.most_running, checked::truncate(pools.by_state)));
}

void add_notes(const Serving& serving, const Costs& costs, const Pools& pools, Plan& plan) {
  if (pools.by_state + 1 < pools.by_tokens) {
    plan.notes.push_back(cat("SGLang will print ", pools.tokens, " tokens, but its state slots run out first, at ",
                             room_for(pools.by_state), ". Raise state-ratio, or turn prefix-caching off."));
  }
  if (costs.window > 0 && pools.by_window > pools.by_tokens * 2)
    plan.notes.emplace_back("Most of the window layers' pool is idle at this length. Lower window-ratio to fit more.");
  note_kept_windows(serving, costs.window > 0, plan);
  if (is_cut_for_aiter(serving) && !serving.scenario.kv_pool)
    plan.notes.emplace_back("SGLang takes 15% off the memory share for AMD's aiter kernels, past 8,192 tokens.");
  if (serving.options().text_only && serving.runs_encoders())
    plan.notes.emplace_back("SGLang loads this model's encoders even for text alone.");
  if (serving.options().block_size.value_or(costs.page) != costs.page) {
    plan.notes.push_back(
        cat("SGLang replaces block-size with ", costs.page, ", for its ", attention_backend(serving), " kernels."));
  }
}

// The pools cannot lend to one another, so mixed lengths draw on the full layers' alone.
Batching batching_of(const Serving& serving, const Costs& costs, const Pools& pools) {
  const double token = std::max(costs.full > 0 ? costs.full : costs.window, 1.0);
  return {.page_tokens = costs.page,
          .step_tokens = prefill_chunk(serving),
          .prompts_apart = !own_options(serving).mixes_steps,
          .ramps = {{token / serving.layout().dcp.real(), 0}},
          .pool = scaled(Bytes(pools.tokens), token)};
}

Plan plan_stage(const Serving& serving, const Stage& stage, Working* working) {
  const Costs costs = costs_of(serving, stage, working);
  Plan plan;
  size_pool(serving, stage, plan, working);
  const Pools pools = divide(serving, costs, plan.pool);
  plan.kv_tokens = pools.tokens;
  plan.max_concurrency = pools.requests();
  plan.request =
      request_share(serving, costs, plan.pool, traits_of(serving).has_state_alone ? pools.by_state : pools.requests());
  plan.batching = batching_of(serving, costs, pools);
  if (working != nullptr) {
    explain(serving, costs, pools, plan, *working);
    add_notes(serving, costs, pools, plan);
  }
  const double at_lowest = divide(serving, costs, plan.pool_low.value_or(plan.pool)).requests();
  count_requests(serving, checked::truncate(pools.requests()), checked::truncate(at_lowest), pools.most_running, plan,
                 working);
  plan.batching.most_running = std::min<Count>(pools.most_running, checked::truncate(std::max(pools.by_state, 1.0)));
  return plan;
}

// Pools that are divided for the requests wanted, in place of the usual ratios.
void propose_division(const Serving& serving, std::vector<Proposal>& proposals) {
  const Costs costs = costs_of(serving, serving.footprint.stages.front(), nullptr);
  const Count wanted = ceil_div(serving.scenario.users, serving.layout().pools());
  Proposal proposal{cat("Divide the pool for ", plural(wanted, "request"), " of this length"), {}};
  if (costs.state > Bytes()) proposal.changes.set("state-slots", digits(wanted * costs.slots_each));
  if (traits_of(serving).has_state_alone) proposal.changes.set("pool-tokens", digits(wanted * serving.context));
  if (costs.window > 0 && costs.full > 0) {
    const Count needed = window_tokens_for(serving, costs, wanted) + costs.page;
    const double ratio = std::ceil(needed.real() / (serving.context * wanted).real() * kRatioPlaces) / kRatioPlaces;
    proposal.changes.set("window-ratio", decimal(std::min(ratio, 1.0), 3));
  }
  if (proposal.changes.entries().empty()) return;
  proposals.push_back(proposal);
  proposal.label += ", and run that many at once";
  proposal.changes.set("max-requests", digits(wanted));
  proposals.push_back(std::move(proposal));
}

}  // namespace

Result<Plan> plan(const Footprint& footprint, const Scenario& scenario, Count context, Working* working) {
  const Serving serving{footprint, scenario, context};
  KVCALC_TRY(check_launch(serving));
  return plan_fullest_stage(serving, plan_stage, working);
}

std::vector<Proposal> propose(const Deployment& deployment, Count context) {
  std::vector<Proposal> proposals = propose_serving(deployment, context);
  const Serving serving{deployment.footprint, deployment.scenario, context};
  if (deployment.plan(context)) propose_division(serving, proposals);
  return proposals;
}

}  // namespace kvcalc::sglang
