// The lines of vLLM's start-up log.
#include <array>

#include "engine/log/metrics.hpp"
#include "engine/log/scan.hpp"
#include "engine/serving/flags.hpp"
#include "engine/serving/versions.hpp"
#include "engine/vllm/vllm.hpp"

namespace kvcalc::vllm {
namespace {

using enum Failure::Kind;
using enum Figure::Unit;

// From v1/core/kv_cache_utils.py, v1/worker and config/model.py.
constexpr auto kMessages = std::to_array<Sign>({
    {"KV cache is needed|can be stored in KV cache", kLengthPastPool},
    {"is greater than the derived max_model_len", kLengthPastModel},
    {"No available memory for the cache blocks", kNoPool},
    {"less than desired GPU memory utilization", kMemoryInUse},
    {"exceeds available Mamba cache blocks", kStateBlocks},
    {"out of memory occurred when warming up", kSampler},
    {"Failed to load model - not enough GPU memory", kLoading},
});
constexpr auto kStages = std::to_array<Sign>({
    {"Starting to load model|, in load_model", kLoading},
    {"Model loading took|, in determine_available_memory|, in profile_run", kProfiling},
    {"KV cache size: |, in initialize_kv_cache", kCache},
    {"Capturing CUDA graph|, in compile_or_warm_up_model|, in capture_model|, in profile_cudagraph_memory", kGraphs},
    {"Graph capturing finished|, in _dummy_sampler_run", kSampler},
    {", in run_busy_loop|Dumping input data for V1", kServing},
});
constexpr Signs kSigns{kMessages, kStages, "Application startup complete|init engine (profile",
                       "Engine core initialization failed|EngineCore failed to start"};
constexpr MetricNames kMetrics{"vllm:request_prompt_tokens", "vllm:request_generation_tokens",
                               "vllm:num_preemptions_total"};

constexpr std::string_view kEngineFields =
    "model dtype tensor_parallel_size pipeline_parallel_size data_parallel_size decode_context_parallel_size";

// 0.9, as people write it.
std::string share_text(double share) {
  const std::string text = decimal(share, 4);
  return text.substr(0, std::max(text.find_last_not_of('0'), text.find('.') + 1) + 1);
}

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
  add("max_model_len", number_after(text, "Using max model len "));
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
    log.launch.settings.set("memory-share", share_text(*share));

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

// People break a message's lines when they quote it, so its figures are looked for in the whole text.
void read_failure_figures(std::string_view text, Failure& failure, Settings& settings) {
  if (failure.kind == kLengthPastPool) {
    failure.asked = number_after(text, "max seq len (");
    failure.needed =
        number_before(text, " GiB KV cache is needed").transform([](double gib) { return gib * kGiB.real(); });
    failure.available = size_after(last_after(text, "KV cache memory"), " (");
    failure.limit = number_after(text, failure.needed ? "model length is " : "stored in KV cache (");
  } else if (failure.kind == kLengthPastModel) {
    failure.asked = number_after(text, "User-specified max_model_len (");
    const std::string_view derived = last_after(text, "derived max_model_len (");
    failure.limit = leading_number(derived.substr(derived.find('=') + 1));
  } else if (failure.kind == kMemoryInUse) {
    const std::string_view line = last_after(text, "Free memory on device");
    failure.available = leading_number(line.substr(line.find('(') + 1)).value_or(0) * kGiB.real();
    failure.total = size_after(line, "/");
    failure.needed = size_after(last_after(text, "desired GPU memory utilization ("), ", ");
    if (const auto share = number_after(text, "desired GPU memory utilization ("))
      settings.set("memory-share", share_text(*share));
  } else if (failure.kind == kStateBlocks) {
    failure.asked = number_before(text, ") exceeds available Mamba");
    failure.limit = number_after(text, "Mamba cache blocks (");
  } else if (failure.kind == kSampler) {
    failure.asked = number_before(text, " dummy requests");
  }
  if (!failure.asked) return;
  const bool is_length = failure.kind == kLengthPastPool || failure.kind == kLengthPastModel;
  settings.set(is_length ? "context" : "max-requests", decimal(*failure.asked, 0));
}

Result<StartupLog> read_dump(std::string_view text) {
  const std::vector<Sample> caches = samples_of(text, "vllm:cache_config_info");
  const std::string_view cache = caches.empty() ? "" : caches.front().labels;
  std::vector<Argument> fields = fields_of(cache);
  std::erase_if(fields, [](const Argument& field) {
    return !has_word("cache_dtype gpu_memory_utilization enable_prefix_caching", field.name);
  });
  for (Argument& field : fields) field.name.insert(0, field.name == "cache_dtype" ? "kv_" : "");
  StartupLog log{.launch = KVCALC_TRY(read_logged_fields(kDialect, std::move(fields)))};
  KVCALC_TRY(read_metrics(text, kMetrics, log));
  const auto label = [&](std::string_view name) { return leading_number(field_of(cache, name)).value_or(0); };
  if (const double tokens = label("kv_cache_size_tokens"); tokens > 0) {
    add_figure(log, figure::kTokens, kCount, tokens);
  } else if (const double in_blocks = label("num_gpu_blocks") * label("block_size"); in_blocks > 0) {
    add_figure(log, kBlockTokensFigure, kCount, in_blocks);
  }
  return log;
}

}  // namespace

Result<StartupLog> read_log(std::string_view text) {
  if (mentions(text, "\nvllm:num_ \nvllm:cache_config") || text.starts_with("vllm:")) return read_dump(text);
  text = last_start(text, "non-default args: ", cat("Model loading took|", phrases_of(kSigns)));
  StartupLog log{.launch = KVCALC_TRY(read_flags(text))};
  read_version(text, log.launch);
  const std::optional<double> weights = number_after(text, "Model loading took ");
  add_figure(log, figure::kWeights, kBytes, weights);
  read_summary(text, weights, log);

  log.failure = read_failure(text, kSigns);
  if (log.failure) read_failure_figures(text, *log.failure, log.launch.settings);
  std::optional<double> pool = pool_of(text);
  if (log.failure && log.failure->kind == kLengthPastPool && log.failure->available) {
    pool = *log.failure->available / kGiB.real();
  }
  add_figure(log, figure::kPool, kBytes, pool);
  add_figure(log, figure::kBlockSize, kCount, number_after(text, "attention block size to "));
  add_figure(log, figure::kTokens, kCount, least_after(text, "KV cache size: "));
  add_figure(log, figure::kConcurrency, kRatio, least_after(text, " tokens per request: "));
  if (pool > 0) log.measured.set("kv-pool", gib_text(*pool));
  return log;
}

}  // namespace kvcalc::vllm
