// Writes down the model of a link's config, for the modules that have no reader.
#include "../binding.hpp"
#include "api/model_entry.hpp"

namespace kvcalc {
namespace {

constexpr auto kRoutes = std::to_array<Route>({{"write_model", ask_write_model}});

const Parts& reading_parts() {
  static constexpr Parts kParts{.read_model = read_config_entry};
  return kParts;
}

}  // namespace

EMSCRIPTEN_BINDINGS(reader) { bind_routes<kRoutes, reading_parts>(); }

}  // namespace kvcalc
