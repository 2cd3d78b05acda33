// What a link to Capacity needs if it names an engine, and one to Traffic, which asks the engines what they offer.
#include "../binding.hpp"
#include "engine/sizing_engines.hpp"

namespace kvcalc {
namespace {

constexpr auto kRoutes = std::to_array<Route>({
    {"grid", ask_grid},
    {"workload", ask_workload},
    {"workload_presets", ask_workload_presets},
    {"read_link", ask_read_link},
    {"write_link", ask_write_link},
});

const Parts& parts_with_engines() {
  static const Parts parts = [] {
    Parts sizing = sizing_parts();
    sizing.engines = sizing_engines();
    return sizing;
  }();
  return parts;
}

}  // namespace

EMSCRIPTEN_BINDINGS(engines) { bind_routes<kRoutes, parts_with_engines>(); }

}  // namespace kvcalc
