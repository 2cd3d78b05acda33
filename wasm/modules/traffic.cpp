// What a link to the Traffic view needs.
#include "../binding.hpp"

namespace kvcalc {

constexpr auto kRoutes = std::to_array<Route>({
    {"workload", ask_workload},
    {"workload_presets", ask_workload_presets},
    {"read_link", ask_read_link},
    {"write_link", ask_write_link},
});

EMSCRIPTEN_BINDINGS(traffic) { bind_routes<kRoutes, sizing_parts>(); }

}  // namespace kvcalc
