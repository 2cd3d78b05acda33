// Looks through any YAML for servers. It knows no kinds of resource, only what a container or a set of flags looks
// like.
#include "deploy_file/yaml/walk.hpp"

#include <algorithm>
#include <span>
#include <utility>

#include "base/units.hpp"

namespace kvcalc::deploy_file {
namespace {

// They hold no server of their own, though they may speak of one.
constexpr std::string_view kPassedOver =
    "x-* metadata status *Probe healthcheck lifecycle initContainers description guide macros cmdStop outputs";
constexpr std::string_view kNotStarted = "CustomResourceDefinition ConfigMap Secret";

// In the order that they are tried, until one finds a server.
enum class Pass { kContainers, kValues, kScripts };

struct Walk {
  Reading& reading;
  Pass pass;
  const ConfigMaps& maps;

  void visit(const Node& node, Surroundings around, bool is_root = false) {
    const Reading::Level level(reading);
    if (!level || !reading.spend(around.scope.bytes())) return;
    for (const Node& item : node.items()) visit(item, around);
    if (node.is_list() || !enter(node, around)) return;
    const std::size_t found_before = reading.servers.size();
    if (pass == Pass::kContainers && node.first_of("image command cmd args entrypoint")) {
      read_container_node(reading, node, around, maps);
    } else if (pass == Pass::kValues && node.is_mapping()) {
      read_values(reading, node, around, is_root);
    } else if (pass == Pass::kScripts && node.text().contains(" -") && node.text().contains("serve")) {
      read_script(reading, node.word(), around.scope, node.inside());
    }
    for (Server& server : std::span(reading.servers).subspan(found_before)) {
      if (!around.name.empty()) server.name = around.name;
      if (server.replicas.empty()) server.replicas = around.replicas;
      server.nodes = around.nodes;
    }
    if (reading.servers.size() > found_before) return;
    const bool names_children = around.name.empty() && !is_root;
    for (const auto& [key, value] : node.members()) {
      if (is_listed(kPassedOver, key.text())) continue;
      Surroundings inner = around;
      if (names_children && value.is_mapping()) inner.name = key.text();
      inner.is_kubernetes |= key.text() == "containers";
      // The workers of a group repeat its leader's command.
      if (key.text() != "workerTemplate" || !node["leaderTemplate"]) visit(value, std::move(inner));
    }
  }

  // Takes what the node says of everything in it. False if nothing in it is started.
  bool enter(const Node& node, Surroundings& around) {
    if (!node.is_mapping()) return true;
    if (node["apiVersion"]) around = {.name = std::string(node["metadata"]["name"].text()), .is_kubernetes = true};
    if (const std::string_view name = node["name"].text(); !name.empty() && !node["services"]) {
      around.name = around.name.empty() || around.name == name ? std::string(name) : cat(around.name, "/", name);
    }
    if (const Node replicas = node["deploy"] ? node["deploy"]["replicas"] : node.first_of("replicas minReplicas"))
      around.replicas = replicas.word();
    if (node["workerTemplate"]) around.nodes = parse_tokens(node["size"].text()).value_or(1);
    read_variables(reading, node.first_of(pass == Pass::kScripts ? "envs env" : "macros"), around.scope, around.scope);
    return pass == Pass::kScripts || !has_word(kNotStarted, node["kind"].text());
  }
};

void read_notebook(Reading& reading, const Node& cells, const Scope& scope) {
  Traced python;
  for (const Node& cell : cells.items()) {
    if (cell["cell_type"].text() != "code") continue;
    Traced code = cell["source"].word();
    for (const Node& line : cell["source"].items()) code.add(line.word());
    Scope own = scope;
    code.text.starts_with("%%bash") || code.text.starts_with("%%sh") ? read_script(reading, code, own, Notation::kBare)
                                                                     : void(python.add(code).add("\n"));
  }
  read_python(reading, python, scope);
}

}  // namespace

void read_yaml(Reading& reading, const Traced& text, const Scope& scope) {
  const Reading::Level level(reading);
  Node::File file{reading, text};
  const std::vector<Node> documents = documents_of(file);
  ConfigMaps maps;
  for (const Node& document : documents) {
    if (document["cells"]) return read_notebook(reading, document["cells"], scope);
    if (document["kind"].text() != "ConfigMap") continue;
    maps[std::string(document["metadata"]["name"].text())] = document["data"];
    for (const auto& [key, value] : document["data"].members()) reading.files[std::string(key.text())] = value.word();
  }
  const std::size_t found_before = reading.servers.size();
  const auto is_started = [](const Server& server) { return server.evidence != Server::Evidence::kMention; };
  for (const Pass pass : {Pass::kContainers, Pass::kValues, Pass::kScripts}) {
    if (std::ranges::any_of(std::span(reading.servers).subspan(found_before), is_started)) return;
    for (const Node& document : documents) Walk{reading, pass, maps}.visit(document, {.scope = scope}, true);
  }
  // A ConfigMap on its own may hold a whole configuration.
  for (const auto& [name, inner] :
       reading.servers.size() == found_before ? std::exchange(reading.files, {}) : decltype(reading.files)()) {
    if (name.ends_with(".yaml") || name.ends_with(".yml")) read_yaml(reading, inner, scope);
  }
}

}  // namespace kvcalc::deploy_file
