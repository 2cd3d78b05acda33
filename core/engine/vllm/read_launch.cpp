// From vllm serve's flags to settings.
#include <algorithm>
#include <array>

#include "base/units.hpp"
#include "engine/serving/flags.hpp"
#include "engine/vllm/known_flags.hpp"
#include "engine/vllm/vllm.hpp"

namespace kvcalc::vllm {
namespace {

using enum Flag::Takes;

bool is_off(std::string_view value) { return has_word("false none null 0 off [] {}", lowercase(value)); }

bool name_it(const Flag& flag, std::string_view value, Launch& launch) {
  launch.unmodelled.push_back(cat(split(flag.names, ' ').front(), " ", in_quotes(value)));
  return true;
}

// The row's `setting` lists the values that change nothing.
bool name_unless_usual(const Flag& flag, std::string_view value, Launch& launch) {
  return has_word(flag.setting, value) || name_it(flag, value, launch);
}

bool name_unless_off(const Flag& flag, std::string_view value, Launch& launch) {
  return is_off(value) || value == "auto" || name_it(flag, value, launch);
}

bool ignore(const Flag& /*flag*/, std::string_view /*value*/, Launch& /*launch*/) { return true; }

// A JSON object says what its dotted flags would. A log prints every field, so those that are not known are no news.
bool read_fields(const Flag& flag, std::string_view value, Launch& launch) {
  for (const Argument& field : fields_of(value)) {
    std::string name = cat(split(flag.names, ' ').front(), ".", field.name);
    std::ranges::replace(name, '_', '-');
    const Flag* row = find_flag(kDialect, name);
    if (row == nullptr) {
      if (is_listed(kUnmodelledFlags, name) && !is_off(field.value)) launch.unmodelled.push_back(std::move(name));
      continue;
    }
    if (row->read == nullptr) {
      launch.settings.set(row->setting, field.value);
    } else if (!row->read(*row, field.value, launch)) {
      return false;
    }
  }
  return value.contains('=') || value.starts_with('{');
}

bool read_on_or_off(const Flag& flag, std::string_view value, Launch& launch) {
  launch.settings.set(flag.setting, is_off(value) ? "off" : "on");
  return true;
}

// Level 0 compiles nothing and captures no graphs.
bool read_level(const Flag& /*flag*/, std::string_view value, Launch& launch) {
  if (value == "0" || value == "on" || value.contains("O0")) launch.settings.set("graphs", "off");
  return true;
}

bool read_compilation(const Flag& flag, std::string_view value, Launch& launch) {
  return parse_number(value) ? read_level(flag, value, launch) : read_fields(flag, value, launch);
}

bool read_graph_mode(const Flag& /*flag*/, std::string_view value, Launch& launch) {
  if (lowercase(value).contains("none") || value == "0") launch.settings.set("graphs", "off");
  return true;
}

// Graphs cost by their number, which is sized here as the usual ladder up to the largest.
bool read_graph_sizes(const Flag& flag, std::string_view value, Launch& launch) {
  Count largest;
  for (std::string_view item : split(value.substr(value.starts_with('[') ? 1 : 0), ',')) {
    largest = std::max(largest, parse_tokens(trim(take_until(item, ']'))).value_or(0));
  }
  if (largest > 0) launch.settings.set(flag.setting, digits(largest));
  return true;
}

// Only the first of its words reaches a reader.
bool read_listed_graph_sizes(const Flag& flag, std::string_view value, Launch& launch) {
  return value.contains(',') ? read_graph_sizes(flag, value, launch) : name_it(flag, value, launch);
}

bool read_media_limit(const Flag& flag, std::string_view value, Launch& launch) {
  if ((value.starts_with('{') ? field_of(value, "count") : std::string(value)) != "0") return true;
  std::string refused(launch.settings["no-media"]);
  append_item(refused, flag.setting, ",");
  launch.settings.set("no-media", refused);
  return true;
}

bool read_encoder_mode(const Flag& flag, std::string_view value, Launch& launch) {
  if (value == "data") launch.settings.set(flag.setting, "on");
  return has_word("data weights", value);
}

bool read_own_cache_type(const Flag& flag, std::string_view value, Launch& launch) {
  if (value == "fp8_ds_mla") launch.settings.set("latent-scales", "on");
  if (has_word("nvfp4_ds_mla nvfp4_4over6", value)) return read_cache_type(flag, "nvfp4", launch);
  // These have no rule, and are sized as the nearest type that is no smaller.
  for (std::string_view row : {"fp8 *_swa_fp8 mxfp4_mla", "int4_per_token_head octave_* ultraquant_*"}) {
    const std::string_view nearest = take_until(row, ' ');
    if (is_listed(row, value)) return name_it(flag, value, launch) && read_cache_type(flag, nearest, launch);
  }
  return read_cache_type(flag, value, launch);
}

// Its slots exist only with --enable-lora.
void finish_adapters(Settings& settings) {
  if (settings[".lora"] != "on") return;
  const std::string rank(settings[".lora-rank"]);
  const std::string slots(settings[".lora-slots"]);
  settings.set("lora-slots", slots.empty() ? "1" : slots);
  if (!rank.empty()) settings.set("lora-rank", rank);
}

Result<> finish(Launch& launch) {
  Settings& settings = launch.settings;
  if (!launch.model.empty() && settings["draft-model"] == launch.model) settings.set("draft-model", "");
  read_draft_method(std::string(settings[".draft"]), launch);
  finish_adapters(settings);
  if (count_in(launch, "tp", 1) > 1 && settings["expert-parallel"].empty()) settings.set("expert-parallel", "off");
  return {};
}

constexpr auto kFlags = std::to_array<Flag>({
    {"--model --model-tag", "", kValue, read_model_name},
    {"--max-model-len", "context", kValue, read_count},
    {"--hf-overrides", "hf-overrides", kValue, read_overrides},
    {"--dtype", "weight-dtype", kValue, read_model_type},
    {"--quantization -q", "load-dtype", kValue, read_quantization},
    {"--runner", "auto generate", kValue, name_unless_usual},
    {"--convert", "auto none", kValue, name_unless_usual},
    {"VLLM_USE_V1", "1", kValue, name_unless_usual},
    {"--model-impl", "auto vllm", kValue, name_unless_usual},

    {"--tensor-parallel-size -tp", "tp"},
    {"--pipeline-parallel-size -pp", "pp"},
    {"VLLM_PP_LAYER_PARTITION", "pp-layers"},
    {"--data-parallel-size -dp", "dp"},
    {"--decode-context-parallel-size -dcp", "dcp"},
    {"--enable-expert-parallel -ep", "expert-parallel", kSetsOn},
    {"--disable-expert-parallel", "expert-parallel", kSetsOff},

    {"--gpu-memory-utilization --device-memory-utilization", "memory-share"},
    {"--kv-cache-memory-bytes", "kv-pool", kValue, read_count},
    {"--num-gpu-blocks-override", "pool-blocks"},
    {"--enable-extensible-kv-cache", "extensible-pool", kSetsOn},
    {"--disable-extensible-kv-cache", "extensible-pool", kSetsOff},
    {"VLLM_MEMORY_PROFILER_ESTIMATE_CUDAGRAPHS", "charge-graphs", kSetsOn},
    {"--cpu-offload-gb", "cpu-offload", kValue, read_gib},

    {"--engram-config", "", kValue, read_fields},
    {"--engram-config.cpu-offload VLLM_PLE_CPU_OFFLOAD", "host-tables", kValueOrOn, read_on_or_off},

    {"--max-num-batched-tokens", "batch-tokens", kValue, read_count},
    {"--max-num-seqs", "max-requests"},
    {"--enable-chunked-prefill", "chunked-prefill", kSetsOn},
    {"--disable-chunked-prefill", "chunked-prefill", kSetsOff},
    {"--async-scheduling", "overlap", kSetsOn},
    {"--performance-mode", "balanced interactivity", kValue, name_unless_usual},

    {"--block-size", "block-size"},
    {"--kv-cache-dtype", "kv-dtype", kValue, read_own_cache_type},
    {"--enable-prefix-caching", "prefix-caching", kSetsOn},
    {"--disable-prefix-caching", "prefix-caching", kSetsOff},
    {"--disable-hybrid-kv-cache-manager", "window-pool", kSetsOff},
    {"--enable-hybrid-kv-cache-manager", "window-pool", kSetsOn},
    {"--mamba-ssm-cache-dtype", "state-dtype", kValue, read_unless_auto},
    {"--mamba-cache-dtype", "auto float16 bfloat16", kValue, name_unless_usual},
    {"--mamba-cache-mode", "none align", kValue, name_unless_usual},
    {"--use-replayssm", "", kSetsOn, name_unless_off},

    {"--attention-config -ac", "", kValue, read_fields},
    {"--attention-config.use-fp4-indexer-cache -ac.use-fp4-indexer-cache", "", kValueOrOn, name_unless_off},
    {"--attention-config.indexer-kv-dtype -ac.indexer-kv-dtype", "auto fp8", kValue, name_unless_usual},
    {"--attention-config.hisparse-config -ac.hisparse-config", "", kValue, name_it},

    {"--enforce-eager", "graphs", kSetsOff},
    {"--optimization-level -O", "", kValue, read_level},
    {"-O0", "", kSetsOn, read_level},
    {"-O1 -O2 -O3", "", kSetsOn, ignore},
    {"--compilation-config -cc", "", kValue, read_compilation},
    {"--compilation-config.cudagraph-mode -cc.cudagraph-mode", "", kValue, read_graph_mode},
    {"--compilation-config.cudagraph-mm-encoder -cc.cudagraph-mm-encoder", "", kValueOrOn, name_unless_off},
    {"--compilation-config.cudagraph-capture-sizes -cc.cudagraph-capture-sizes", "graph-batch", kValue,
     read_graph_sizes},
    {"--cudagraph-capture-sizes", "graph-batch", kValue, read_listed_graph_sizes},
    {"--max-cudagraph-capture-size --compilation-config.max-cudagraph-capture-size -cc.max-cudagraph-capture-size",
     "graph-batch", kValue, read_graph_sizes},

    {"--language-model-only", "text-only", kSetsOn},
    {"--limit-mm-per-prompt", "", kValue, read_fields},
    {"--limit-mm-per-prompt.image", "image", kValue, read_media_limit},
    {"--limit-mm-per-prompt.video", "video", kValue, read_media_limit},
    {"--limit-mm-per-prompt.audio", "audio", kValue, read_media_limit},
    {"--skip-mm-profiling", "profile-encoders", kSetsOff},
    {"--mm-encoder-tp-mode", "encoder-copies", kValue, read_encoder_mode},

    {"--speculative-config -sc", "", kValue, read_fields},
    {"--speculative-config.method -sc.method --spec-method", ".draft"},
    {"--speculative-config.model -sc.model --spec-model", "draft-model"},
    {"--speculative-config.num-speculative-tokens -sc.num-speculative-tokens --spec-tokens --num-speculative-tokens",
     "draft-tokens"},
    {"--speculative-config.quantization -sc.quantization", "", kValue, name_it},
    {"--speculative-config.kv-cache-dtype -sc.kv-cache-dtype", "", kValue, name_unless_off},
    {"--speculative-config.draft-tensor-parallel-size -sc.draft-tensor-parallel-size", "", kValue, name_it},

    {"--enable-lora", ".lora", kSetsOn},
    {"--disable-lora", ".lora", kSetsOff},
    {"--max-loras", ".lora-slots"},
    {"--max-lora-rank", ".lora-rank"},
});

}  // namespace

constinit const Dialect kDialect{
    .engine = "vllm",
    .programs = "vllm vllm.entrypoints.openai.api_server vllm.entrypoints.api_server dynamo.vllm",
    .images = "vllm/vllm-openai rocm/vllm intel/vllm",
    .flags = kFlags,
    .unmodelled = kUnmodelledFlags,
    .harmless = kHarmlessFlags,
    .switches = kSwitches,
    .abbreviates = true,
    .finish = finish,
    .image = "vllm/vllm-openai:{tag}",
    .port = 8000,
};

}  // namespace kvcalc::vllm
