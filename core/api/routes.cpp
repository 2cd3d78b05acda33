#include <array>
#include <utility>

#include "api/handlers.hpp"

namespace kvcalc {

Result<Json> answer_request(const Request& request) {
  const std::string_view ask = request.body["ask"].text();
  static constexpr auto kRoutes = std::to_array<std::pair<std::string_view, Handler>>({
      {"catalog", ask_catalog},
      {"read_link", ask_read_link},
      {"write_link", ask_write_link},
      {"grid_preview", ask_grid_preview},
      {"grid", ask_grid},
      {"inspect", ask_inspect},
      {"fit", ask_fit},
      {"plan", ask_plan},
      {"log", ask_log},
      {"read_config", ask_read_config},
      {"preset", ask_preset},
      {"read_launch", ask_read_launch},
      {"add_quantisation", ask_add_quantisation},
      {"add_safetensors", ask_add_safetensors},
      {"gguf_size", ask_gguf_size},
      {"read_gguf", ask_read_gguf},
      {"workload", ask_workload},
      {"workload_presets", ask_workload_presets},
  });
  for (const auto& [name, handler] : kRoutes) {
    if (name == ask) return handler(request);
  }
  return refuse("The core has no answer called ", in_quotes(ask), ".");
}

}  // namespace kvcalc
