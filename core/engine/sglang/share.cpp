// SGLang's default share of memory: what is left after a reserve for activations and graphs
// (srt/arg_groups/memory_hook.py). Its sizes are in MiB, and are read from there.
#include <algorithm>
#include <array>
#include <cmath>

#include "engine/sglang/defaults.hpp"
#include "engine/sglang/families.hpp"
#include "engine/sglang/options.hpp"
#include "engine/sglang/versions.hpp"

namespace kvcalc::sglang {
namespace {

struct Tier {
  Release since;
  int under_gib;
  int chunk;
  int graph_batch;
  int wide_graph_batch;
};

// The first that applies.
constexpr auto kTiers = std::to_array<Tier>({
    {since::kOldest, 20, 2048, 8, 8},
    {since::kOne, 60, 4096, 128, 160},
    {since::kLargerSmallCardBatch, 35, 4096, 48, 160},
    {since::kOldest, 35, 2048, 24, 80},
    {since::kOldest, 60, 4096, 32, 160},
    {since::kOldest, 160, 8192, 256, 512},
});
constexpr Tier kLargest{since::kOldest, 0, 16384, 512, 512};
constexpr Count kWideFrom = 4;  // devices

constexpr double kMibInGib = 1024;
constexpr double kBase = 512;
constexpr double kPerToken = 1.5;
constexpr double kLeastTokens = 2048;
constexpr double kPerDevice = 128;
constexpr double kPerGraphRequest = 2;
constexpr double kPerGatheredRequest = 3;
constexpr double kPerGatheredRequestInLargeBatch = 4.5;
constexpr double kLargeBatch = 300;
constexpr double kPerPrefillGraph = 8;
constexpr double kLatentPrefillGraphs = 1536;
constexpr double kLargeCard = 60 * kMibInGib;
constexpr double kLargeCardReserve = 10 * kMibInGib;
constexpr double kOutsideDraft = 4 * kMibInGib;
constexpr double kOutsideWholeDraft = 6 * kMibInGib;
constexpr double kPlaces = 1000;
constexpr double kAiterFactor = 0.85;
constexpr Count kAiterContext = 8192;

constexpr std::string_view kMediaInPrefillGraphs =
    "gemma4* qwen3_5* qwen3_vl* qwen4_exp* muse* kimi_k25 kimi_k3* minimax_m3* glm5_next*";

// SGLang goes by nvidia-smi's total. Fitted: that is 470 to 730 MiB above PyTorch's.
constexpr double kDriverMib = 500;

double capacity_mib(const Device& device) { return (device.memory / kMiB).real() + kDriverMib; }

Tier tier_of(const Serving& serving) {
  const auto tier = std::ranges::find_if(kTiers, [&](const Tier& each) {
    return serving.follows(each.since) && capacity_mib(serving.device()) < each.under_gib * kMibInGib;
  });
  return tier == kTiers.end() ? kLargest : *tier;
}

Count whole_chunk(const Serving& serving) { return serving.options().batch_tokens.value_or(tier_of(serving).chunk); }

Count graph_batch(const Serving& serving) {
  const EngineOptions& options = serving.options();
  const Layout& layout = serving.layout();
  if (options.graph_batch) return *options.graph_batch;
  const Tier tier = tier_of(serving);
  const Count usual = layout.tp * layout.dp < kWideFrom ? tier.graph_batch : tier.wide_graph_batch;
  if (!options.max_requests || !serving.follows(since::kGraphsWithinRequests)) return usual;
  return serving.follows(since::kOne) ? *options.max_requests : std::min(usual, *options.max_requests * layout.dp);
}

// One is captured for each size up to the chunk.
Count prefill_graph_count(Count chunk) {
  struct Run {
    Count step;
    Count until;
  };
  Count count;
  Count from;
  for (const auto& [step, until] : {Run{4, 32}, {16, 256}, {32, 512}, {64, 1024}, {256, 4096}, {512, chunk}}) {
    count += std::max<Count>(std::min(chunk, until) - from, 0) / step;
    from = until;
  }
  return count;
}

bool captures_prefill(const Serving& serving) {
  const Traits& traits = traits_of(serving);
  const bool is_wanted = own_options(serving).prefill_graphs.value_or(serving.options().graphs);
  if (!is_wanted || !serving.follows(since::kPrefillGraphs)) return false;
  if (serving.layout().pp > 1 || serving.layout().dcp > 1 || traits.is_compressed) return false;
  if (is_family(serving, "kimi_linear")) return false;
  if (is_family(serving, "deepseek_v3") && !traits.takes_media && attention_backend(serving) == "trtllm_mla")
    return false;
  return !traits.takes_media || (serving.follows(since::kOne) && is_family(serving, kMediaInPrefillGraphs));
}

double graphs_mib(const Serving& serving) {
  const Count dp = serving.layout().dp;
  const double batch = graph_batch(serving).real();
  double graphs = serving.options().graphs ? kPerGraphRequest * batch : 0;
  if (dp > 1)
    graphs += batch * dp.real() * (batch > kLargeBatch ? kPerGatheredRequestInLargeBatch : kPerGatheredRequest);
  if (!captures_prefill(serving)) return graphs;
  if (traits_of(serving).is_latent) return graphs + kLatentPrefillGraphs;
  const Count chunk = serving.follows(since::kOne) ? prefill_chunk(serving) : whole_chunk(serving);
  const Count largest = std::min(chunk, serving.options().pool_tokens.value_or(chunk));
  return graphs + (kPerPrefillGraph * prefill_graph_count(largest).real());
}

double reserved_mib(const Serving& serving) {
  const Layout& layout = serving.layout();
  double reserved = kBase + (kPerToken * std::max(whole_chunk(serving).real(), kLeastTokens)) +
                    (kPerDevice * (layout.tp * layout.dp * layout.pp).real()) + graphs_mib(serving);
  if (capacity_mib(serving.device()) > kLargeCard) reserved = std::max(reserved, kLargeCardReserve);
  if (serving.follows(since::kDraftInBudget) || !serving.draft().runs_a_model()) return reserved;
  return reserved + (serving.draft().method == "draft_model" ? kOutsideWholeDraft : kOutsideDraft);
}

double default_fraction(const Serving& serving) {
  const double left = 1 - (reserved_mib(serving) / capacity_mib(serving.device()));
  return std::max(std::round(left * kPlaces) / kPlaces, 0.0) * traits_of(serving).vision_factor;
}

}  // namespace

Count prefill_chunk(const Serving& serving) { return std::max<Count>(whole_chunk(serving) / serving.layout().dp, 1); }

bool is_cut_for_aiter(const Serving& serving) {
  return own_options(serving).cuts_for_aiter && serving.context > kAiterContext &&
         attention_backend(serving) == "aiter";
}

double static_fraction(const Serving& serving) {
  const std::optional<double> stated = serving.options().memory_share;
  return (stated ? *stated : default_fraction(serving)) * (is_cut_for_aiter(serving) ? kAiterFactor : 1);
}

}  // namespace kvcalc::sglang
