// A command or a deployment file, and the servers that it starts.
#pragma once

#include <string>
#include <vector>

#include "base/json.hpp"
#include "deploy_file/server.hpp"
#include "engine/launch.hpp"

namespace kvcalc {

inline constexpr std::size_t kLongestFile = 256 << 10;

struct OwnFile {
  std::string text;
  std::vector<deploy_file::Server> servers;  // at least one, with distinct names
  std::vector<bool> passed_over;             // the bytes of messages, and of branches that are not taken
  std::size_t chosen = 0;

  [[nodiscard]] const deploy_file::Server& server() const { return servers[chosen]; }
};

// `given` may hold variables, and an engine for a text that names none. `parsed_yaml` is the request's "yaml".
Result<OwnFile> read_own_file(std::string_view text, const Settings& given, JsonView parsed_yaml);

// By its name or its number. Without either, a file must start only one.
Result<> choose_server(OwnFile& file, std::string_view wanted);

struct ServerLaunch {
  Launch launch;                      // what could not be read is among its unmodelled flags
  std::string served_name;            // that clients ask for
  std::vector<std::string> warnings;  // whole sentences
  Settings overruled = {};            // what its flags say, where a comment says otherwise
  bool lacks_gpus = false;            // its flags use more than the file asks for
};

Result<ServerLaunch> launch_of(const OwnFile& file, const deploy_file::Server& server);

}  // namespace kvcalc
