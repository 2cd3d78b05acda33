#include <algorithm>
#include <cctype>

#include "engine/llamacpp/llamacpp.hpp"
#include "engine/llamacpp/server.hpp"

namespace kvcalc::llamacpp {
namespace {

// ggml says f16 where kvcalc says fp16.
std::string ggml_name(std::string_view format) {
  return format.starts_with("fp") ? cat("f", format.substr(2)) : cat(format);
}

// A config has no GGUF file, so it gets the name that converting it would give.
std::string file_of(const Footprint& footprint, const Scenario& scenario) {
  const Model& model = *footprint.model;
  const std::string_view format = footprint.resolved.weight_format;
  const std::string& stated = scenario.options<LlamaCppOptions>().file;
  const bool is_gguf = !model.gguf_architecture.empty();
  if (!stated.empty() && (format.empty() || format == format_in_name(stated))) return stated;
  std::string_view stem = std::string_view(model.name).substr(model.name.rfind('/') + 1);
  if (stem.ends_with(".gguf") || stem.ends_with(".json")) stem.remove_suffix(5);
  if (is_gguf && format.empty()) return cat(stem, ".gguf");
  std::string type = ggml_name(format);
  for (char& letter : type) letter = static_cast<char>(std::toupper(static_cast<unsigned char>(letter)));
  return cat(stem, type.empty() ? "" : "-", type, ".gguf");
}

void name_model(const std::string& file, CommandLine& line) {
  const bool is_repository =
      std::ranges::count(file, '/') == 1 && lowercase(file).contains("-gguf") && !file.ends_with(".gguf");
  line.flag(file.contains("://") ? "--model-url" : is_repository ? "--hf-repo" : "--model").model(file);
}

Result<> write_placement(const Footprint& footprint, const Scenario& scenario, CommandLine& line) {
  const auto& options = scenario.options<LlamaCppOptions>();
  line.flag("--n-gpu-layers", options.gpu_layers ? digits(*options.gpu_layers) : "all");
  if (options.cpu_expert_layers >= count_of(footprint.architecture.layers)) {
    line.flag("--cpu-moe");
  } else if (options.cpu_expert_layers > 0) {
    line.flag("--n-cpu-moe", digits(options.cpu_expert_layers));
  }
  if (!options.cache_on_device) line.flag("--no-kv-offload");
  std::string shares;
  for (const double share : KVCALC_TRY(device_shares(footprint, scenario))) {
    append_item(shares, decimal(share, share == Count(checked::truncate(share)).real() ? 0 : 4), ",");
  }
  if (footprint.layout.pp > 1) line.flag("--tensor-split", shares);
  return {};
}

}  // namespace

Result<std::string> write_launch(const Footprint& footprint, const Scenario& scenario, Count context) {
  const auto& options = scenario.options<LlamaCppOptions>();
  const Server server = KVCALC_TRY(start_server(footprint, scenario));
  const Cells cells = server.cells_for_users(context);
  CommandLine line("llama-server");
  if (footprint.layout.replicas > 1) {
    line.comment(cat("Start ", footprint.layout.replicas, " of these, each with its own devices and port."));
  }
  name_model(file_of(footprint, scenario), line);
  line.flag("--ctx-size", digits(cells.per_stream * (options.unified ? 1 : cells.slots)));
  line.flag("--parallel", digits(cells.slots));
  if (options.unified) line.flag("--kv-unified");
  if (options.ubatch > 2048) line.flag("--batch-size", digits(options.ubatch));
  if (options.ubatch != LlamaCppOptions().ubatch) line.flag("--ubatch-size", digits(options.ubatch));
  if (footprint.key_format->name != "fp16") line.flag("--cache-type-k", ggml_name(footprint.key_format->name));
  if (footprint.value_format->name != "fp16") line.flag("--cache-type-v", ggml_name(footprint.value_format->name));
  line.flag("--flash-attn", server.rules.flash_attention ? "on" : "off");
  if (options.full_windows) line.flag("--swa-full");
  KVCALC_TRY(write_placement(footprint, scenario, line));
  return line.text();
}

}  // namespace kvcalc::llamacpp
