// One server that a file starts, before its flags are given a meaning.
#pragma once

#include <string>
#include <vector>

#include "deploy_file/traced.hpp"
#include "engine/launch/dialect.hpp"

namespace kvcalc::deploy_file {

struct Server {
  // Only the servers with the best evidence in a file count.
  enum class Evidence {
    kMention,  // an engine's name with nothing to serve
    kFlags,    // an engine's flags after a program or image that is not known
    kNamed,
  };

  const Dialect* dialect = nullptr;
  Evidence evidence = Evidence::kNamed;
  std::string name;
  std::string program;
  std::string image;
  WordList words;      // after the program
  WordList variables;  // NAME=value, of those that the engine reads

  Word gpus;  // that each copy asks for: a count, or the ids as one
  Count nodes = 1;
  Word replicas;

  std::string unseen_variables;      // a file of them that is not in the text
  std::vector<std::string> unread;   // what may change memory, and could not be read
  std::vector<std::string> remarks;  // whole sentences
};

std::vector<Argument> arguments_of(const Server& server);
Traced value_of(const Server& server, const Argument& argument);

}  // namespace kvcalc::deploy_file
