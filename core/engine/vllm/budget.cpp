#include "engine/vllm/budget.hpp"

#include <algorithm>

#include "engine/serving/overhead.hpp"
#include "engine/serving/weights.hpp"

namespace kvcalc::vllm {
namespace {

// Read from the source.
constexpr Loading kLoading{.rotary_bytes = 2};
constexpr Bytes kHalf{2};
constexpr Count kLargestGraph = 512;
constexpr Count kLargerGraph = 1024;
constexpr Count kSmallestGraphs = 3;  // batches of 1, 2 and 4
constexpr Count kFineGraphStep = 8;
constexpr Count kFineGraphsUntil = 256;
constexpr Count kCoarseGraphStep = 16;
constexpr Count kPromptGraphs = 54;     // of up to 8,192 tokens
constexpr Count kExpertChunk = 16'384;  // tokens
constexpr Bytes kPenaltyCounts{4};      // the second runner keeps one for each sequence and word
// Sparse attention gathers 40 contexts of indexer keys and 5 of 16-bit latents while it takes in a prompt.
constexpr Bytes kSparseWorkspace{(40 * 132) + (5 * 1152)};
constexpr Bytes kMargin = kGiB;
constexpr Bytes kRocmMargin{2LL << 30};
constexpr Bytes kFirstRocmMargin{3LL << 30};
constexpr double kMarginOfPeak = 0.75;

// Fitted to logs. The sampler's are for each sequence and word.
constexpr Bytes kSortingSampler{38};
constexpr Bytes kLeanSampler{14};
constexpr Bytes kSecondSampler{8};
constexpr Bytes kGraphPerLayer{420'000};  // for each captured batch size
constexpr Bytes kSecondGraphPerLayer{300'000};
constexpr Factors kGraphs{0.2, 2.2};
constexpr Factors kWorkspace{0.4, 2};
constexpr Factors kCompilePeak{0, 1.1};  // none once the compiler's cache is warm
constexpr GibRange kRocmLibraries{0.45, 0.1, 2.5};
constexpr GibRange kFirstLibraries{0.12, 0.05, 0.5};
constexpr GibRange kLibraries{0.25, 0.05, 0.85};
constexpr GibRange kSecondLibraries{0.15, 0.05, 0.85};
constexpr Bytes kCudaContext{550'000'000};
constexpr GibRange kWarmUpGrowth{0.8, 0, 2.5};  // kernels' workspaces, which the profiling run does not reach
constexpr GibRange kPlainWarmUpGrowth{0.05, 0, 1};
// Sparse attention's was measured only with a latent cache on a Blackwell workstation card. Elsewhere the range reaches
// that figure.
constexpr GibRange kWorkstationSparseGrowth{7, 0.8, 12.5};
constexpr GibRange kSparseWarmUpGrowth{0.8, 0, 7};

Count captured_sizes(const Serving& serving, const Flags& flags) {
  const std::optional<Count> stated = serving.options().graph_batch;
  const bool is_blackwell = is_server_blackwell(serving.device());
  const auto ladder = [&](Count largest) {
    largest = std::min(largest, flags.batch_tokens);
    return kSmallestGraphs + std::min(largest, kFineGraphsUntil) / kFineGraphStep +
           std::max<Count>(largest - kFineGraphsUntil, 0) / kCoarseGraphStep;
  };
  if (!stated && is_blackwell && serving.follows(since::kPromptGraphs)) return kPromptGraphs + ladder(flags.sequences);
  const bool is_larger =
      serving.footprint.model->family == "gpt_oss" || (is_blackwell && serving.follows(since::kLargerBlackwellGraphs));
  const Count twice_a_step = flags.sequences * (serving.draft().tokens + 1) * 2;
  return ladder(stated.value_or(std::min(twice_a_step, is_larger ? kLargerGraph : kLargestGraph)));
}

Estimate graph_memory(const Serving& serving, const Stage& stage, const Flags& flags) {
  if (!serving.options().graphs) return {};
  const Bytes each = serving.follows(since::kSecondRunner) ? kSecondGraphPerLayer : kGraphPerLayer;
  return Estimate::around(each * layer_count(stage) * captured_sizes(serving, flags), kGraphs);
}

// On a first start, the compiler times its kernels on a stand-in for the embedding table, inside the profiling run.
Estimate compile_peak(const Serving& serving, const Stage& stage) {
  const bool is_counted = serving.follows(since::kSecondRunner) && !serving.follows(since::kIgnoresCompilePeak);
  if (!is_counted || !serving.options().graphs || !serving.is_first(stage) || serving.runs_encoders()) return {};
  const Architecture& shape = serving.architecture();
  return Estimate::around(kHalf * shape.vocabulary * shape.hidden_size / serving.layout().tp, kCompilePeak);
}

Activations activations_of(const Serving& serving, const Stage& stage, const Flags& flags) {
  const bool is_second = serving.follows(since::kSecondRunner);
  const Bytes sampler = is_second                              ? kSecondSampler
                        : serving.follows(since::kLeanSampler) ? kLeanSampler
                                                               : kSortingSampler;
  Activations found =
      activations(serving, stage,
                  {.tokens = flags.batch_tokens,
                   .logits = sampler * std::min(flags.sequences, flags.batch_tokens),
                   .keeps_experts = serving.follows(since::kKeepsExpertWorkspace),
                   .encodes = own_options(serving).profiles_encoders,
                   .expert_tokens = serving.follows(since::kWholeExpertSteps) ? flags.batch_tokens : kExpertChunk});
  found.peak = found.peak.at_least(compile_peak(serving, stage));
  if (is_second && serving.is_last(stage))
    found.kept += Estimate::exact(kPenaltyCounts * flags.sequences * serving.architecture().vocabulary);
  if (const CachePart* indexer = serving.find_part(CachePart::Holds::kIndexer))
    found.kept += Estimate::around(kSparseWorkspace * serving.context / indexer->stride, kWorkspace);
  return found;
}

GibRange libraries_of(const Serving& serving) {
  if (serving.device().vendor == "amd") return kRocmLibraries;
  if (serving.follows(since::kSecondRunner)) return kSecondLibraries;
  return serving.follows(since::kLargerLibraries) ? kLibraries : kFirstLibraries;
}

GibRange warm_up_growth(const Serving& serving) {
  const Device& device = serving.device();
  const bool is_latent = serving.find_part(CachePart::Holds::kLatent) != nullptr;
  if (serving.find_part(CachePart::Holds::kIndexer) != nullptr) {
    const bool is_workstation = device.vendor == "nvidia" && device.fp4 && !is_switched(device);
    return is_workstation && is_latent ? kWorkstationSparseGrowth : kSparseWarmUpGrowth;
  }
  // Logs show next to none where Ada, or a card before Hopper, runs ordinary attention on a 16-bit cache.
  const bool is_plain_card = device.vendor == "nvidia" && !device.fp4 && !is_hopper(device);
  const bool is_plain_model =
      !serving.has_state() && !is_latent && serving.draft().tokens == 0 && serving.facts().lora_slots == 0;
  return is_plain_card && is_plain_model && serving.footprint.key_format->bits() == kHalfBits.real()
             ? kPlainWarmUpGrowth
             : kWarmUpGrowth;
}

// What the utilization leaves free counts towards it.
Estimate margin_of(const Serving& serving, const Flags& flags, const Estimate& peak) {
  const Device& device = serving.device();
  const Bytes on_rocm = serving.follows(since::kSmallerRocmMargin) ? kRocmMargin : kFirstRocmMargin;
  const Estimate margin =
      peak.times(kMarginOfPeak).at_least(Estimate::exact(device.vendor == "amd" ? on_rocm : kMargin));
  const Bytes unasked = scaled(device.memory, 1 - flags.utilization);
  return (margin + Estimate::exact(taken_before_start(device) - unasked)).at_least({});
}

}  // namespace

Bytes taken_before_start(const Device& device) { return kCudaContext + device.system / 2; }

Budget budget_of(const Serving& serving, const Stage& stage, const Flags& flags) {
  const Activations found = activations_of(serving, stage, flags);
  Budget budget{
      .weights = loaded_weights(serving, stage, kLoading),
      .activations = found.total(),
      .outside_torch = Estimate::of(libraries_of(serving)) +
                       communication(serving, serving.follows(since::kLargerLibraries)) + host_share(serving.device()),
      .graphs = graph_memory(serving, stage, flags),
  };
  if (flags.is_extensible) {
    budget.outside_torch += Estimate::of(warm_up_growth(serving));
    budget.margin = margin_of(serving, flags, found.peak);
  }
  budget.runtime = budget.activations + budget.outside_torch + budget.margin;
  if (flags.charges_graphs) budget.runtime += budget.graphs;
  budget.pool = Estimate::exact(scaled(serving.device().memory, flags.utilization)) - budget.weights - budget.runtime;
  return budget;
}

void describe_budget(const Serving& serving, const Flags& flags, const Budget& budget, Working& working) {
  const auto less = [&](const Estimate& term, std::string_view name) {
    return term.typical > Bytes() ? cat(" − ", working.size(term.typical), " ", name) : "";
  };
  working.add(cat(percent(flags.utilization), " of ", working.size(serving.device().memory),
                  less(budget.weights, "of weights"), less(budget.activations, "of activations"), " (",
                  flags.batch_tokens, " tokens and ", flags.sequences, " requests a step)",
                  less(budget.outside_torch, "outside PyTorch"),
                  less(flags.charges_graphs ? budget.graphs : Estimate{}, "of CUDA graphs"),
                  less(budget.margin, "for the CUDA context and vLLM's margin")));
}

}  // namespace kvcalc::vllm
