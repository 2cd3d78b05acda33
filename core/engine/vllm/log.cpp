// The lines of vLLM's start-up log.
#include "engine/log/scan.hpp"
#include "engine/serving/flags.hpp"
#include "engine/serving/versions.hpp"
#include "engine/vllm/vllm.hpp"

namespace kvcalc::vllm {
namespace {

using enum Figure::Unit;

constexpr std::string_view kEngineFields =
    "model dtype tensor_parallel_size pipeline_parallel_size data_parallel_size decode_context_parallel_size";

Result<Launch> read_flags(std::string_view text) {
  std::vector<Argument> fields = fields_of(last_after(text, "non-default args: "));
  // The engine's own line has what defaults and the model's config came to.
  for (Argument& field : fields_of(last_after(text, ") with config: "))) {
    if (field.name == "max_seq_len") fields.push_back({"max_model_len", field.value});
    const bool is_size_of_one = field.name.ends_with("_size") && field.value == "1";
    const bool is_wanted = has_word(kEngineFields, field.name) || field.name == "kv_cache_dtype" ||
                           field.name == "enable_prefix_caching" ||
                           (field.name == "enforce_eager" && field.value == "True");
    if (is_wanted && !is_size_of_one) fields.push_back(std::move(field));
  }
  const auto add = [&](const char* name, std::optional<double> number) {
    if (number) fields.push_back({name, digits(checked::truncate(*number))});
  };
  add("max_num_batched_tokens", number_after(text, "enabled with max_num_batched_tokens="));
  add("max_model_len", number_after(text, "Maximum concurrency for "));
  // A length of -1 asks for the longest that fits, which a later line has given.
  std::erase_if(fields, [](const Argument& field) { return field.name == "max_model_len" && field.value == "-1"; });
  return read_logged_fields(kDialect, std::move(fields));
}

void read_version(std::string_view text, Launch& launch) {
  for (const std::string_view phrase : {"LLM engine (v", "vLLM API server version "}) {
    std::string_view rest = last_after(text, phrase);
    const std::string_view version = trim(take_until(rest, ')'));
    // A build from source without its tags calls itself 0.1.dev.
    if (!release_of(version) || version.starts_with("0.1.dev")) continue;
    launch.settings.set("engine-version", version);
    return;
  }
}

// "Free memory on device (78.68/79.19 GiB) on startup. Desired GPU memory utilization is (0.95, 75.23 GiB). Actual …"
void read_summary(std::string_view text, std::optional<double> weights, StartupLog& log) {
  const std::string_view line = last_after(text, "Free memory on device");
  if (const auto total = number_before(line, " GiB) on startup")) log.launch.settings.set("memory", gib_text(*total));
  if (const auto share = number_after(line, "utilization is ("))
    log.launch.settings.set("memory-share", decimal(*share, 4));

  const std::optional<double> graphs = number_after(text, "Estimated CUDA graph memory: ").or_else([&] {
    return number_before(text, " GiB (estimated)");
  });
  const std::optional<double> consumed = number_before(line, " GiB for consumed memory");
  const std::optional<double> peak = number_before(line, " GiB for peak activation");
  // The newer wording counts the graphs in the peak, and the weights with what is outside PyTorch.
  add_figure(log, figure::kActivations, kBytes, consumed && peak ? *peak - graphs.value_or(0) : peak);
  add_figure(log, figure::kOutsideTorch, kBytes,
             consumed && weights ? *consumed - *weights : number_before(line, " GiB for non-torch"));
  add_figure(log, figure::kGraphs, kBytes, graphs);
}

// An extensible pool's "Available" line is only what it reserves before warm-up.
std::optional<double> pool_of(std::string_view text) {
  for (const std::string_view phrase : {"Extended KV cache to ", "torch reservation growth); "}) {
    if (const auto gib = number_after(last_after(text, phrase), " blocks (")) return gib;
  }
  return least_after(text, "Available KV cache memory: ");
}

}  // namespace

Result<StartupLog> read_log(std::string_view text) {
  text = last_start(text, "non-default args: ", "Model loading took");
  StartupLog log{.launch = KVCALC_TRY(read_flags(text))};
  read_version(text, log.launch);
  const std::optional<double> weights = number_after(text, "Model loading took ");
  add_figure(log, figure::kWeights, kBytes, weights);
  read_summary(text, weights, log);

  const std::optional<double> pool = pool_of(text);
  add_figure(log, figure::kPool, kBytes, pool);
  add_figure(log, figure::kBlockSize, kCount, number_after(text, "attention block size to "));
  add_figure(log, figure::kTokens, kCount, least_after(text, "KV cache size: "));
  add_figure(log, figure::kConcurrency, kRatio, least_after(text, " tokens per request: "));
  if (pool > 0) log.measured.set("kv-pool", gib_text(*pool));
  return log;
}

}  // namespace kvcalc::vllm
