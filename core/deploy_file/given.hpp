// The command, source, server and variables of a request, read.
#pragma once

#include <memory>
#include <string>
#include <vector>

#include "deploy_file/own_file.hpp"

namespace kvcalc {

struct GivenLaunch {
  Launch launch;                        // empty without a command; its model is a preset's id where that is clear
  std::shared_ptr<const OwnFile> file;  // to hand back; null if there is none
  std::vector<std::string> notes;
  std::vector<std::string> warnings;
  std::vector<std::string> guesses;
  Settings overruled = {};         // see ServerLaunch
  bool stands_for_models = false;  // the request's one model was an Ollama tag
  bool lacks_gpus = false;         // its flags use more than the file asks for
};

// `models` and `parsed_yaml` are the request's.
Result<GivenLaunch> read_given_launch(const Settings& given, JsonView models, JsonView parsed_yaml);

// Settles which model a launch or a log is about, and says so wherever its name is not simply that model's.
Result<> settle_model(GivenLaunch& given, std::string_view served_name, JsonView models);

}  // namespace kvcalc
