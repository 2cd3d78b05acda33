#include <algorithm>

#include "engine/launch/shell.hpp"
#include "engine/llamacpp/file_type.hpp"
#include "engine/ollama/options.hpp"
#include "engine/ollama/row.hpp"
#include "engine/ollama/runner.hpp"
#include "engine/ollama/source.hpp"

namespace kvcalc::ollama {
namespace {

constexpr std::string_view kCreated = "my-model";

std::string server_command(const Started& started) {
  const llamacpp::Server& server = started.server;
  const Scenario& scenario = server.scenario;
  CommandLine line("ollama serve &");
  if (scenario.layout.replicas > 1) {
    line.comment(cat("Start ", scenario.layout.replicas, " of these, each with its own devices and OLLAMA_HOST."));
  }
  line.variable("OLLAMA_CONTEXT_LENGTH", digits(started.slot_context));
  line.variable("OLLAMA_NUM_PARALLEL", digits(server.cells_for_users(started.slot_context).slots));
  if (is_stated(scenario, "flash-attn")) {
    line.variable("OLLAMA_FLASH_ATTENTION", scenario.options<LlamaCppOptions>().flash_attention ? "1" : "0");
  }
  if (const std::string_view cache = server.footprint.key_format->name; cache != "fp16") {
    line.variable("OLLAMA_KV_CACHE_TYPE", cache);
  }
  if (scenario.reserve) line.variable("OLLAMA_GPU_OVERHEAD", digits(scenario.reserve->count()));
  if (server.options.cpu_expert_layers > 0)
    line.variable("LLAMA_ARG_N_CPU_MOE", digits(server.options.cpu_expert_layers));
  if (scenario.layout.pp > 1) {
    std::string devices;
    for (Count device = 0; device < scenario.layout.pp; device += 1) append_item(devices, digits(device), ",");
    line.variable(scenario.device.vendor == "amd" ? "ROCR_VISIBLE_DEVICES" : "CUDA_VISIBLE_DEVICES", devices);
    line.variable("OLLAMA_SCHED_SPREAD", "1");
  }
  return line.text();
}

std::string parameters_of(const llamacpp::Server& server) {
  std::string lines;
  if (server.options.gpu_layers) lines += cat("PARAMETER num_gpu ", digits(*server.options.gpu_layers), "\n");
  if (is_stated(server.scenario, "ubatch")) lines += cat("PARAMETER num_batch ", digits(server.options.ubatch), "\n");
  return lines;
}

}  // namespace

Result<std::string> write_launch(const Footprint& footprint, const Scenario& scenario, Count context) {
  const Started started = KVCALC_TRY(start(footprint, scenario, context));
  Source source = source_of(footprint, scenario);
  const std::string parameters = parameters_of(started.server);
  const std::string server = cat(server_command(started), "\nsleep 5\n");
  if (!source.is_file && parameters.empty()) return cat(server, CommandLine("ollama run").model(source.name).text());

  // Nothing in the name may end its line, or its quotes.
  std::erase_if(source.name, [](unsigned char letter) { return letter < ' ' || letter == '"'; });
  const std::string_view quote = source.name.contains(' ') ? "\"" : "";
  return cat(server, "cat > Modelfile <<'EOF'\nFROM ", quote, source.name, quote, "\n", parameters,
             "EOF\nollama create ", kCreated, "\nollama run ", kCreated);
}

}  // namespace kvcalc::ollama
