// The whole core: every route, with every part.
#include <array>

#include "api/handlers.hpp"
#include "api/model_entry.hpp"
#include "deploy_file/write/written.hpp"
#include "kvcalc.hpp"
#include "read/presets.hpp"

namespace kvcalc {
namespace {

constexpr auto kRoutes = std::to_array<Route>({
    {"catalog", ask_catalog},
    {"read_link", ask_read_link},
    {"write_link", ask_write_link},
    {"grid", ask_grid},
    {"inspect", ask_inspect},
    {"fit", ask_fit},
    {"plan", ask_plan},
    {"models", ask_models},
    {"log", ask_log},
    {"check", ask_check},
    {"blank_secrets", ask_blank_secrets},
    {"read_paste", ask_read_paste},
    {"read_config", ask_read_config},
    {"write_model", ask_write_model},
    {"preset", ask_preset},
    {"read_launch", ask_read_launch},
    {"add_quantisation", ask_add_quantisation},
    {"add_safetensors", ask_add_safetensors},
    {"gguf_size", ask_gguf_size},
    {"read_gguf", ask_read_gguf},
    {"workload", ask_workload},
    {"workload_presets", ask_workload_presets},
});

}  // namespace

const Parts& all_parts() {
  static const Parts parts{engines(), read_model_entry, read_given_launch, full_preset_id, write_out, ask_log};
  return parts;
}

Result<Question> read_question(JsonView body, std::string_view view) {
  return read_question(Request{body, {}, all_parts()}, view);
}

Result<Question> build_question(const Launch& launch, const Settings& given, JsonView models, std::string_view view) {
  return build_question(all_parts(), launch, given, models, view);
}

std::string respond(std::string_view request, std::string_view bytes) {
  return respond_from(kRoutes, all_parts(), request, bytes);
}

}  // namespace kvcalc
