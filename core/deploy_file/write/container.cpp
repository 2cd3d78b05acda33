// The engine's command as a compose file or a Kubernetes manifest.
#include <algorithm>

#include "deploy_file/comments.hpp"
#include "deploy_file/script/expand.hpp"
#include "deploy_file/write/wanted.hpp"
#include "engine/engine.hpp"

namespace kvcalc::deploy_file {
namespace {

constexpr Count kDevicesOfMachine = 8;

// Both fill in variables after a $, and take $$ for a plain one.
std::string yaml_text(std::string_view text) {
  std::string doubled;
  for (const char character : text) doubled.append(character == '$' ? 2 : 1, character);
  return Json(doubled).dump();
}

std::string image_of(const Dialect& dialect, const Wanted& wanted) {
  const std::string_view stated = wanted.scenario.engine_version;
  std::string version(stated.empty() ? wanted.scenario.engine->newest_version : stated);
  if (version.starts_with('v') || version.starts_with('b')) version.erase(0, 1);
  if (std::ranges::count(version, '.') == 1) version += ".0";
  std::string image(dialect.image);
  const std::size_t at = image.find('{');
  if (image.ends_with("{tag}")) version.insert(0, version.contains('.') ? "v" : "b");
  return image.replace(at, image.size() - at, version);
}

class Writer {
 public:
  Writer(const Wanted& wanted, const Server& server, const std::string& command)
      : server_(server),
        is_amd_(wanted.scenario.device.vendor == "amd"),
        devices_(wanted.devices_of_copy()),
        port_(digits(server.dialect->port)) {
    Reading reading;
    const WordList words = split_words(reading, Traced::made_up(command), Notation::kShell);
    for (const Word& word : std::span(words).first(words.size() - std::min(server.words.size(), words.size()))) {
      if (!word.text.contains('=')) append_item(program_, yaml_text(word.text == "python" ? "python3" : word.text));
    }
    if (!server.dialect->entrypoint.empty()) program_ = yaml_text(server.dialect->entrypoint);
  }

  // Compose gives every replica of a service the same devices, so each copy is a service.
  [[nodiscard]] std::string compose(Count copies) const {
    std::string text = "services:";
    for (Count copy = 0; copy < copies; copy += 1) {
      std::string ids;
      for (Count id = copy * devices_; id < (copy + 1) * devices_; id += 1) append_item(ids, digits(id), ",");
      text += cat("\n  llm", copies > 1 ? cat("-", copy + 1) : "", ":\n    image: ", yaml_text(server_.image),
                  "\n    entrypoint: [", program_, "]\n    command:", arguments("      "),
                  "\n    environment:\n      - HF_TOKEN", is_amd_ ? cat("\n      - ROCR_VISIBLE_DEVICES=", ids) : "");
      for (const Word& variable : server_.variables) text += cat("\n      - ", yaml_text(variable.text));
      text += cat("\n    ports: [\"127.0.0.1:", digits(server_.dialect->port + copy), ":", port_, "\"]\n    ipc: host",
                  reads_local_file() ? "\n    working_dir: /models\n    volumes: [\".:/models:ro\"]"
                                     : "\n    volumes: [\"~/.cache/huggingface:/root/.cache/huggingface\"]");
      text += is_amd_ ? "\n    devices: [/dev/kfd, /dev/dri]" : reservation(copies > 1 ? ids : "");
    }
    return text;
  }

  [[nodiscard]] std::string kubernetes(Count replicas) const {
    std::string variables;
    for (const Word& variable : server_.variables) {
      const std::string_view name = leading_name(variable.text);
      variables += cat("\n            - {name: ", name, ", value: ", yaml_text(variable.from(name.size() + 1)), "}");
    }
    return cat(R"(apiVersion: apps/v1
kind: Deployment
metadata: {name: llm}
spec:
  replicas: )",
               digits(replicas), R"(
  selector:
    matchLabels: {app: llm}
  template:
    metadata:
      labels: {app: llm}
    spec:
      containers:
        - name: llm
          image: )",
               yaml_text(server_.image), "\n          command: [", program_,
               "]\n          args:", arguments("            "), R"(
          env:
            - name: HF_TOKEN
              valueFrom:
                secretKeyRef: {name: hf-token, key: token, optional: true})",
               variables, "\n          ports: [{containerPort: ", port_,
               "}]\n          readinessProbe:\n            httpGet: {path: /health, port: ", port_,
               "}\n          resources:\n            limits:\n              ", is_amd_ ? "amd" : "nvidia",
               ".com/gpu: ", digits(devices_), R"(
          volumeMounts: [{name: shm, mountPath: /dev/shm}]
      volumes: [{name: shm, emptyDir: {medium: Memory}}]
---
apiVersion: v1
kind: Service
metadata: {name: llm}
spec:
  selector: {app: llm}
  ports: [{port: )",
               port_, "}]");
  }

  [[nodiscard]] bool reads_local_file() const {
    return std::ranges::any_of(server_.words, [](const Word& word) { return word.text.ends_with(".gguf"); });
  }

 private:
  [[nodiscard]] std::string arguments(std::string_view indent) const {
    std::string list;
    for (const Word& word : server_.words) list += cat("\n", indent, "- ", yaml_text(word.text));
    for (const std::string_view word : {"--host", "0.0.0.0", "--port", port_.c_str()}) {
      list += cat("\n", indent, "- ", yaml_text(word));
    }
    return list;
  }

  [[nodiscard]] std::string reservation(std::string_view ids) const {
    std::string list;
    for (const std::string_view id : split(ids, ',')) append_item(list, yaml_text(id));
    return cat(
        "\n    deploy:\n      resources:\n        reservations:\n          devices:\n            - driver: nvidia",
        "\n              capabilities: [gpu]\n              ",
        ids.empty() ? cat("count: ", digits(devices_)) : cat("device_ids: [", list, "]"));
  }

  const Server& server_;
  bool is_amd_;
  Count devices_;
  std::string port_;
  std::string program_;
};

}  // namespace

Result<WrittenLaunch> write_container(const Wanted& wanted, std::string_view form) {
  const Engine& engine = *wanted.scenario.engine;
  const std::string_view vendor = wanted.scenario.device.vendor;
  if (engine.dialect->image.empty() || !(vendor.empty() || has_word("nvidia amd", vendor))) {
    return refuse("No container is written for ", engine.name, " on this device, so this is its command.");
  }
  const std::string command = KVCALC_TRY(wanted.command(wanted.settings));
  Server server = KVCALC_TRY(read_own_file(command, {}, {})).server();
  const bool is_compose = form == "compose";
  const Layout& layout = wanted.scenario.layout;
  const Count copies = is_compose && layout.devices() > kDevicesOfMachine ? 1 : layout.replicas;
  server.image = image_of(*engine.dialect, wanted);
  server.gpus = word_of(Traced::made_up(is_compose && vendor == "amd" ? "" : digits(wanted.devices_of_copy())));
  server.replicas = word_of(Traced::made_up(digits(copies)));
  const Writer writer(wanted, server, command);

  std::string comments;
  for (const std::string& remark : remarks_in(command)) {
    if (!remark.starts_with("Start ") || copies < layout.replicas) comments += cat("# ", remark, "\n");
  }
  if (vendor == "amd") comments += "# Put the engine's ROCm image in the place of this one.\n";
  if (!is_compose && writer.reads_local_file())
    comments += "# Mount a volume that holds the model's file, and give its path.\n";
  const Settings unsaid = wanted.unsaid(KVCALC_TRY(wanted.read_back(server)));
  if (!unsaid.entries().empty()) comments += cat("# ", comment_text(unsaid), "\n");
  return WrittenLaunch{is_compose ? "compose" : "kubernetes",
                       comments + (is_compose ? writer.compose(copies) : writer.kubernetes(copies))};
}

}  // namespace kvcalc::deploy_file
