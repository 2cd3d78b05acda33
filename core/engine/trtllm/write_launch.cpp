// The command that starts trtllm-serve, in the flags of the release that it names.
#include "engine/serving/flags.hpp"
#include "engine/trtllm/trtllm.hpp"
#include "engine/trtllm/versions.hpp"

namespace kvcalc::trtllm {
namespace {

// Before --set, an option with no flag of its own could only come from a file.
void write_option(CommandLine& line, const Serving& serving, std::string_view path, std::string_view value) {
  if (serving.follows(since::kSetFlag)) {
    line.flag("--set", cat(path, "=", value));
  } else {
    line.comment(cat("Set ", path, " to ", value, " in a YAML file, and name that with --extra_llm_api_options."));
  }
}

void write_switch(CommandLine& line, const Serving& serving, std::string_view name) {
  if (serving.follows(since::kFlagsForOptions)) {
    line.flag(cat("--", name));
  } else {
    write_option(line, serving, name, "true");
  }
}

void write_layout(CommandLine& line, const Serving& serving) {
  const Layout& layout = serving.layout();
  write_size(line, "--tp_size", layout.tp * layout.dp);
  write_size(line, "--pp_size", layout.pp);
  std::string sizes;
  for (const Count size : layout.stage_layers) append_item(sizes, digits(size), ",");
  if (!sizes.empty()) write_option(line, serving, "pp_partition", cat("[", sizes, "]"));
  if (layout.dp > 1) write_switch(line, serving, "enable_attention_dp");
  if (serving.spreads_whole_experts()) write_size(line, "--ep_size", layout.tp * layout.dp);
}

void write_cache(CommandLine& line, const Serving& serving) {
  const EngineOptions& options = serving.options();
  const std::string_view type = serving.footprint.key_format->name;
  if (!has_word("fp8 nvfp4", type)) {
    if (type == "int8" || !serving.footprint.model->cache_scheme.empty())
      line.comment(cat("No flag asks for a cache of ", type, ": the checkpoint's own settings must."));
  } else if (serving.follows(since::kFlagsForOptions)) {
    line.flag("--kv_cache_dtype", type);
  } else {
    write_option(line, serving, "kv_cache_config.dtype", type);
  }
  write_number(line, "--kv_cache_free_gpu_memory_fraction", options.memory_share);
  if (options.block_size) write_option(line, serving, "kv_cache_config.tokens_per_block", digits(*options.block_size));
  if (options.pool_tokens) write_option(line, serving, "kv_cache_config.max_tokens", digits(*options.pool_tokens));
  if (serving.scenario.prefix_caching == false)
    write_option(line, serving, "kv_cache_config.enable_block_reuse", "false");
}

void write_speculation(CommandLine& line, const Serving& serving) {
  const Draft& draft = serving.draft();
  if (draft.tokens == 0) return;
  write_option(line, serving, "speculative_config.decoding_type", decoding_type(draft.method));
  write_option(line, serving, "speculative_config.max_draft_len", digits(draft.tokens));
  if (draft.is_separate) write_option(line, serving, "speculative_config.speculative_model", draft_name(line, draft));
}

}  // namespace

std::string_view decoding_type(std::string_view method) {
  for (std::string_view row : {"mtp MTP", "eagle3 Eagle3", "draft_model DraftTarget", "ngram NGram"}) {
    if (take_until(row, ' ') == method) return row;
  }
  return {};
}

Result<std::string> write_launch(const Footprint& footprint, const Scenario& scenario, Count context) {
  const Serving serving{footprint, scenario, context};
  const EngineOptions& options = serving.options();
  CommandLine line = start_command(serving, "trtllm-serve", "");
  line.model(footprint.model->name).flag("--max_seq_len", digits(context));
  write_layout(line, serving);
  write_cache(line, serving);
  write_count(line, "--max_num_tokens", options.batch_tokens);
  write_count(line, "--max_batch_size", options.max_requests);
  // Without it, a prompt longer than one step is rejected.
  if (context > options.batch_tokens.value_or(kDefaultBatchTokens))
    write_switch(line, serving, "enable_chunked_prefill");
  write_speculation(line, serving);
  return line.text();
}

}  // namespace kvcalc::trtllm
