// SGLang's flags, as settings.
#include <algorithm>
#include <array>

#include "engine/serving/flags.hpp"
#include "engine/sglang/known_flags.hpp"
#include "engine/sglang/sglang.hpp"

namespace kvcalc::sglang {
namespace {

using enum Flag::Takes;

// SGLang's own defaults.
constexpr std::string_view kUnchunkedTokens = "16384";
constexpr std::string_view kLoraSlots = "8";
constexpr Count kEagleTokens = 4;
constexpr Count kNgramTokens = 12;
constexpr Count kNgramBranches = 10;

constexpr std::string_view kBeforeOne = "0.5.23";
constexpr std::string_view kLastWithOldGraphFlags = "0.5.19";

bool read_cache(const Flag& flag, std::string_view value, Launch& launch) {
  if (value.ends_with("block16"))
    launch.unmodelled.push_back(cat("--kv-cache-dtype ", in_quotes(value), " (as nvfp4)"));
  return read_cache_type(flag, value, launch);
}

bool read_graph_backend(const Flag& flag, std::string_view value, Launch& launch) {
  launch.settings.set(flag.setting, value == "disabled" ? "off" : "on");
  return true;
}

// A flag that was removed says which release is meant: the last that took it.
void date_command(std::string_view last_release, Launch& launch) {
  const std::string_view known = launch.settings["engine-version"];
  if (known.empty() || release_of(last_release) < release_of(known))
    launch.settings.set("engine-version", last_release);
}

template <const std::string_view& kLastRelease>
bool read_removed(const Flag& flag, std::string_view value, Launch& launch) {
  date_command(kLastRelease, launch);
  return read_unless_auto(flag, value, launch);
}

// SGLang's tp counts every device of a server, and its limits are for all attention ranks together.
Result<> finish_layout(Launch& launch) {
  Settings& settings = launch.settings;
  const Count tp = count_in(launch, "tp", 1);
  const Count copies = count_in(launch, ".dp", 1);
  const Count ranks = settings[".dp-attention"] == "on" && copies > 1 ? copies : count_in(launch, ".attention-dp", 1);
  if (copies > 1 && settings[".dp-attention"] != "on") settings.set("replicas", digits(copies));
  if (copies > 1 && settings[".dp-attention"] == "on") date_command(kBeforeOne, launch);
  if (tp > 1) settings.set("expert-parallel", count_in(launch, ".ep", 1) > 1 || ranks > 1 ? "on" : "off");
  if (ranks <= 1) return {};
  if (tp % ranks != 0) {
    return refuse_setting("command", "With DP attention, --tp-size ", tp, " must be a multiple of its ", ranks,
                          " ranks.");
  }
  settings.set("dp", digits(ranks)).set("tp", digits(tp / ranks));
  for (const std::string_view limit : {"max-requests", "state-slots"}) {
    if (const Count all = count_in(launch, limit, 0); all > 0)
      settings.set(limit, digits(std::max<Count>(all / ranks, 1)));
  }
  return {};
}

// Without chunks, a step takes up to --max-prefill-tokens.
void finish_steps(Settings& settings) {
  const std::string most(settings[".prefill-tokens"]);
  if (settings[".chunk"] == "-1") settings.set("batch-tokens", most.empty() ? kUnchunkedTokens : most);
  if (settings[".decode-graphs"] != "off") return;
  settings.set("graphs", "off").set("prefill-graphs", settings["prefill-graphs"] == "off" ? "" : "on");
}

bool read_chunk(const Flag& flag, std::string_view value, Launch& launch) {
  launch.settings.set(".chunk", value);
  return value == "-1" || read_count(flag, value, launch);
}

void finish_lora(Launch& launch) {
  Settings& settings = launch.settings;
  if (settings[".lora"] != "on" && settings[".lora-paths"].empty()) return;
  const std::string slots(settings[".lora-slots"]);
  const std::string rank(settings[".lora-rank"]);
  settings.set("lora-slots", slots.empty() ? kLoraSlots : slots).set("lora-rank", rank);
  if (rank.empty()) launch.unmodelled.emplace_back("the adapters' rank (give --max-lora-rank)");
  if (settings[".lora-modules"] != "all") launch.unmodelled.emplace_back("the adapters' modules (sized as all)");
}

// Its count of draft tokens includes the one that is certain, and a chain has one for each step.
// Its EAGLE without a draft model is the model's own head.
void finish_draft(Launch& launch) {
  Settings& settings = launch.settings;
  const std::string method = lowercase(settings[".draft"]);
  if (method.empty()) return;
  const bool is_lookup = method == "ngram";
  const bool guesses_blocks = has_word("dflash dspark", method);
  const Count branches = is_lookup ? count_in(launch, ".ngram-branches", kNgramBranches) : count_in(launch, ".topk", 1);
  Count tokens = count_in(launch, ".draft-tokens", is_lookup ? kNgramTokens : guesses_blocks ? 0 : kEagleTokens) - 1;
  if (method == "dspark") tokens = count_in(launch, ".dspark-tokens", tokens);
  if (!is_lookup && !guesses_blocks && branches == 1) tokens = count_in(launch, ".steps", tokens);
  if (tokens >= 0) settings.set("draft-tokens", digits(std::max<Count>(tokens, 1)));
  if (branches > 1 && !guesses_blocks) settings.set("draft-branches", digits(branches));
  const std::string draft(settings[".draft-model"]);
  const bool is_own = draft.empty() || draft == launch.model;
  if (!is_own) settings.set("draft-model", draft);
  read_draft_method(is_own && method == "eagle" ? "mtp" : method, launch);
}

Result<> finish(Launch& launch) {
  finish_steps(launch.settings);
  finish_lora(launch);
  finish_draft(launch);
  return finish_layout(launch);
}

constexpr auto kFlags = std::to_array<Flag>({
    {"--model-path --model", "", kValue, read_model_name},
    {"--context-length", "context", kValue, read_count},
    {"--json-model-override-args", "hf-overrides", kValue, read_overrides},
    {"--dtype", "weight-dtype", kValue, read_model_type},
    {"--quantization", "load-dtype", kValue, read_quantization},
    {"--cpu-offload-gb", "cpu-offload", kValue, read_gib},
    {"--language-model-only --disable-multimodal", "text-only", kSetsOn},
    {"--enable-multimodal", "multimodal", kSetsOn},
    {"--mm-enable-dp-encoder", "encoder-copies", kSetsOn},

    {"--tp-size --tensor-parallel-size --tp", "tp"},
    {"--pp-size --pipeline-parallel-size --pp", "pp"},
    {"SGLANG_PP_LAYER_PARTITION", "pp-layers"},
    {"--dp-size --data-parallel-size --dp", ".dp"},
    {"--enable-dp-attention", ".dp-attention", kSetsOn},
    {"--attn-dp-size --attention-data-parallel-size", ".attention-dp"},
    {"--ep-size --expert-parallel-size --ep", ".ep"},
    {"--dcp-size --decode-context-parallel-size", "dcp"},

    {"--mem-fraction-static", "memory-share"},
    {"SGLANG_AITER_HONOR_EXPLICIT_MEM_FRACTION", "aiter-cut", kSetsOff},
    {"--max-total-tokens", "pool-tokens", kValue, read_count},
    {"--max-running-requests", "max-requests"},
    {"--page-size", "block-size"},
    {"--kv-cache-dtype", "kv-dtype", kValue, read_cache},
    {"--disable-radix-cache", "prefix-caching", kSetsOff},
    {"--disable-hybrid-swa-memory", "window-pool", kSetsOff},
    {"--swa-full-tokens-ratio", "window-ratio"},
    {"--mamba-ssm-dtype", "state-dtype"},
    {"--mamba-full-memory-ratio", "state-ratio"},
    {"--max-mamba-cache-size", "state-slots"},
    {"--mamba-radix-cache-strategy --mamba-scheduler-strategy", "state-strategy", kValue, read_unless_auto},

    {"--attention-backend", "attention-backend"},
    {"--chunked-prefill-size", "batch-tokens", kValue, read_chunk},
    {"--max-prefill-tokens", ".prefill-tokens", kValue, read_count},
    {"--enable-mixed-chunk", "mixed-steps", kSetsOn},
    {"--disable-overlap-schedule", "overlap", kSetsOff},
    {"--disable-cuda-graph", "graphs", kSetsOff, read_removed<kBeforeOne>},
    {"--disable-decode-cuda-graph", ".decode-graphs", kSetsOff},
    {"--cuda-graph-backend-decode", ".decode-graphs", kValue, read_graph_backend},
    {"--disable-prefill-cuda-graph", "prefill-graphs", kSetsOff},
    {"--disable-piecewise-cuda-graph", "prefill-graphs", kSetsOff, read_removed<kLastWithOldGraphFlags>},
    {"--cuda-graph-backend-prefill", "prefill-graphs", kValue, read_graph_backend},
    {"--cuda-graph-max-bs-decode", "graph-batch"},
    {"--cuda-graph-max-bs", "graph-batch", kValue, read_removed<kLastWithOldGraphFlags>},

    {"--enable-lora", ".lora", kSetsOn},
    {"--lora-paths", ".lora-paths"},
    {"--lora-target-modules", ".lora-modules"},
    {"--max-lora-rank", ".lora-rank"},
    {"--max-device-loras --max-loras-per-batch", ".lora-slots"},

    {"--speculative-algorithm --speculative-algo", ".draft"},
    {"--speculative-draft-model-path --speculative-draft-model", ".draft-model"},
    {"--speculative-num-draft-tokens --speculative-dflash-block-size", ".draft-tokens"},
    {"--speculative-dspark-block-size", ".dspark-tokens"},
    {"--speculative-num-steps", ".steps"},
    {"--speculative-eagle-topk", ".topk"},
    {"--speculative-ngram-max-bfs-breadth", ".ngram-branches"},
});

}  // namespace

constinit const Dialect kDialect{
    .engine = "sglang",
    .programs = "sglang sglang.launch_server dynamo.sglang",
    .images = "lmsysorg/sglang",
    .flags = kFlags,
    .unmodelled = kUnmodelledFlags,
    .harmless = kHarmlessFlags,
    .switches = kSwitches,
    .abbreviates = true,
    .finish = finish,
    .image = "lmsysorg/sglang:{tag}",
    .port = 30000,
};

}  // namespace kvcalc::sglang
