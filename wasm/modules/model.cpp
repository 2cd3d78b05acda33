// What a link to the Model view needs.
#include "../binding.hpp"

namespace kvcalc {

constexpr auto kRoutes = std::to_array<Route>({
    {"inspect", ask_inspect},
    {"read_link", ask_read_link},
    {"write_link", ask_write_link},
});

EMSCRIPTEN_BINDINGS(model) { bind_routes<kRoutes, sizing_parts>(); }

}  // namespace kvcalc
