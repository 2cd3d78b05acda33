#include <algorithm>
#include <utility>

#include "deploy_file/script/expand.hpp"
#include "deploy_file/yaml/walk.hpp"

namespace kvcalc::deploy_file {
namespace {

// Compose fills in ${NAME} from the host, before any shell sees it.
Word interpolated(Reading& reading, Word word, Scope& host) {
  static_cast<Traced&>(word) = Expander{reading, host}.text(word);
  return word;
}

// Kubernetes fills in $(NAME) from the container's variables, and leaves any other as it is.
Word substituted(Reading& reading, Word word, const Scope& scope) {
  Traced out;
  for (std::size_t at = 0; at < word.size() && reading.spend(1); ++at) {
    const std::string_view name = word.from(at).starts_with("$(") ? leading_name(word.from(at + 2)) : "";
    const WordList* value = word.from(at + 2 + name.size()).starts_with(')') ? scope.find(name) : nullptr;
    if (value != nullptr) {
      reading.spend(out.add(joined(*value)).size());
      at += name.size() + 2;
    } else {
      out.add(word, word.from(at).starts_with("$$") ? ++at : at);
    }
  }
  static_cast<Traced&>(word) = std::move(out);
  return word;
}

Scope kubernetes_environment(Reading& reading, const Node& node, const ConfigMaps& maps) {
  Scope scope;
  const auto data_of = [&](const Node& reference) {
    const auto found = maps.find(reference["name"].text());
    return found == maps.end() ? Node() : found->second;
  };
  for (const Node& source : node["envFrom"].items()) {
    const Node reference = source["configMapRef"];
    if (reference && !data_of(reference)) scope.unseen = cat("the ConfigMap ", reference["name"].text());
    for (const auto& [key, value] : data_of(reference).members()) scope.set(key.text(), value.word());
  }
  for (const Node& variable : node["env"].items()) {
    const std::string_view name = variable["name"].text();
    const Node reference = variable["valueFrom"]["configMapKeyRef"];
    const Node value = reference ? data_of(reference)[reference["key"].text()] : variable["value"];
    const bool is_known = value || !variable["valueFrom"];
    scope.set(name, is_known ? substituted(reading, value.word(), scope) : unknown_variable(name));
  }
  return scope;
}

WordList compose_words(Reading& reading, const Node& node, Scope& host) {
  if (node.is_scalar()) return split_words(reading, interpolated(reading, node.word(), host), node.inside());
  WordList words = node.words();
  for (Word& word : words) word = interpolated(reading, word, host);
  return words;
}

// Written as a list of one line, as some tools allow.
void split_lines_of_flags(Reading& reading, WordList& words) {
  if (words.size() != 1 || !words.front().text.contains(" -")) return;
  if (words.front().text.starts_with('-')) words = split_words(reading, words.front(), Notation::kBare);
}

Container kubernetes_container(Reading& reading, const Node& node, const ConfigMaps& maps) {
  Container container{.entrypoint = node["command"].words(),
                      .arguments = node["args"].words(),
                      .environment = kubernetes_environment(reading, node, maps)};
  for (WordList* words : {&container.entrypoint, &container.arguments}) {
    for (Word& word : *words) word = substituted(reading, word, container.environment);
  }
  return container;
}

Container compose_container(Reading& reading, const Node& node, Scope& host) {
  Container container{.entrypoint = compose_words(reading, node["entrypoint"], host),
                      .arguments = compose_words(reading, node.first_of("command cmd"), host)};
  for (Word& word : compose_words(reading, node["args"], host)) container.arguments.push_back(std::move(word));
  read_variables(reading, node.first_of("environment env"), host, container.environment);
  if (const Node file = node["env_file"]) {
    const Node first = file.is_list() && !file.items().empty() ? file.items().front() : file;
    container.environment.unseen = first.is_scalar() ? base_name(first.text()) : "its env_file";
  }
  return container;
}

}  // namespace

void read_variables(Reading& reading, const Node& node, Scope host, Scope& into) {
  reading.spend(host.bytes());
  const auto set = [&](std::string_view name, const Node& value) {
    if (!value.is_scalar()) return;
    into.set(name, interpolated(reading, value.word(), host));
    if (!host.find(name)) host.set(name, joined(*into.find(name)));  // a macro may use an earlier one
  };
  for (const auto& [key, value] : node.members()) set(key.text(), value);
  for (const Node& item : node.items()) {
    if (item.is_mapping()) set(item["name"].text(), item["value"]);
    if (item.is_scalar() && !into.assign(interpolated(reading, item.word(), host))) {
      const WordList* passed = host.find(item.text());
      if (passed != nullptr) into.variables[std::string(item.text())] = *passed;
    }
  }
}

Word gpus_of(const Node& node) {
  const Node resources = node["resources"] ? node["resources"] : node["deploy"]["resources"];
  for (const Node& amounts : {resources["limits"], resources["requests"]}) {
    for (const auto& [key, value] : amounts.members()) {
      if (key.text().ends_with("/gpu") || key.text() == "gpu") return value.word();
    }
  }
  for (const Node& device : resources["reservations"]["devices"].items()) {
    if (device["count"]) return device["count"].word();
    Count ids = 0;
    for (const Node& id : device["device_ids"].items()) {
      if (id.text().contains('$')) return {};
      ids += count_of(split(id.text(), ','));
    }
    if (ids > 0) return word_of(Traced::made_up(digits(ids)));
  }
  return node.first_of("gpus requestGPU gpuCount").word();
}

void read_container_node(Reading& reading, const Node& node, const Surroundings& around, const ConfigMaps& maps) {
  Scope host = around.scope;
  const bool is_kubernetes = around.is_kubernetes || (node["args"].is_list() && !node["command"].is_scalar());
  Container container =
      is_kubernetes ? kubernetes_container(reading, node, maps) : compose_container(reading, node, host);
  split_lines_of_flags(reading, container.arguments);
  const Node image = node["image"];
  container.image = image.is_mapping() ? cat(image["repository"].text(), ":", image["tag"].text())
                                       : interpolated(reading, image.word(), host).text;
  container.gpus = interpolated(reading, gpus_of(node), host);
  // Without an image, flags alone are left to the reader of values, which also finds the model beside them.
  const bool has_program = !container.entrypoint.empty() ||
                           (!container.arguments.empty() && !container.arguments.front().text.starts_with('-'));
  const bool has_words = !container.entrypoint.empty() || !container.arguments.empty();
  if (image.is_scalar() || node["build"] || has_program || (has_words && node["command"]))
    read_container(reading, container);
}

}  // namespace kvcalc::deploy_file
