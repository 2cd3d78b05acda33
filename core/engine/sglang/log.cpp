// The lines of SGLang's start-up log. Its "GB" is GiB.
#include <algorithm>
#include <array>

#include "engine/log/metrics.hpp"
#include "engine/log/scan.hpp"
#include "engine/serving/flags.hpp"
#include "engine/sglang/sglang.hpp"

namespace kvcalc::sglang {
namespace {

using enum Failure::Kind;
using enum Figure::Unit;

// From srt/model_executor, srt/mem_cache and srt/configs/model_config.py.
constexpr auto kMessages = std::to_array<Sign>({
    {"weights leave no GPU memory|Not enough memory. Please try to increase", kNoPool},
    {"Error: The memory capacity is unbalanced", kMemoryInUse},
    {"state cache is too small to serve", kStateSlots},
    {"Error: Warning: User-specified context_length|Error: User-specified context_length", kLengthPastModel},
});
constexpr auto kStages = std::to_array<Sign>({
    {"Load weight begin|, in load_model", kLoading},
    {"Load weight end|, in init_memory_pool", kCache},
    {"Memory pool end|graph failed: |graph begin|, in capture", kGraphs},
    {"max_total_num_tokens=|, in run_batch", kServing},
});
constexpr Signs kSigns{kMessages, kStages, "fired up and ready to roll", "Scheduler hit an exception"};
constexpr MetricNames kMetrics{"sglang:prompt_tokens_histogram", "sglang:generation_tokens_histogram",
                               "sglang:num_retracted_requests_total"};

constexpr std::string_view kArguments = "server_args=";
constexpr std::size_t kMostPools = 8;

// It prints every flag, so those at their defaults are dropped.
constexpr std::string_view kDefaults =
    "tp_size=1 pp_size=1 dcp_size=1 page_size=1 swa_full_tokens_ratio=0.8 mamba_full_memory_ratio=0.9";

Result<Launch> read_flags(std::string_view text) {
  std::string_view line = last_after(text, kArguments);
  if (line.starts_with("ServerArgs(")) take_until(line, '(');
  std::vector<Argument> fields = fields_of(line);
  std::erase_if(fields, [](const Argument& field) {
    // With DP attention the chunk that it prints is one rank's; the share beside it is all that the chunk decides.
    return field.value == "False" || field.name == "chunked_prefill_size" ||
           has_word(kDefaults, cat(field.name, "=", field.value));
  });
  if (const auto context = number_after(text, "context_len=")) {
    fields.push_back({"context_length", digits(checked::truncate(*context))});
  }
  const std::string_view cache_type = last_after(text, "KV Cache is allocated. dtype: torch.");
  if (cache_type.starts_with("float8")) fields.push_back({"kv_cache_dtype", "fp8"});
  if (cache_type.starts_with("bfloat16")) fields.push_back({"kv_cache_dtype", "bf16"});
  Launch launch = KVCALC_TRY(read_logged_fields(kDialect, std::move(fields)));
  // The share that it prints has been cut already.
  if (launch.settings["attention-backend"] == "aiter") launch.settings.set("aiter-cut", "off");
  return launch;
}

// The sum of the sizes on the lines that follow the phrase. Every rank prints the same lines, which count once.
double allocated(std::string_view text, std::string_view phrase) {
  std::vector<std::string_view> seen;
  double total = 0;
  for (std::string_view line : all_after(text, phrase)) {
    if (seen.size() == kMostPools || std::ranges::count(seen, line) > 0) continue;
    seen.push_back(line);
    for (const std::string_view item : split(line, ',')) {
      // Draft states follow the last size with no comma between.
      for (std::string_view rest = item; rest.contains(" size: "); rest = rest.substr(0, rest.rfind(" size: "))) {
        total += number_after(rest, " size: ").value_or(0);
      }
    }
  }
  return total;
}

void read_failure_figures(std::string_view text, Failure& failure, Settings& settings) {
  if (failure.kind == kNoPool) {
    failure.limit = number_after(text, "Raise --mem-fraction-static above ");
    const std::optional<double> share = number_after(failure.words, "fraction-static=").or_else([&] {
      return number_after(failure.words, "fraction_static=");
    });
    if (share && settings["memory-share"].empty()) settings.set("memory-share", decimal(*share, 3));
  } else if (failure.kind == kStateSlots) {
    failure.asked = number_after(text, "mamba_ratio=");
  } else if (failure.kind == kLengthPastModel) {
    failure.asked = number_after(text, "User-specified context_length (");
    failure.limit = number_after(text, "derived context_length (");
    if (failure.asked) settings.set("context", decimal(*failure.asked, 0));
  }
}

Result<StartupLog> read_dump(std::string_view text) {
  StartupLog log{.launch = KVCALC_TRY(read_logged_fields(kDialect, {}))};
  KVCALC_TRY(read_metrics(text, kMetrics, log));
  // Each rank gives its own.
  const std::vector<Sample> pools = samples_of(text, "sglang:max_total_num_tokens");
  if (!pools.empty()) add_figure(log, figure::kTokens, kCount, std::ranges::min(pools, {}, &Sample::value).value);
  return log;
}

}  // namespace

Result<StartupLog> read_log(std::string_view text) {
  if (mentions(text, "\nsglang:num_ \nsglang:max_total") || text.starts_with("sglang:")) return read_dump(text);
  text = last_start(text, kArguments, cat("Load weight end|", phrases_of(kSigns)));
  StartupLog log{.launch = KVCALC_TRY(read_flags(text)), .failure = read_failure(text, kSigns)};
  if (log.failure) read_failure_figures(text, *log.failure, log.launch.settings);
  // A draft model loads after the model itself, and so finds less free.
  const std::vector<std::string_view> begun = all_after(text, "Load weight begin. avail mem=");
  const std::vector<std::string_view> loaded = all_after(text, "Load weight end.");
  if (!begun.empty()) add_figure(log, figure::kFreeBefore, kBytes, leading_number(begun.front()));
  if (!loaded.empty()) add_figure(log, figure::kWeights, kBytes, number_after(loaded.front(), "mem usage="));

  // The cache of a draft model that is not modelled is no part of the pool that requests are counted in.
  const bool has_foreign_draft = log.launch.settings["draft-layers"] == "0";
  const std::string_view pools = has_foreign_draft ? text.substr(0, text.find("Memory pool end")) : text;
  const double pool = allocated(pools, "KV Cache is allocated") + allocated(pools, "Mamba Cache is allocated");
  if (pool > 0) {
    add_figure(log, figure::kPool, kBytes, pool);
    log.measured.set("kv-pool", gib_text(pool));
  }
  add_figure(log, figure::kTokens, kCount, least_after(text, "max_total_num_tokens="));
  add_figure(log, figure::kWindowTokens, kCount, number_after(text, "swa size: "));
  const std::optional<double> slots = number_after(text, "max_mamba_cache_size: ");
  add_figure(log, figure::kStateSlots, kCount, slots);
  if (slots >= 1) log.measured.set("state-slots", digits(checked::truncate(*slots)));
  add_figure(log, figure::kRunning, kCount,
             number_after(last_after(text, "max_total_num_tokens="), "max_running_requests="));
  return log;
}

}  // namespace kvcalc::sglang
