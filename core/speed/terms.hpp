// The speed model's fitted terms. data/speed_terms.tsv has a row for each and a column for each set: a kind of engine
// ("server", "local") gives the values, and an engine's or a kind of device's column multiplies them.
#pragma once

#include <array>
#include <cstddef>
#include <string>
#include <string_view>
#include <utility>
#include <vector>

namespace kvcalc::speed {

// In the order of the file's rows, where docs/latency.md's table explains them.
enum class Term {
  // Shares of the peak memory bandwidth.
  kWeightRead,
  kExpertRead,
  kCacheRead,
  kHostRead,
  kPackedCacheRead,  // of a cache under 16 bits, which has to be widened
  // Shares of the peak 16-bit arithmetic rate, and what narrower weights multiply the first two by.
  kMath,
  kExpertMath,
  kPromptAttention,
  kDecodeAttention,
  kStateMath,
  kFp8Gain,
  kFp4Gain,
  kWidenedGain,
  kSuperBlockGain,
  // Arithmetic that a matrix costs however few tokens pass it, in tokens: padding to a tile, or unpacking.
  kTileTokens,
  kExpertTileTokens,
  kUnpackTokens,
  kSuperBlockTokens,
  kUnpackRepeat,  // the share of the unpacking that each of a step's first few further tokens does again
  // Microseconds.
  kStepTime,
  kStageTime,  // to hand a step to the next device of a pipeline
  kRequestTime,
  kLayerTime,
  kExpertLayerTime,
  kIndexerLayerTime,
  kLatentLayerTime,
  kStateLayerTime,
  kQuantisedLayerTime,
  kLaunchTime,  // of a layer, where no recorded graph replays it
  // Times that a token's hidden vector is read or written: in a layer, and for each expert that it visits.
  kActivationPasses,
  kRoutingPasses,
  kExpertEvenness,   // the shape of the gamma distribution of the experts' popularity
  kExpertImbalance,  // what the busiest device of an expert-parallel group has over the mean
  // Between devices.
  kCollectiveTime,  // microseconds
  kLinkShare,
  kPcieCollectiveTime,
  kPcieShare,
  kRankStall,      // the share of other data-parallel ranks' prompts that a rank waits for
  kDecodeOverlap,  // how far the stages of a pipeline work at once
  kPromptOverlap,
  // System memory.
  kCoreRate,  // GB/s that the cores would take in from endlessly fast memory
  kHostLayerTime,
  kHostCopyShare,
  // The first token.
  kFirstTime,        // microseconds
  kPromptTokenTime,  // microseconds, outside the device
  kFirstSteps,       // decode steps waited for
  kRankSteps,        // more of those, where data-parallel ranks wait to take prompts in together
  kBurstShare,       // of a closed loop's requests, those that arrive together
  // The logarithm of a range's high end over the estimate.
  kNextSpread,
  kFirstSpread,
};
inline constexpr std::size_t kTermCount = std::to_underlying(Term::kFirstSpread) + 1;

struct Terms {
  std::array<double, kTermCount> values = {};

  double operator[](Term term) const { return values[std::to_underlying(term)]; }
  double& operator[](Term term) { return values[std::to_underlying(term)]; }
};

struct TermTable {
  struct Set {
    std::string_view name;
    Terms terms;  // 1 where the cell is empty
  };
  std::vector<Set> sets;

  // The text must outlive the table.
  static TermTable parse(std::string_view text);

  [[nodiscard]] const Set* find(std::string_view name) const;
  [[nodiscard]] Terms product(std::string_view names) const;  // with spaces between; unknown ones are passed over
};

const TermTable& fitted_terms();

}  // namespace kvcalc::speed
