#include "engine/launch.hpp"

#include "deploy_file/own_file.hpp"
#include "engine/engine.hpp"

namespace kvcalc {

Result<Launch> read_launch(std::string_view command, JsonView parsed_yaml) {
  OwnFile file = KVCALC_TRY(read_own_file(command, {}, parsed_yaml));
  KVCALC_TRY(choose_server(file, ""));
  return KVCALC_TRY(launch_of(file, file.server())).launch;
}

Result<std::string> write_launch(const Footprint& footprint, const Scenario& scenario, Count context) {
  if (scenario.engine == nullptr) return refuse_setting("engine", "Choose an engine to get its launch command.");
  return scenario.engine->write_launch(footprint, scenario, context);
}

}  // namespace kvcalc
