#include "engine/llamacpp/split.hpp"

#include <algorithm>
#include <numeric>

namespace kvcalc::llamacpp {
namespace {

constexpr int kHalvings = 24;
constexpr double kLeastRoom = 1 << 20;

// The weights and cache of each block that goes to a device.
std::vector<double> block_sizes(const Server& server, const Cells& cells) {
  const Blocks blocks(server.footprint, server.scenario, server.rules, server.options);
  std::vector<double> sizes;
  Placement kept_back;
  for (Count block = blocks.count() - blocks.on_devices(); block < blocks.count(); block += 1) {
    Holding holding;
    blocks.add(block, holding, kept_back);
    sizes.push_back((holding.weights + holding.caches.bytes(cells)).real());
  }
  return sizes;
}

// Each device in turn takes blocks up to `fill` times its room, but at least one. The last takes what is left.
std::vector<double> deal(const std::vector<double>& sizes, const std::vector<double>& rooms, double fill, bool& fits) {
  std::vector<double> counts(rooms.size());
  std::size_t next = 0;
  double held = 0;
  for (std::size_t device = 0; device < rooms.size(); ++device) {
    const std::size_t later = rooms.size() - 1 - device;
    for (held = 0; next + later < sizes.size(); ++counts[device]) {
      if (counts[device] > 0 && later > 0 && held + sizes[next] > rooms[device] * fill) break;
      held += sizes[next++];
    }
  }
  fits = held <= rooms.back() * fill;
  return counts;
}

}  // namespace

std::vector<double> suited_shares(const Server& server, const Cells& cells) {
  const std::vector<double> sizes = block_sizes(server, cells);
  std::vector<double> rooms;
  for (std::size_t device = 0; device < server.shares.size(); ++device) {
    const Load load = server.load(device, cells);
    rooms.push_back(
        std::max((load.memory - load.kept - load.buffers.high - load.holding->encoders).real(), kLeastRoom));
  }
  if (sizes.size() < rooms.size()) return server.shares;
  double too_little = 0;
  double enough = std::accumulate(sizes.begin(), sizes.end(), 0.0) / *std::ranges::max_element(rooms);
  bool fits = false;
  for (int halving = 0; halving < kHalvings; ++halving) {
    const double middle = (too_little + enough) / 2;
    deal(sizes, rooms, middle, fits);
    (fits ? enough : too_little) = middle;
  }
  return deal(sizes, rooms, enough, fits);
}

}  // namespace kvcalc::llamacpp
