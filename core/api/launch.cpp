#include <tuple>

#include "api/handlers.hpp"
#include "deploy_file/given.hpp"

namespace kvcalc {

// For a host that turns a file into ordinary settings. Of several servers it reads the first, unless one is chosen.
Result<Json> ask_read_launch(const Request& request) {
  const Settings given = KVCALC_TRY(read_settings(request.body["settings"]));
  OwnFile file = KVCALC_TRY(read_own_file(request.bytes, given, request.body["yaml"]));
  KVCALC_TRY(choose_server(file, given["server"].empty() ? "1" : given["server"]));
  Json servers = Json::array();
  for (const deploy_file::Server& server : file.servers) servers.push(server.name);
  Json result = Json::object({{"servers", std::move(servers)}, {"server", file.server().name}});
  Result<ServerLaunch> server = launch_of(file, file.server());
  // The servers stay on offer beside one that cannot be read.
  if (!server) return std::move(result.set("problem", server.error().message));
  GivenLaunch read{.launch = std::move(server->launch)};
  result.set("named_model", read.launch.model);
  // A name that tells no model is left as it is.
  std::ignore = settle_model(read, server->served_name, request.body["models"]);
  result.set("model", read.launch.model);
  return std::move(result.set("settings", settings_of(read.launch).to_json()));
}

}  // namespace kvcalc
