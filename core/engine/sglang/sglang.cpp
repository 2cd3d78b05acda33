// SGLang's pools: fraction × the memory free before loading − weights, divided once at start-up among full layers,
// window layers and recurrent state (srt/mem_cache/kv_cache_configurator.py).
#include "engine/sglang/sglang.hpp"

#include <algorithm>

#include "engine/serving/layers.hpp"
#include "engine/serving/overhead.hpp"
#include "engine/serving/weights.hpp"
#include "engine/sglang/versions.hpp"
#include "scenario/setting.hpp"

namespace kvcalc {
namespace sglang {
namespace {

using enum Figure::Unit;
using Holds = CachePart::Holds;

// The families that get a pool for their window layers. Gemma 2 and 3 cache every layer in full.
constexpr std::string_view kWindowFamilies = "gpt_oss llama4* gemma4* mimo_v2* step3p* laguna";
constexpr Count kDefaultSpeculativeRequests = 48;
constexpr double kWindowRatio = 0.8;
constexpr double kStateRatio = 0.9;
constexpr double kEndless = 1e15;

struct Pools {
  Count tokens;
  Count window_tokens;
  Count state_slots;
  Count most_running;
  double by_tokens = kEndless;  // the requests of full length that each has room for
  double by_window = kEndless;
  double by_state = kEndless;

  [[nodiscard]] double requests() const { return std::max(std::min({by_tokens, by_window, by_state}), 0.0); }
};

Storage storage_of(const Serving& serving) {
  const EngineOptions& options = serving.options();
  return {.packs_sparse_latent = !is_server_blackwell(serving.device()) && serving.device().vendor != "amd",
          .state_bits = options.state_bits > 0 ? std::max<Count>(options.state_bits, 16) : 32,
          .frees_windows = options.window_pool && is_listed(kWindowFamilies, serving.footprint.model->family)};
}

Count page_tokens(const Serving& serving) {
  return serving.options().block_size.value_or(serving.find_part(Holds::kIndexer) ? 64 : 1);
}

// The radix cache keeps states for prefixes, and two more to swap while steps overlap.
Count slots_per_request(const Serving& serving) {
  if (!serving.scenario.prefix_caching.value_or(true)) return 1;
  return serving.options().overlap && serving.follows(since::kStateBuffers) ? 5 : 3;
}

std::optional<Count> asked_requests(const Serving& serving) {
  const EngineOptions& options = serving.options();
  if (options.max_requests || serving.draft().tokens == 0) return options.max_requests;
  return ceil_div(kDefaultSpeculativeRequests, serving.layout().dp);
}

// Returns the bytes that state takes. Each running request also keeps a state for every token that it verifies.
Bytes divide_state(const Serving& serving, const LayerTotals& totals, Bytes pool, Pools& pools) {
  const EngineOptions& options = serving.options();
  const Count each = slots_per_request(serving);
  const Count verified = serving.draft().tokens > 0 ? serving.draft().tokens + 1 : 0;
  const std::optional<Count> asked = asked_requests(serving);
  const double ratio = options.state_ratio.value_or(kStateRatio);
  const double affordable = pool.real() * ratio / (1 + ratio) / totals.state.real();
  const Count by_ratio = checked::truncate(affordable / (1 + (verified.real() / each.real()))) - 1;
  pools.state_slots = options.state_slots.value_or(each == 1 && asked ? *asked : std::max<Count>(by_ratio, 0));
  pools.by_state = pools.state_slots.real() / each.real();
  const Count running = std::min(pools.state_slots / each, asked.value_or(pools.state_slots));
  return totals.state * (pools.state_slots + 1 + running * verified);
}

Pools divide(const Serving& serving, const LayerTotals& totals, Bytes pool) {
  const EngineOptions& options = serving.options();
  const Count page = page_tokens(serving);
  Pools pools;
  if (totals.state > Bytes()) pool -= divide_state(serving, totals, std::max(pool, Bytes()), pools);

  const double ratio = totals.full > Bytes() ? options.window_ratio.value_or(kWindowRatio) : 1;
  const double token = std::max(totals.full.real() + (ratio * totals.window.real()), 1.0);
  const Count affordable = checked::truncate(std::max(pool.real(), 0.0) / token);
  pools.tokens = std::min(affordable, options.pool_tokens.value_or(affordable)) / page * page;
  pools.by_tokens = pools.tokens.real() / round_up(ceil_div(serving.context, serving.layout().dcp), page).real();
  if (totals.window > Bytes()) {
    pools.window_tokens = Count(checked::truncate(pools.tokens.real() * ratio)) / page * page;
    const Count held = std::min(round_up(serving.context, page), totals.span + page);
    const Count reading = std::clamp<Count>(serving.context - held, 0, prefill_chunk(serving));
    pools.by_window = (pools.window_tokens - reading).real() / held.real();
  }
  const Count unasked = std::clamp<Count>(pools.tokens * 512 / serving.context, 2048, 4096);
  pools.most_running = std::min(asked_requests(serving).value_or(unasked), pools.tokens / 2);
  return pools;
}

// What a request costs of the whole pool, its part of whatever the fixed division leaves idle included.
Bytes request_share(const Serving& serving, const LayerTotals& totals, Bytes pool) {
  const double requests = divide(serving, totals, pool).requests();
  if (requests >= 1) return std::max(scaled(pool, 1 / requests), Bytes(1));
  const Bytes tokens = (totals.full + scaled(totals.window, serving.options().window_ratio.value_or(kWindowRatio))) *
                       ceil_div(serving.context, serving.layout().dcp);
  const Bytes with_state = scaled(tokens, 1 + serving.options().state_ratio.value_or(kStateRatio));
  return std::max(totals.state > Bytes() ? with_state : tokens, Bytes(1));
}

// The CUDA context and the collectives' buffers are in place before SGLang first looks.
Estimate free_before_loading(const Serving& serving) {
  const Device& device = serving.device();
  return Estimate::exact(device.memory) - Estimate::of({0.55, 0.25, 0.85}) - communication(serving).times(0.8) -
         Estimate::around(scaled(device.system, 0.7), {0.4, 1.5});
}

void explain(const Serving& serving, const LayerTotals& totals, const Pools& pools, Plan& plan, Working& working) {
  const auto room = [](double requests) { return plural(checked::truncate(std::max(requests, 0.0)), "request"); };
  if (totals.state > Bytes()) {
    working.add(cat(pools.state_slots, " state slots, ", slots_per_request(serving), " for each request, hold ",
                    room(pools.by_state)));
  }
  working.add(
      cat("SGLang prints ", pools.tokens, " tokens, which hold ", room(pools.by_tokens), " of ", serving.context));
  if (totals.window > Bytes()) {
    working.add(cat("The window layers' own ", pools.window_tokens, " tokens hold ", room(pools.by_window)));
  }
  if (pools.by_state + 1 < pools.by_tokens) {
    plan.notes.push_back(cat("SGLang will print ", pools.tokens, " tokens, but its state slots run out first, at ",
                             room(pools.by_state), ". Raise state-ratio, or turn prefix-caching off."));
  }
  if (totals.window > Bytes() && pools.by_window > pools.by_tokens * 2) {
    plan.notes.emplace_back("Most of the window layers' pool is idle at this length. Lower window-ratio to fit more.");
  }
  note_kept_windows(serving, storage_of(serving).frees_windows, plan);
  const auto add = [&](bool applies, std::string_view label, Count count) {
    if (applies) plan.figures.push_back({label, kCount, count.real()});
  };
  add(true, figure::kTokens, pools.tokens);
  add(totals.window > Bytes(), figure::kWindowTokens, pools.window_tokens);
  add(totals.state > Bytes(), figure::kStateSlots, pools.state_slots);
  add(true, figure::kRunning, std::min<Count>(pools.most_running, checked::truncate(pools.by_state)));
}

// The pools cannot lend to one another, so mixed lengths draw on the full layers' alone.
Batching batching_of(const Serving& serving, const LayerTotals& totals, const Pools& pools) {
  const Bytes token = std::max(totals.full > Bytes() ? totals.full : totals.window, Bytes(1));
  return {.page_tokens = page_tokens(serving),
          .step_tokens = prefill_chunk(serving),
          .prompts_apart = true,
          .ramps = {{token.real() / serving.layout().dcp.real(), 0}},
          .pool = token * pools.tokens};
}

Plan plan_stage(const Serving& serving, const Stage& stage, Working* working) {
  const LayerTotals totals = total_layers(cached_layers(serving, stage, storage_of(serving), working));
  const double fraction = static_fraction(serving);
  const Estimate free = free_before_loading(serving);
  const Estimate weights = loaded_weights(serving, stage, {.rotary_bytes = 4, .holds_draft_tables = true});
  Estimate budget = free.times(fraction);
  if (serving.runs_encoders() && !serving.options().memory_share) {
    budget = {budget.typical, scaled(budget.low, 0.97), scaled(budget.high, 1.03)};  // the encoder's own factor
  }
  if (working != nullptr && !serving.scenario.kv_pool) {
    working->add(cat(percent(fraction), " of the ", working->size(free.typical), " free before loading − ",
                     working->size(weights.typical), " of weights; the rest is for activations and graphs"));
  }
  Plan plan;
  set_pool(serving, stage, weights, Estimate::exact(serving.device().memory - budget.typical),
           budget - weights - Estimate::of({0.05, 0, 0.4}), plan, working);

  const Pools pools = divide(serving, totals, plan.pool);
  plan.kv_tokens = pools.tokens;
  plan.max_concurrency = pools.requests();
  plan.request = request_share(serving, totals, plan.pool);
  plan.batching = batching_of(serving, totals, pools);
  if (working != nullptr) {
    plan.figures = {{figure::kShare, kRatio, fraction},
                    {figure::kFreeBefore, kBytes, free.typical.real()},
                    {figure::kWeights, kBytes, weights.typical.real()},
                    {figure::kPool, kBytes, plan.pool.real()}};
    explain(serving, totals, pools, plan, *working);
  }
  const double at_lowest = divide(serving, totals, plan.pool_low.value_or(plan.pool)).requests();
  count_requests(serving, checked::truncate(pools.requests()), checked::truncate(at_lowest), pools.most_running, plan,
                 working);
  plan.batching.most_running = std::min<Count>(pools.most_running, checked::truncate(std::max(pools.by_state, 1.0)));
  return plan;
}

}  // namespace

Result<Plan> plan(const Footprint& footprint, const Scenario& scenario, Count context, Working* working) {
  const Serving serving{footprint, scenario, context};
  if (!serving.follows(since::kReserveFormula) && !serving.options().memory_share && !scenario.kv_pool) {
    return refuse_setting("memory-share", "There is no rule for the default memory share of SGLang before 0.5.3. ",
                          "Set memory-share to the mem_fraction_static in its log.");
  }
  return plan_fullest_stage(serving, plan_stage, working);
}

// server_args.py: a sparse latent is cached in fp8 from compute capability 10 on, unless a type is named.
Result<Resolved> resolve(const Model& model, const Scenario& scenario, Resolved stated) {
  Resolved resolved = KVCALC_TRY(resolve_serving(model, scenario, std::move(stated), {since::kOldest}));
  const bool is_sparse_latent = std::ranges::any_of(model.architecture.kinds, [](const LayerKind& kind) {
    return std::ranges::contains(kind.parts, CachePart::Holds::kLatent, &CachePart::holds) &&
           std::ranges::contains(kind.parts, CachePart::Holds::kIndexer, &CachePart::holds);
  });
  if (!is_sparse_latent || resolved.key_format != nullptr) return resolved;
  resolved.cache_follows_device = true;
  if (scenario.device.vendor == "nvidia" && scenario.device.fp4) resolved.key_format = find_cache_format("fp8");
  return resolved;
}

std::vector<const Setting*> settings() {
  return settings_in(serving_settings(), "encoder-copies lora-slots lora-rank cpu-offload hf-overrides");
}

}  // namespace sglang

}  // namespace kvcalc
