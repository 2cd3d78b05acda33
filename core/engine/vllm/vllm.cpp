// vLLM's pool: utilization × memory − weights − what a profiling run finds (v1/worker/gpu_worker.py).
#include "engine/vllm/vllm.hpp"

#include <algorithm>

#include "engine/serving/overhead.hpp"
#include "engine/serving/versions.hpp"
#include "engine/vllm/paging.hpp"
#include "scenario/setting.hpp"

namespace kvcalc {
namespace vllm {
namespace {

using enum Figure::Unit;

constexpr Count kMostDefaultSequences = 1024;
constexpr Bytes kGraphPerLayer{420'000};  // for each captured batch size
constexpr Bytes kCudaContext{550'000'000};

// Sparse attention gathers 40 contexts of indexer keys and 5 of 16-bit latents while it takes in a prompt.
constexpr Bytes kSparseWorkspace{(40 * 132) + (5 * 1152)};

struct Budget {
  Estimate weights;
  Estimate activations;
  Estimate outside_torch;
  Estimate graphs;
  Estimate runtime = {};  // those of the three that vLLM charges
  Estimate pool = {};
};

// Batches of 1, 2 and 4, then every 8 to 256, then every 16.
Estimate graph_memory(const Serving& serving, const Stage& stage, const Flags& flags) {
  const EngineOptions& options = serving.options();
  if (!options.graphs) return {};
  const Count unasked = std::min<Count>(flags.sequences * (options.draft_tokens + 1) * 2, 512);
  const Count largest = std::min(options.graph_batch.value_or(unasked), flags.batch_tokens);
  const Count sizes = std::min<Count>(largest, 256) / 8 + std::max<Count>(largest - 256, 0) / 16 + 3;
  return Estimate::around(kGraphPerLayer * layer_count(stage) * sizes, 0.2, 2);
}

Budget budget_of(const Serving& serving, const Stage& stage, const Flags& flags) {
  const Bytes logits(std::min(flags.sequences, flags.batch_tokens) * (serving.follows(Rule::kLeanSampler) ? 14 : 38));
  Budget budget{
      .weights = loaded_weights(serving, stage, 2),
      .activations =
          activations(serving, stage, flags.batch_tokens, logits, serving.follows(Rule::kKeepsExpertWorkspace)),
      .outside_torch = serving.device().vendor == "amd"          ? Estimate::gib(0.45, 0.1, 1)
                       : serving.follows(Rule::kLargerLibraries) ? Estimate::gib(0.25, 0.05, 0.85)
                                                                 : Estimate::gib(0.12, 0.05, 0.5),
      .graphs = graph_memory(serving, stage, flags),
  };
  budget.outside_torch += communication(serving) + host_share(serving.device());
  if (const CachePart* indexer = serving.find_part(CachePart::Holds::kIndexer)) {
    budget.activations += Estimate::around(kSparseWorkspace * serving.context / indexer->stride, 0.4, 2);
  }
  budget.runtime = budget.activations + budget.outside_torch;
  if (serving.follows(Rule::kChargesGraphs)) budget.runtime += budget.graphs;
  budget.pool = Estimate::exact(scaled(serving.device().memory, flags.utilization)) - budget.weights - budget.runtime;
  return budget;
}

void describe_budget(const Flags& flags, const Budget& budget, bool charges_graphs, Bytes memory, Working& working) {
  working.add(cat(percent(flags.utilization), " of ", working.size(memory), " − ", working.size(budget.weights.typical),
                  " of weights − ", working.size(budget.activations.typical), " of activations (", flags.batch_tokens,
                  " tokens and ", flags.sequences, " requests a step) − ", working.size(budget.outside_torch.typical),
                  " outside PyTorch",
                  charges_graphs ? cat(" − ", working.size(budget.graphs.typical), " of CUDA graphs") : ""));
}

// One block is never handed out, and one request at a time holds a step of prompt beside its windows.
Count requests_in(Count blocks, const Paging& paging) {
  if (blocks < paging.admitted) return 0;
  return std::max<Count>((blocks - 1 - (paging.admitted - paging.decoding)) / paging.decoding, 1);
}

void explain(const Serving& serving, const Paging& paging, Count blocks, Plan& plan, Working& working) {
  const Count held = requests_in(blocks, paging);
  working.add(cat(working.size(std::max(plan.pool, Bytes())), " / ", working.exact(paging.block_bytes), " = ", blocks,
                  " blocks of ", plural(paging.block_tokens, "token")));
  working.add(cat("vLLM charges a request ", plural(paging.printed, "block"), ", and prints ", *plan.kv_tokens,
                  " tokens and a concurrency of ", decimal(*plan.max_concurrency, 2), "×"));
  const Count spare = paging.admitted - paging.decoding + 1;
  working.add(blocks < paging.admitted
                  ? "That is less than one request, so it refuses to start"
                  : cat("(", blocks, " − ", spare, spare > 1 ? " for the prompt being read and" : "",
                        " for the null block) / ", paging.decoding, " held while decoding, rounded down = ", held));
  const Count by_tokens = *plan.kv_tokens / serving.context;
  if (held > 0 && std::abs((held - by_tokens).real()) > std::max(1.0, held.real() / 20)) {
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

// The CUDA context, and before 0.20 the graphs, must fit in the share that utilization leaves.
void check_headroom(const Serving& serving, const Flags& flags, Bytes uncharged, Plan& plan, Working* working) {
  const Bytes left = scaled(plan.memory, 1 - flags.utilization);
  if (serving.scenario.kv_pool || left >= kCudaContext + uncharged + serving.device().system / 2) return;
  plan.requests_low = 0;
  if (working == nullptr) return;
  plan.notes.push_back(cat("A memory share of ", percent(flags.utilization), " leaves ", working->size(left),
                           " for all that vLLM does not count, so it may not start. Lower memory-share."));
}

// With graphs, every sequence that may be scheduled needs a block for its state.
bool needs_block_per_sequence(const Serving& serving) {
  return serving.has_state() && serving.options().graphs && serving.follows(Rule::kNeedsBlockPerSequence);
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

// Where vLLM's own default may be refused, it is halved until it is not.
void lower_sequences(const Serving& serving, Flags& flags) {
  if (serving.options().max_requests || !needs_block_per_sequence(serving)) return;
  const Stage& stage = serving.footprint.stages.back();
  const Bytes block = page_layers(serving, stage, flags, nullptr).block_bytes;
  for (Flags tried = flags; tried.sequences > 0; tried.sequences = tried.sequences / 2) {
    const Estimate pool = budget_of(serving, stage, tried).pool - Estimate::exact(stage.overhead);
    if (serving.scenario.kv_pool.value_or(std::max(pool.low, pool.typical / 2)) / block < tried.sequences) continue;
    flags = tried;
    return;
  }
}

Plan plan_stage(const Serving& serving, const Stage& stage, const Flags& flags, Working* working) {
  const Paging paging = page_layers(serving, stage, flags, working);
  const Budget budget = budget_of(serving, stage, flags);
  const bool charges_graphs = serving.follows(Rule::kChargesGraphs);
  const Bytes memory = serving.device().memory;
  if (working != nullptr && !serving.scenario.kv_pool) describe_budget(flags, budget, charges_graphs, memory, *working);

  Plan plan{.request = paging.block_bytes * paging.decoding, .batching = paging.batching};
  set_pool(serving, stage, budget.weights, budget.runtime, budget.pool, plan, working);
  const auto blocks_in = [&](Bytes pool) { return std::max<Count>(pool / paging.block_bytes, 0); };
  const Count blocks = blocks_in(plan.pool);
  plan.max_concurrency = blocks.real() / paging.printed.real();
  plan.kv_tokens = serving.follows(Rule::kTokensFromConcurrency)
                       ? checked::truncate(*plan.max_concurrency * serving.context.real())
                       : blocks / paging.groups * paging.block_tokens * serving.layout().dcp;
  if (working != nullptr) {
    explain(serving, paging, blocks, plan, *working);
    const Stage& first = serving.footprint.stages.front();
    const Bytes first_pool = &stage == &first ? plan.pool : plan_stage(serving, first, flags, nullptr).pool;
    plan.figures = figures_of(serving, flags, paging, plan, first_pool);
  }
  count_requests(serving, requests_in(blocks, paging),
                 requests_in(blocks_in(plan.pool_low.value_or(plan.pool)), paging), flags.sequences, plan, working);
  check_headroom(serving, flags, charges_graphs ? Bytes() : budget.graphs.low, plan, working);
  check_sequences(serving, flags, blocks, plan, working);
  return plan;
}

}  // namespace

// engine/arg_utils.py, get_batch_defaults. It cannot read the size of shared memory, and takes it for a small card.
Flags resolve_flags(const Serving& serving) {
  const Device& device = serving.device();
  const Scenario& scenario = serving.scenario;
  const bool is_large = device.memory >= kGiB * 70 && !device.id.starts_with("a100") && device.system == Bytes();
  const bool is_largest = is_large && device.memory >= kGiB * 160 && serving.follows(Rule::kLargestBatch);
  const Count unasked = is_large ? kMostDefaultSequences : 256;
  const Count wanted = std::min(ceil_div(scenario.users, serving.layout().pools()), kMostDefaultSequences);
  const Count sequences = serving.options().max_requests.value_or(std::max(unasked, wanted));
  const Count tokens = std::min<Count>(is_largest ? 16384 : is_large ? 8192 : 2048, sequences * serving.context);
  Flags flags{
      .utilization = serving.options().memory_share.value_or(serving.follows(Rule::kChargesGraphs) ? 0.92 : 0.9),
      .batch_tokens = serving.options().batch_tokens.value_or(tokens),
      .sequences = sequences,
      .default_sequences = unasked,
  };
  lower_sequences(serving, flags);
  return flags;
}

Result<Plan> plan(const Footprint& footprint, const Scenario& scenario, Count context, Working* working) {
  std::optional<Flags> flags;  // the same for every stage, and only sound once the scenario has been checked
  const auto planner = [&flags](const Serving& serving, const Stage& stage, Working* steps) {
    if (!flags) flags = resolve_flags(serving);
    return plan_stage(serving, stage, *flags, steps);
  };
  return plan_fullest_stage({footprint, scenario, context}, planner, working);
}

std::vector<const Setting*> settings() {
  return settings_in(serving_settings(), "pool-tokens window-ratio state-ratio state-slots");
}

}  // namespace vllm

}  // namespace kvcalc
