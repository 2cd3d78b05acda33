#include <algorithm>

#include "engine/llamacpp/file_type.hpp"
#include "engine/llamacpp/llamacpp.hpp"
#include "engine/llamacpp/server.hpp"

namespace kvcalc::llamacpp {
namespace {

bool is_repository(const std::string& file) {
  return std::ranges::count(file, '/') == 1 && lowercase(file).contains("-gguf") && !file.ends_with(".gguf");
}

void name_model(const std::string& file, CommandLine& line) {
  line.flag(file.contains("://") ? "--model-url" : is_repository(file) ? "--hf-repo" : "--model").model(file);
}

// A repository's mmproj file is loaded unasked.
void write_encoders(const Server& server, const std::string& file, CommandLine& line) {
  const LlamaCppOptions& options = server.options;
  const bool loaded = loads_encoders(*server.footprint.model, options);
  if (!options.encoders_file.empty() && loaded) {
    line.flag(options.encoders_file.contains("://") ? "--mmproj-url" : "--mmproj").model(options.encoders_file);
  } else if (!is_repository(file) && loaded) {
    line.flag("--mmproj", "mmproj-F16.gguf");
  } else if (is_repository(file) && !loaded && options.encoders != LlamaCppOptions::Encoders::kIfAny) {
    line.flag("--no-mmproj");
  }
  if (!options.encoders_on_device) line.flag("--no-mmproj-offload");
}

void write_draft(const Server& server, CommandLine& line) {
  const Draft& draft = server.draft;
  const LlamaCppOptions& options = server.options;
  if (draft.method.empty() || options.draft_tokens == 0) return;
  const std::string_view kind = draft.method == "draft_model" ? "simple" : draft.method;
  line.flag("--spec-type", kind == "ngram" ? "ngram-mod" : cat("draft-", kind));
  if (!draft.footprint) return;
  const Model* given = server.footprint.model->draft.get();
  if (given != nullptr || kind != "mtp" || !options.draft_file.empty()) {
    const std::string file = !options.draft_file.empty() ? options.draft_file
                             : given                     ? file_name(*given, "")
                                                         : "draft.gguf";
    line.flag(is_repository(file) ? "--hf-repo-draft" : "--model-draft").model(file);
  }
  line.flag("--spec-draft-n-max", digits(options.draft_tokens));
}

void write_placement(const Server& server, CommandLine& line) {
  const LlamaCppOptions& options = server.options;
  line.flag("--n-gpu-layers", options.gpu_layers ? digits(*options.gpu_layers) : "all");
  if (options.cpu_expert_layers >= count_of(server.footprint.architecture.layers)) {
    line.flag("--cpu-moe");
  } else if (options.cpu_expert_layers > 0) {
    line.flag("--n-cpu-moe", digits(options.cpu_expert_layers));
  }
  if (options.cpu_mlp_layers > 0)
    line.flag("--n-cpu-ffn", digits(std::min(options.cpu_mlp_layers, count_of(server.footprint.architecture.layers))));
  if (options.expert_cache > Bytes()) line.flag("--moe-cache-mib", digits(options.expert_cache / kMiB));
  if (!options.cache_on_device) line.flag("--no-kv-offload");
  std::string shares;
  for (const double share : server.shares) {
    append_item(shares, decimal(share, share == Count(checked::truncate(share)).real() ? 0 : 4), ",");
  }
  if (server.shares.size() > 1) line.flag("--tensor-split", shares);
}

}  // namespace

Result<std::string> write_launch(const Footprint& footprint, const Scenario& scenario, Count context) {
  const auto& options = scenario.options<LlamaCppOptions>();
  const Server server = KVCALC_TRY(start_server(footprint, scenario, context));
  const Cells cells = server.cells_for_users(context);
  CommandLine line("llama-server");
  if (footprint.layout.replicas > 1) {
    line.comment(cat("Start ", footprint.layout.replicas, " of these, each with its own devices and port."));
  }
  const std::string file = file_of(footprint, options.file);
  name_model(file, line);
  write_encoders(server, file, line);
  line.flag("--ctx-size", digits(cells.per_stream * (options.unified ? 1 : cells.slots)));
  line.flag("--parallel", digits(cells.slots));
  if (options.unified) line.flag("--kv-unified");
  if (options.ubatch > kDefaultBatch) line.flag("--batch-size", digits(options.ubatch));
  if (options.ubatch != LlamaCppOptions().ubatch) line.flag("--ubatch-size", digits(options.ubatch));
  if (footprint.key_format->name != "fp16") line.flag("--cache-type-k", ggml_name(footprint.key_format->name));
  if (footprint.value_format->name != "fp16") line.flag("--cache-type-v", ggml_name(footprint.value_format->name));
  line.flag("--flash-attn", server.rules.flash_attention ? "on" : "off");
  if (options.full_windows) line.flag("--swa-full");
  write_placement(server, line);
  write_draft(server, line);
  return line.text();
}

}  // namespace kvcalc::llamacpp
