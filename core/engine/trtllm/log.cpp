// The lines of TensorRT-LLM's start-up log. A trial cache comes first, so the last of each line counts.
#include <array>

#include "engine/log/scan.hpp"
#include "engine/serving/flags.hpp"
#include "engine/serving/versions.hpp"
#include "engine/trtllm/trtllm.hpp"

namespace kvcalc::trtllm {
namespace {

using enum Failure::Kind;
using enum Figure::Unit;

// From _torch/pyexecutor/py_executor_creator.py, which names what it could not create.
constexpr auto kMessages = std::to_array<Sign>({
    {"be created: Model resources|be created: Initial KV|be created: Additional executor", kProfiling},
    {"be created: Model|be created: Draft model", kLoading},
    {"be created: KV cache", kCache},
    {"be created: Sampler", kSampler},
    {"Executor creation failed due to insufficient GPU memory", kSomewhere},
});
constexpr Signs kSigns{.messages = kMessages, .ready = "Application startup complete"};

// It has no one line of flags: each row is a flag, then a phrase that its value follows.
constexpr std::string_view kPhrases[] = {
    "tp_size MPI size: ",
    "tp_size tensor_parallel_size=",
    "tp_size 'tensor_parallel_size': ",
    "pp_size pipeline_parallel_size=",
    "pp_size 'pipeline_parallel_size': ",
    "max_seq_len maxSequenceLen: ",
    "max_seq_len max_seq_len=",
    "max_num_tokens maxNumTokens: ",
    "max_num_tokens max_num_tokens=",
    "max_batch_size maxBatchSize: ",
    "max_batch_size max_batch_size=",
    "free_gpu_memory_fraction fraction is set ",
};

Result<Launch> read_flags(std::string_view text) {
  std::vector<Argument> fields;
  for (std::string_view phrase : kPhrases) {
    const std::string_view name = take_until(phrase, ' ');
    const std::optional<double> number = number_after(text, phrase);
    if (number > 0) fields.push_back({std::string(name), decimal(*number, *number < 1 ? 4 : 0)});
  }
  if (text.contains("enable_attention_dp=True")) fields.push_back({"enable_attention_dp", "True"});
  for (const std::string_view phrase :
       {"kv_cache_quant_algo=<QuantAlgo.FP8", "dtype='fp8'", "kv_cache_dtype=\"fp8\""}) {
    if (text.contains(phrase)) fields.push_back({"kv_cache_dtype", "fp8"});
  }
  return read_logged_fields(kDialect, std::move(fields));
}

}  // namespace

Result<StartupLog> read_log(std::string_view text) {
  StartupLog log{.launch = KVCALC_TRY(read_flags(text)), .failure = read_failure(text, kSigns)};
  Settings& settings = log.launch.settings;
  std::string_view version = last_after(text, "LLM version: ");
  version = version.substr(0, version.find_first_of(" \\\""));
  if (release_of(version)) settings.set("engine-version", version);
  const std::optional<double> total =
      number_after(text, "device total memory ").or_else([&] { return number_after(text, "paged kv cache: total: "); });
  if (const auto stated = number_after(text, "Total GPU memory (GiB): ")) settings.set("memory", gib_text(*stated));
  if (total > 0) settings.set("memory", gib_text(*total));

  add_figure(log, figure::kWeights, kBytes,
             number_after(text, "model weights (inside torch) in memory usage profiling: "));
  std::optional<double> pool = number_before(text, " GiB for max tokens in paged KV cache");
  for (const std::string_view phrase : {"device quota set to ", "Estimated max memory in KV cache : "}) {
    if (!pool) pool = number_after(text, phrase);
  }
  add_figure(log, figure::kPool, kBytes, pool);
  if (pool > 0) log.measured.set("kv-pool", gib_text(*pool));
  const std::optional<double> block = number_after(text, "Number of tokens per block: ");
  if (block >= 1) settings.set("block-size", digits(checked::truncate(*block)));
  add_figure(log, figure::kTokens, kCount, number_after(text, "max tokens in paged KV cache ("));
  return log;
}

}  // namespace kvcalc::trtllm
