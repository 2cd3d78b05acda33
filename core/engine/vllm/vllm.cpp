// From vLLM's pool to its blocks, the figures that it prints, and the requests that it holds.
#include "engine/vllm/vllm.hpp"

#include <algorithm>
#include <cmath>

#include "engine/deployment.hpp"
#include "engine/serving/overhead.hpp"
#include "engine/vllm/budget.hpp"
#include "engine/vllm/paging.hpp"

namespace kvcalc::vllm {
namespace {

using enum Figure::Unit;

constexpr double kMisleadsBeyond = 0.05;  // between the requests held and those that the printed tokens suggest

// One block is never handed out, and one request at a time holds a step of prompt beside its windows.
Count requests_in(const Serving& serving, Count blocks, const Paging& paging) {
  if (blocks < paging.admitted + (serving.follows(since::kNullBlockReserved) ? 1 : 0)) return 0;
  return std::max<Count>((blocks - 1 - (paging.admitted - paging.decoding)) / paging.decoding, 1);
}

void explain(const Serving& serving, const Paging& paging, Count blocks, Plan& plan, Working& working) {
  const Count held = requests_in(serving, blocks, paging);
  working.add(cat(working.size(std::max(plan.pool, Bytes())), " / ", working.exact(paging.block_bytes), " = ", blocks,
                  " blocks of ", plural(paging.block_tokens, "token")));
  working.add(cat("vLLM charges a request ", plural(paging.printed, "block"), ", and prints ", *plan.kv_tokens,
                  " tokens and a concurrency of ", decimal(*plan.max_concurrency, 2), "×"));
  const Count spare = paging.admitted - paging.decoding + 1;
  working.add(held == 0
                  ? "That is less than one request, so it refuses to start"
                  : cat("(", blocks, " − ", spare, spare > 1 ? " for the prompt being read and" : "",
                        " for the null block) / ", paging.decoding, " held while decoding, rounded down = ", held));
  const Count by_tokens = *plan.kv_tokens / serving.context;
  if (held > 0 && std::abs((held - by_tokens).real()) > std::max(1.0, held.real() * kMisleadsBeyond)) {
    plan.notes.push_back(cat("vLLM will print ", *plan.kv_tokens, " tokens and a concurrency of ",
                             decimal(*plan.max_concurrency, 2), "×, which misleads for this model: the pool holds ",
                             held, " requests of this length, or ", held * serving.context, " tokens."));
  }
}

// Only the first stage prints its memory.
std::vector<Figure> figures_of(const Serving& serving, const Flags& flags, const Paging& paging, const Plan& plan,
                               Bytes first_pool) {
  const Budget budget = budget_of(serving, serving.footprint.stages.front(), flags);
  return {
      {figure::kWeights, kBytes, budget.weights.typical.real()},
      {figure::kActivations, kBytes, budget.activations.typical.real()},
      {figure::kOutsideTorch, kBytes, budget.outside_torch.typical.real()},
      {figure::kGraphs, kBytes, budget.graphs.typical.real()},
      {figure::kPool, kBytes, first_pool.real()},
      {figure::kBlockSize, kCount, paging.block_tokens.real()},
      {figure::kTokens, kCount, plan.kv_tokens->real()},
      {figure::kConcurrency, kRatio, *plan.max_concurrency},
  };
}

// A profiled pool leaves the CUDA context, and any graphs that it did not charge, to the share beyond utilization.
void check_headroom(const Serving& serving, const Flags& flags, const Budget& budget, Plan& plan, Working* working) {
  const Bytes left = scaled(plan.memory, 1 - flags.utilization);
  const Bytes uncharged = taken_before_start(serving.device()) + (flags.charges_graphs ? Bytes() : budget.graphs.low);
  if (!plan.pool_low || flags.is_extensible || left >= uncharged) return;
  plan.requests_low = 0;
  if (working == nullptr) return;
  plan.notes.push_back(cat("A memory share of ", percent(flags.utilization), " leaves ", working->size(left),
                           " for all that vLLM does not count, so it may not start. Lower memory-share."));
}

void check_sequences(const Serving& serving, const Flags& flags, Count blocks, Plan& plan, Working* working) {
  if (plan.requests == 0 || !needs_block_per_sequence(serving)) return;
  const bool is_refused = flags.sequences > blocks;
  if (is_refused) plan.requests_low = plan.requests = 0;
  const bool is_lowered = !serving.options().max_requests && flags.sequences < flags.default_sequences;
  if (working == nullptr || !(is_refused || is_lowered)) return;
  plan.notes.push_back(cat("vLLM refuses to start this model with --max-num-seqs above its number of blocks, ", blocks,
                           ". ",
                           is_refused ? "Lower max-requests."
                                      : cat("This is for ", flags.sequences, ", which the launch command asks for.")));
}

// vLLM allocates the blocks that it is told to, and runs out of memory if they do not fit.
void check_stated_blocks(const Serving& serving, const Budget& budget, Plan& plan, Working* working) {
  const Estimate room =
      Estimate::exact(plan.memory - taken_before_start(serving.device())) - budget.weights - budget.runtime;
  if (!serving.scenario.device_named || plan.pool <= room.low) return;
  plan.requests_low = 0;
  if (plan.pool > room.typical) plan.requests = 0;
  if (working == nullptr) return;
  plan.notes.push_back(cat("The blocks take ", working->size(plan.pool), ", and about ",
                           working->size(std::max(room.typical, Bytes())), " is free. Lower pool-blocks."));
}

void set_stated_blocks(Count blocks, const Paging& paging, Plan& plan, Working* working) {
  plan.pool = paging.block_bytes * blocks;
  plan.pool_low = plan.pool_high = std::nullopt;
  if (working != nullptr) working->add(cat("The pool is set to ", plural(blocks, "block")));
}

Plan plan_stage(const Serving& serving, const Stage& stage, const Flags& flags, Working* working) {
  const Paging paging = page_layers(serving, stage, flags, working);
  const Budget budget = budget_of(serving, stage, flags);
  const std::optional<Count> stated_blocks = own_options(serving).pool_blocks;
  if (working != nullptr && !serving.scenario.kv_pool && !stated_blocks)
    describe_budget(serving, flags, budget, *working);

  Plan plan{.request = paging.block_bytes * paging.decoding, .batching = paging.batching};
  set_pool(serving, stage, budget.weights, budget.runtime, budget.pool, plan, stated_blocks ? nullptr : working);
  if (stated_blocks) set_stated_blocks(*stated_blocks, paging, plan, working);
  const auto blocks_in = [&](Bytes pool) { return std::max<Count>(pool / paging.block_bytes, 0); };
  const Count blocks = blocks_in(plan.pool);
  plan.max_concurrency = blocks.real() / paging.printed.real();
  plan.kv_tokens = serving.follows(since::kTokensFromConcurrency)
                       ? checked::truncate(*plan.max_concurrency * serving.context.real())
                       : blocks / paging.groups * paging.block_tokens * serving.layout().dcp;
  if (working != nullptr) {
    explain(serving, paging, blocks, plan, *working);
    const Serving at_first{serving.footprint, serving.scenario, serving.context};
    const Stage& first = serving.footprint.stages.front();
    const Bytes first_pool = &stage == &first ? plan.pool : plan_stage(at_first, first, flags, nullptr).pool;
    plan.figures = figures_of(at_first, flags, paging, plan, first_pool);
  }
  count_requests(serving, requests_in(serving, blocks, paging),
                 requests_in(serving, blocks_in(plan.pool_low.value_or(plan.pool)), paging), flags.sequences, plan,
                 working);
  if (const Count bits = serving.options().state_bits; bits > 0 && bits < kHalfBits && serving.has_state())
    plan.guesses.emplace_back("The buffer of recent steps that vLLM keeps beside an 8-bit state is left out.");
  check_headroom(serving, flags, budget, plan, working);
  if (stated_blocks) check_stated_blocks(serving, budget, plan, working);
  check_sequences(serving, flags, blocks, plan, working);
  return plan;
}

}  // namespace

Result<Plan> plan(const Footprint& footprint, const Scenario& scenario, Count context, Working* working) {
  const Serving whole{footprint, scenario, context};
  KVCALC_TRY(check(whole));
  std::optional<Flags> flags;  // the same for every stage, and only sound once the scenario has been checked
  const auto planner = [&flags](const Serving& serving, const Stage& stage, Working* steps) {
    if (!flags) flags = resolve_flags(serving);
    return plan_stage(serving, stage, *flags, steps);
  };
  return plan_fullest_stage(whole, planner, working);
}

std::vector<Proposal> propose(const Deployment& deployment, Count context) {
  const auto& own = deployment.scenario.options<OwnOptions>();
  std::vector<Proposal> proposals = propose_serving(deployment, context);
  if (own.pool_blocks) propose_default("pool-blocks", "Let vLLM take as many blocks as fit", proposals);
  if (own.extensible == false) propose_default("extensible-pool", "Let vLLM size its pool after warm-up", proposals);
  if (!own.chunks_prompts) propose_default("chunked-prefill", "Take in long prompts in chunks", proposals);
  return proposals;
}

}  // namespace kvcalc::vllm
