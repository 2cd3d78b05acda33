// What a link to the Capacity view needs.
#include "../binding.hpp"

namespace kvcalc {

constexpr auto kRoutes = std::to_array<Route>({
    {"grid", ask_grid},
    {"read_link", ask_read_link},
    {"write_link", ask_write_link},
});

EMSCRIPTEN_BINDINGS(capacity) { bind_routes<kRoutes, sizing_parts>(); }

}  // namespace kvcalc
