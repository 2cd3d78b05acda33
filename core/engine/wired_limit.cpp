#include "engine/wired_limit.hpp"

#include <algorithm>

namespace kvcalc {
namespace {

constexpr Count kPartsForOneLeft = 16;  // a large Mac keeps a sixteenth, not just the least

}  // namespace

std::optional<Proposal> raise_wired_limit(const Scenario& scenario, Settings base) {
  const Device& device = scenario.device;
  const Bytes most = device.shared - std::max(kLeftToSystem, device.shared / kPartsForOneLeft);
  if (device.vendor != "apple" || most <= device.memory) return std::nullopt;
  const std::string mebibytes = digits(most / kMiB);
  return Proposal{cat("Let the GPU use more of the memory (sudo sysctl iogpu.wired_limit_mb=", mebibytes, ")"),
                  base.set("memory", cat(mebibytes, "MiB"))};
}

}  // namespace kvcalc
