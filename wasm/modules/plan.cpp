// What a link to the Plan view needs.
#include "../binding.hpp"

namespace kvcalc {

constexpr auto kRoutes = std::to_array<Route>({
    {"plan", ask_plan},
    {"read_link", ask_read_link},
    {"write_link", ask_write_link},
});

EMSCRIPTEN_BINDINGS(plan) { bind_routes<kRoutes, sizing_parts>(); }

}  // namespace kvcalc
