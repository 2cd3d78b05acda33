// YAML that gives flags as keys: an engine's own configuration, a chart's values, a custom resource.
#include <algorithm>
#include <cctype>
#include <span>
#include <utility>

#include "deploy_file/script/expand.hpp"
#include "deploy_file/yaml/walk.hpp"
#include "engine/engine.hpp"

namespace kvcalc::deploy_file {
namespace {

constexpr std::string_view kModelKeys = "modelURL modelUrl modelId modelUri storageUri model modelName uri url";
constexpr std::string_view kModelSchemes = "hf:// huggingface://";
// Too common to be taken for flags, outside an engine's own configuration.
constexpr std::string_view kPlainWords = "--config --device --parallel --set --model";

// maxModelLen and max_model_len are --max-model-len.
std::string flag_of_key(std::string_view key) {
  std::string flag = "--";
  const std::size_t lora = key.find("LoRA");
  for (std::size_t at = 0; at < key.size(); ++at) {
    const auto is_upper = [&](std::size_t index) { return std::isupper(static_cast<unsigned char>(key[index])) != 0; };
    if (at > 0 && is_upper(at) && !is_upper(at - 1) && key[at - 1] != '_' &&
        (lora == std::string_view::npos || at != lora + 2))
      flag += '-';
    flag += key[at] == '_' ? '-' : key[at];
  }
  return key.starts_with('-') ? std::string(key) : lowercase(flag);
}

Word flag_word(std::string_view flag, const Node::Member& member, Notation notation) {
  const Span key = member.key.place();
  const Span value = member.value.place();
  Traced text = Traced::made_up(cat(flag, "="));
  text.origins.front().at = key.empty() ? Origin::kNowhere : static_cast<std::int32_t>(key.begin);
  text.add(member.value.as_json());
  return {std::move(text), key.empty() || value.end < key.end ? Span() : Span{key.begin, value.end}, notation};
}

bool is_unset(const Node& value) {
  return value.is_scalar() && (value.text().empty() || has_word("null ~", value.text()));
}

bool is_read_by(const Dialect& dialect, std::string_view flag, bool by_rule = false) {
  return find_flag(dialect, flag) != nullptr || (!by_rule && is_listed(dialect.unmodelled, flag));
}

bool any_engine_reads(std::string_view flag, bool by_rule = false) {
  return !has_word(kPlainWords, flag) && std::ranges::any_of(engines(), [&](const Engine* engine) {
    return engine->dialect != nullptr && is_read_by(*engine->dialect, flag, by_rule);
  });
}

// Every key is a flag. An engine that has --set takes those of a section by their paths.
WordList config_words(const Node& root, const Dialect* dialect) {
  WordList words;
  for (const Node::Member& member : root.members()) {
    const std::string flag = flag_of_key(member.key.text());
    const bool is_section =
        member.value.is_mapping() && dialect != nullptr && !find_flag(*dialect, flag) && find_flag(*dialect, "--set");
    if (!is_section && !is_unset(member.value)) words.push_back(flag_word(flag, member, Notation::kKey));
    for (const Node::Member& inner : is_section ? member.value.members() : std::vector<Node::Member>()) {
      words.push_back(flag_word(cat("--set=", member.key.text(), ".", inner.key.text()), inner, Notation::kKey));
    }
  }
  return words;
}

// Collects what a mapping, and the mappings in it, say of one server.
struct Values {
  Reading& reading;
  WordList keys = {};
  WordList listed = {};
  Word model = {};
  std::size_t model_rank = std::string_view::npos;
  std::string hint = {};
  std::string image = {};
  Scope variables = {};
  Word gpus = {};
  Word replicas = {};
  bool is_of_several = false;

  void gather(const Node& node) {
    const Reading::Level level(reading);
    if (!level || node["enabled"].text() == "false") return;
    if (gpus.empty()) gpus = gpus_of(node);
    if (replicas.empty()) replicas = node.first_of("replicaCount replicas").word();
    if (node["image"]["name"] && image.empty()) image = node["image"]["name"].text();
    if (node["repository"] && image.empty()) image = cat(node["repository"].text(), ":", node["tag"].text());
    for (const Node::Member& member : node.members()) take(member);
  }

  void take(const Node::Member& member) {
    const std::string_view key = member.key.text();
    const Node& value = member.value;
    const std::string flag = flag_of_key(key);
    if (is_unset(value) || key == "resources") return;
    hint += cat(" ", key, " ", has_word("engine image repository runtime backend", key) ? value.text() : "");
    if (key == "image" && value.is_scalar()) image = value.text();
    if (key == "env" || key == "environment") {
      read_variables(reading, value, {}, variables);
    } else if (value.is_scalar() && has_word(kModelKeys, key)) {
      take_model(member);
    } else if (any_engine_reads(flag) && value["enabled"].text() != "false") {
      const auto is_same = [&](const Word& word) { return word.text.starts_with(cat(flag, "=")); };
      is_of_several |= std::ranges::any_of(keys, is_same) && any_engine_reads(flag, true);
      keys.push_back(flag_word(flag, member, Notation::kChartKey));
    } else if (value.is_mapping()) {
      if (key == "model" && value["name"].text().contains('/')) take_model({member.key, value["name"]});
      gather(value);
    } else if (mentions(flag, "args flags arguments")) {
      is_of_several |= !listed.empty() && !flag.contains("extra");
      const WordList words = value.is_list() ? value.words() : split_words(reading, value.word(), value.inside());
      listed.insert(listed.end(), words.begin(), words.end());
    }
  }

  void take_model(const Node::Member& member) {
    const std::string_view name = member.value.text();
    const std::size_t rank = cat(" ", kModelKeys, " ").find(cat(" ", member.key.text(), " "));
    const bool has_scheme = mentions(name, kModelSchemes);
    if (rank >= model_rank || name.starts_with("http")) return;
    model_rank = rank;
    model = word_of(member.value.word().part(has_scheme ? name.find("://") + 3 : 0));
  }
};

bool is_engine_config(const Node& root) {
  const std::vector<Node::Member> members = root.members();
  return !root["apiVersion"] && !root["image"] && std::ranges::any_of(members, [](const Node::Member& member) {
    return member.key.text() == lowercase(member.key.text()) && any_engine_reads(flag_of_key(member.key.text()));
  });
}

}  // namespace

bool read_values(Reading& reading, const Node& node, const Surroundings& around, bool is_root) {
  const std::size_t found_before = reading.servers.size();
  if (is_root && is_engine_config(node)) {
    read_flags(reading, config_words(node, nullptr), {}, "");
    if (reading.servers.size() == found_before) return false;
    reading.servers.back().words = config_words(node, reading.servers.back().dialect);
    return true;
  }
  Values values{reading};
  values.gather(node);
  if (values.is_of_several) return false;
  WordList words = values.keys;
  words.insert(words.end(), values.listed.begin(), values.listed.end());
  if (words.empty() && (values.model.empty() || values.image.empty())) return false;
  if (!values.model.empty()) words.insert(words.begin(), word_of(Traced::made_up("--model=").add(values.model)));
  read_flags(reading, words, values.variables, cat(values.hint, " ", around.name));
  for (Server& server : std::span(reading.servers).subspan(found_before)) {
    // A chart's own key may be spelt like a flag of another engine.
    std::erase_if(server.words, [&](const Word& word) {
      const std::string_view flag = word.from(0).substr(0, word.text.find('='));
      return word.notation == Notation::kChartKey && !is_read_by(*server.dialect, flag) &&
             !any_engine_reads(flag, true);
    });
    server.image = values.image;
    server.gpus = values.gpus;
    server.replicas = values.replicas;
  }
  return reading.servers.size() > found_before;
}

WordList read_engine_config(Reading& reading, const Traced& text, const Dialect& dialect) {
  Node::File file{reading, text};
  const std::vector<Node> documents = documents_of(file);
  return documents.empty() ? WordList() : config_words(documents.front(), &dialect);
}

}  // namespace kvcalc::deploy_file
