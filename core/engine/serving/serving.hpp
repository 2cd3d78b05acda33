// What vLLM, SGLang and TensorRT-LLM have in common: defaults, refusals, and the choice of the fullest stage.
#pragma once

#include <functional>
#include <string_view>

#include "engine/engine.hpp"
#include "engine/serving/facts.hpp"
#include "engine/serving/options.hpp"
#include "size/footprint.hpp"
#include "size/working.hpp"

namespace kvcalc {

inline constexpr Count kHalfBits = 16;

// One question to an engine.
struct Serving {
  const Footprint& footprint;
  const Scenario& scenario;
  Count context;
  std::size_t stage_index = 0;  // whose device is meant, where they differ

  [[nodiscard]] const Architecture& architecture() const { return footprint.architecture; }
  [[nodiscard]] const Device& device() const { return scenario.device_of_stage(stage_index); }
  [[nodiscard]] const Layout& layout() const { return footprint.layout; }
  [[nodiscard]] const EngineOptions& options() const { return scenario.options<EngineOptions>(); }
  [[nodiscard]] const ServingFacts& facts() const { return footprint.resolved.derived.get<ServingFacts>(); }
  [[nodiscard]] std::string_view weight_format() const { return footprint.resolved.weight_format; }
  [[nodiscard]] bool follows(Release change) const { return facts().release >= change.number(); }
  [[nodiscard]] const Draft& draft() const { return facts().draft; }
  [[nodiscard]] bool is_first(const Stage& stage) const { return &stage == &footprint.stages.front(); }
  [[nodiscard]] bool is_last(const Stage& stage) const { return &stage == &footprint.stages.back(); }
  [[nodiscard]] bool runs_encoders() const { return facts().encoders > Bytes(); }

  [[nodiscard]] const CachePart* find_part(CachePart::Holds holds) const;  // null if no layer has one
  [[nodiscard]] bool has_state() const;
  [[nodiscard]] double share_of_layers(const Stage& stage) const;
  [[nodiscard]] bool spreads_whole_experts() const;
};

Count layer_count(const Stage& stage);

// Lifts the limits that the user set on requests and tokens; failing that, offloads weights.
std::vector<Proposal> propose_serving(const Deployment& deployment, Count context);

// Proposes a setting's default: alone, and with the change to max-requests that the list starts with.
void propose_default(std::string_view setting, const std::string& label, std::vector<Proposal>& proposals);

// Hopper and later boards joined by a switch, and AMD's like; a custom device as large as those.
bool is_switched(const Device& device);
bool is_hopper(const Device& device);
bool is_server_blackwell(const Device& device);

using StagePlanner = std::function<Plan(const Serving& serving, const Stage& stage, Working* working)>;

// Refuses what the engine cannot run or has no rule for.
Result<> check_serving(const Serving& serving);

// Checks, and plans the stage that holds the fewest requests.
Result<Plan> plan_fullest_stage(const Serving& serving, const StagePlanner& planner, Working* working);

// Whether tensor parallelism would cut through the blocks of a matrix that share a scale.
bool cuts_scale_blocks(const Serving& serving, Count width, Count tp);

// Sets a plan's counts from what one pool holds by memory, with the pool as predicted and at its lowest.
void count_requests(const Serving& serving, Count by_memory, Count at_lowest, Count most_running, Plan& plan,
                    Working* working);

void note_kept_windows(const Serving& serving, bool frees_windows, Plan& plan);

// The labels that plans and logs share.
namespace figure {
inline constexpr std::string_view kWeights = "Weights";
inline constexpr std::string_view kActivations = "Peak activations";
inline constexpr std::string_view kOutsideTorch = "Outside PyTorch";
inline constexpr std::string_view kGraphs = "CUDA graphs";
inline constexpr std::string_view kFreeBefore = "Free before loading";
inline constexpr std::string_view kShare = "Memory share";
inline constexpr std::string_view kPool = "Cache pool";
inline constexpr std::string_view kBlockSize = "Block size";
inline constexpr std::string_view kTokens = "Tokens";
inline constexpr std::string_view kWindowTokens = "Window tokens";
inline constexpr std::string_view kStateSlots = "State slots";
inline constexpr std::string_view kConcurrency = "Maximum concurrency";
inline constexpr std::string_view kRunning = "Running requests";
}  // namespace figure

}  // namespace kvcalc
