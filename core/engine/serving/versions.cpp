#include "engine/serving/versions.hpp"

#include <algorithm>
#include <array>
#include <charconv>

namespace kvcalc {
namespace {

using enum Rule;

constexpr int release(int major, int minor, int patch = 0) { return (((major * 1000) + minor) * 1000) + patch; }

struct Change {
  std::string_view engine;
  Rule rule;
  int since;
};

// Numbers are the engines' own pull requests. Where only a date is known, the next release stands for it.
constexpr auto kChanges = std::to_array<Change>({
    {"vllm", kChecked, release(0, 8)},              // the V1 engine
    {"vllm", kGroupsPadToQuarter, release(0, 12)},  // #29303
    {"vllm", kKeepsExpertWorkspace, release(0, 14)},
    {"vllm", kNemotronStateType, release(0, 13)},
    {"vllm", kLeanSampler, release(0, 17)},      // #33538
    {"vllm", kGroupsPadToHalf, release(0, 18)},  // #36684
    {"vllm", kLargerLibraries, release(0, 18)},
    {"vllm", kChargesGraphs, release(0, 20)},  // #38284
    {"vllm", kNeedsBlockPerSequence, release(0, 20)},
    {"vllm", kTokensFromConcurrency, release(0, 20, 1)},  // #41069
    {"vllm", kTwoStepsInFlight, release(0, 26)},          // #47728
    {"vllm", kStatePrefixCaching, release(0, 28)},        // #50991
    {"vllm", kLargestBatch, release(0, 28)},
    {"vllm", kStateCheckpoint, release(0, 32)},

    {"sglang", kChecked, release(0, 4)},
    {"sglang", kReserveFormula, release(0, 5, 3)},  // #10372
    {"sglang", kStateBuffers, release(0, 5, 15)},
    {"sglang", kLargerSmallCardBatch, release(0, 5, 20)},  // #37898

    {"trtllm", kChecked, release(0, 16)},
    {"trtllm", kPyTorchBackend, release(1, 0)},
    {"trtllm", kPoolsByLayerKind, release(1, 3)},
});

}  // namespace

std::optional<int> release_of(std::string_view version) {
  if (version.starts_with('v') || version.starts_with('V')) version.remove_prefix(1);
  std::array<int, 3> parts{};
  std::size_t count = 0;
  for (bool more = true; more && count < parts.size(); ++count) {
    const auto [end, error] = std::from_chars(version.data(), version.data() + version.size(), parts[count]);
    if (error != std::errc()) break;
    if (parts[count] < 0 || parts[count] > 999) return std::nullopt;
    version.remove_prefix(static_cast<std::size_t>(end - version.data()));
    more = version.starts_with('.');
    if (more) version.remove_prefix(1);
  }
  return count >= 2 ? std::optional(release(parts[0], parts[1], parts[2])) : std::nullopt;
}

bool has_rule(const Engine& engine, int release, Rule rule) {
  return std::ranges::any_of(kChanges, [&](const Change& change) {
    return change.rule == rule && change.engine == engine.id && release >= change.since;
  });
}

}  // namespace kvcalc
