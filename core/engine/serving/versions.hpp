// The rules that differ by version.
#pragma once

#include <optional>
#include <string_view>

#include "engine/engine.hpp"

namespace kvcalc {

enum class Rule {
  kChecked,  // older releases have no rules here

  kGroupsPadToQuarter,  // a group is as large as the commonest kind of layer, if that is under 1.25 × the rarest
  kKeepsExpertWorkspace,
  kNemotronStateType,  // the config's own is honoured
  kLeanSampler,
  kGroupsPadToHalf,  // under 1.5 ×
  kLargerLibraries,
  kChargesGraphs,  // and the default utilization is 0.92
  kNeedsBlockPerSequence,
  kTokensFromConcurrency,
  kTwoStepsInFlight,
  kStatePrefixCaching,  // on by default, in align mode
  kLargestBatch,
  kStateCheckpoint,  // Mamba-2 keeps a third state while it reads a prompt

  kReserveFormula,
  kStateBuffers,
  kLargerSmallCardBatch,

  kPyTorchBackend,
  kPoolsByLayerKind,
};

// Orders versions: "0.20.1rc1.dev9" gives 20,001. A pre-release counts as its release.
std::optional<int> release_of(std::string_view version);

bool has_rule(const Engine& engine, int release, Rule rule);

}  // namespace kvcalc
