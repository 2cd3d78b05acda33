// What the readers of YAML share.
#pragma once

#include <map>
#include <string>

#include "deploy_file/yaml/node.hpp"

namespace kvcalc::deploy_file {

// What a node takes from the nodes around it.
struct Surroundings {
  std::string name;
  Word replicas;
  Count nodes = 1;
  bool is_kubernetes = false;
  Scope scope;  // the host's variables, and the file's own macros
};

using ConfigMaps = std::map<std::string, Node, std::less<>>;  // their data, by name

// A compose service, a Kubernetes container or a model of llama-swap. Other mappings add no server.
void read_container_node(Reading& reading, const Node& node, const Surroundings& around, const ConfigMaps& maps);

// A chart's values, a custom resource or an engine's configuration. False if the mapping describes several servers.
bool read_values(Reading& reading, const Node& node, const Surroundings& around, bool is_root);

// A mapping, a list of NAME=value, or a list of {name, value}.
void read_variables(Reading& reading, const Node& node, Scope host, Scope& into);

Word gpus_of(const Node& node);

}  // namespace kvcalc::deploy_file
