// llama-server's flags, as of v0.9.0, with the names that earlier builds had for them.
#include <algorithm>
#include <array>

#include "engine/llamacpp/caches.hpp"
#include "engine/llamacpp/llamacpp.hpp"
#include "engine/llamacpp/tensor_override.hpp"
#include "engine/llamacpp/unread_flags.hpp"

namespace kvcalc::llamacpp {
namespace {

using enum Flag::Takes;

constexpr std::string_view kBatch = ".batch";
constexpr std::string_view kSplitMode = ".split-mode";
constexpr std::string_view kEachSlot = ".each-slot";
constexpr std::string_view kFromHub = ".from-hub";
constexpr std::string_view kFindsEncoders = ".finds-encoders";
constexpr std::string_view kEveryLayer = "4096";
constexpr std::string_view kDefaultSlots = "4";

bool is_whole(std::string_view value) { return value.find_first_not_of("0123456789") == std::string_view::npos; }

// llama.cpp would read 32k as 32, so nothing but digits is taken.
bool read_whole(const Flag& flag, std::string_view value, Launch& launch) {
  launch.settings.set(flag.setting, value);
  return is_whole(value);
}

bool read_whole_or_auto(const Flag& flag, std::string_view value, Launch& launch) {
  return read_whole(flag, has_word("-1 -2 auto all", value) ? "" : value, launch);
}

bool read_flash_attention(const Flag& flag, std::string_view value, Launch& launch) {
  const bool off = has_word("off disabled false 0", value);
  launch.settings.set(flag.setting, off ? "off" : "on");
  return off || has_word("on enabled true 1 auto -1", value);
}

bool read_all_experts(const Flag& flag, std::string_view value, Launch& launch) {
  if (value == "on") launch.settings.set(flag.setting, kEveryLayer);
  return true;
}

bool read_override(const Flag& flag, std::string_view value, Launch& launch) {
  if (const std::optional<ExpertOverride> moved = read_expert_override(value)) {
    launch.settings.set(flag.setting, moved->is_every_layer ? std::string(kEveryLayer) : digits(moved->layers));
    return true;
  }
  if (!std::ranges::count(launch.unmodelled, "--override-tensor")) launch.unmodelled.emplace_back("--override-tensor");
  return true;
}

bool read_devices(const Flag& flag, std::string_view value, Launch& launch) {
  if (has_word("none -1", value)) {
    launch.settings.set("gpu-layers", "0");
  } else {
    launch.settings.set(flag.setting, digits(count_of(split(value, ','))));
  }
  return true;
}

bool read_shares(const Flag& flag, std::string_view value, Launch& launch) {
  std::string shares;
  for (const std::string_view share : split(value, value.contains('/') ? '/' : ',')) {
    if (parse_number(share) != 0) append_item(shares, share, ",");
  }
  launch.settings.set(flag.setting, shares);
  return true;
}

bool read_one_slot(const Flag& flag, std::string_view /*value*/, Launch& launch) {
  return read_whole(flag, "1", launch);
}

bool read_repository(const Flag& flag, std::string_view value, Launch& launch) {
  launch.settings.set(kFromHub, "on");
  return read_model_name(flag, value, launch);
}

bool read_mebibytes(const Flag& flag, std::string_view value, Launch& launch) {
  launch.settings.set(flag.setting, cat(value, "MiB"));
  return is_whole(value);
}

// Of a list of methods, the one that loads something counts.
bool read_draft_methods(const Flag& flag, std::string_view value, Launch& launch) {
  for (std::string_view method : split(value, ',')) {
    if (method.starts_with("draft-")) method.remove_prefix(method.find('-') + 1);
    if (has_word("simple draft mtp eagle3 dflash dspark", method)) {
      launch.settings.set(flag.setting, has_word("simple draft", method) ? "draft_model" : method);
    } else if (!method.starts_with("ngram") && method != "none") {
      return false;
    }
  }
  const bool only_ngrams = launch.settings[flag.setting].empty() && value.contains("ngram");
  if (only_ngrams) launch.settings.set(flag.setting, "ngram");
  return true;
}

constexpr auto kFlags = std::to_array<Flag>({
    {"--model -m --model-url -mu --docker-repo -dr LLAMA_ARG_MODEL LLAMA_ARG_MODEL_URL LLAMA_ARG_DOCKER_REPO", "",
     kValue, read_model_name},
    {"--hf-repo -hf -hfr LLAMA_ARG_HF_REPO", "", kValue, read_repository},
    {"--hf-file -hff LLAMA_ARG_HF_FILE", "gguf-file"},
    {"--ctx-size -c LLAMA_ARG_CTX_SIZE", "ctx-size", kValue, read_whole},
    {"--parallel -np LLAMA_ARG_N_PARALLEL", "slots", kValue, read_whole_or_auto},
    {"llama-cli llama-completion llama:cli llama:completion", "slots", kSetsOn, read_one_slot},
    {"--kv-unified -kvu LLAMA_ARG_KV_UNIFIED", "kv-unified", kSetsOn},
    {"--kv-unified-per-slot LLAMA_ARG_KV_UNIFIED_PER_SLOT", kEachSlot, kValue, read_whole},
    {"--no-kv-unified -no-kvu", "kv-unified", kSetsOff},
    {"--batch-size -b LLAMA_ARG_BATCH", kBatch, kValue, read_whole},
    {"--ubatch-size -ub LLAMA_ARG_UBATCH", "ubatch", kValue, read_whole},
    {"--cache-type-k -ctk LLAMA_ARG_CACHE_TYPE_K", "kv-dtype"},
    {"--cache-type-v -ctv LLAMA_ARG_CACHE_TYPE_V", "v-dtype"},
    {"--flash-attn -fa LLAMA_ARG_FLASH_ATTN", "flash-attn", kValueOrOn, read_flash_attention},
    {"--swa-full LLAMA_ARG_SWA_FULL", "swa-full", kSetsOn},
    {"--n-gpu-layers --gpu-layers -ngl LLAMA_ARG_N_GPU_LAYERS", "gpu-layers", kValue, read_whole_or_auto},
    {"--n-cpu-moe -ncmoe LLAMA_ARG_N_CPU_MOE", "cpu-moe-layers", kValue, read_whole},
    {"--cpu-moe -cmoe LLAMA_ARG_CPU_MOE", "cpu-moe-layers", kSetsOn, read_all_experts},
    {"--n-cpu-ffn -ncffn LLAMA_ARG_N_CPU_FFN", "cpu-ffn-layers", kValue, read_whole},
    {"--moe-cache-mib LLAMA_ARG_MOE_CACHE_MIB", "moe-cache", kValue, read_mebibytes},
    {"--override-tensor -ot LLAMA_ARG_OVERRIDE_TENSOR", "cpu-moe-layers", kValue, read_override},
    {"--kv-offload -kvo LLAMA_ARG_KV_OFFLOAD", "kv-offload", kSetsOn},
    {"--no-kv-offload -nkvo LLAMA_ARG_NO_KV_OFFLOAD", "kv-offload", kSetsOff},
    {"--device -dev LLAMA_ARG_DEVICE CUDA_VISIBLE_DEVICES HIP_VISIBLE_DEVICES", "pp", kValue, read_devices},
    {"--tensor-split -ts LLAMA_ARG_TENSOR_SPLIT", "tensor-split", kValue, read_shares},
    {"--split-mode -sm LLAMA_ARG_SPLIT_MODE", kSplitMode},
    {"--mmproj -mm --mmproj-url -mmu LLAMA_ARG_MMPROJ LLAMA_ARG_MMPROJ_URL", "mmproj-file"},
    {"--mmproj-auto LLAMA_ARG_MMPROJ_AUTO", kFindsEncoders, kSetsOn},
    {"--no-mmproj LLAMA_ARG_NO_MMPROJ", kFindsEncoders, kSetsOff},
    {"--mmproj-offload LLAMA_ARG_MMPROJ_OFFLOAD", "mmproj-offload", kSetsOn},
    {"--spec-type LLAMA_ARG_SPEC_TYPE", "draft-method", kValue, read_draft_methods},
    {"--model-draft -md --spec-draft-model --hf-repo-draft -hfd -hfrd --spec-draft-hf LLAMA_ARG_SPEC_DRAFT_MODEL "
     "LLAMA_ARG_SPEC_DRAFT_HF_REPO LLAMA_ARG_MODEL_DRAFT",
     "draft-file"},
    {"--spec-draft-n-max --draft --draft-n --draft-max LLAMA_ARG_SPEC_DRAFT_N_MAX LLAMA_ARG_DRAFT_MAX", "draft-tokens",
     kValue, read_whole},
});

Count number_or(std::string_view text, Count otherwise) { return parse_tokens(text).value_or(otherwise); }

// Without -np the server has four slots that share one cache, whatever -no-kvu says.
void settle_slots(Settings& settings) {
  if (settings["slots"].empty()) settings.set("slots", kDefaultSlots).set("kv-unified", "on");
  const Count streams = settings["kv-unified"] == "on" ? 1 : std::max<Count>(number_or(settings["slots"], 1), 1);
  if (streams > 1) settings.set("users", digits(streams));
  const Count each = number_or(settings[kEachSlot], 0);
  if (each > 0 && settings["ctx-size"].empty())
    settings.set("ctx-size", digits(each * number_or(settings["slots"], 1)));
  const Count total = number_or(settings["ctx-size"], 0);
  if (total == 0) settings.set("ctx-size", "model");
  const Count longest = total > 0 ? std::max<Count>(total / streams, 1) : each;
  if (longest > 0 && total <= kLongestContext)
    settings.set("context", digits(each > 0 ? std::min(longest, each) : longest));
}

// A repository's mmproj file is loaded unasked, and --no-mmproj drops even one that is named.
void settle_encoders(Settings& settings) {
  if (settings[kFindsEncoders] == "off" || (settings[kFromHub].empty() && settings["mmproj-file"].empty())) {
    settings.set("mmproj", "off").set("mmproj-file", "");
  } else if (!settings[kFromHub].empty()) {
    settings.set("mmproj", "auto");
  }
}

Result<> settle_devices(Launch& launch) {
  Settings& settings = launch.settings;
  const std::string_view mode = settings[kSplitMode];
  if (!mode.empty() && !has_word("none layer row tensor", mode)) {
    return refuse_setting("command", "--split-mode cannot be ", in_quotes(mode),
                          ". It takes none, layer, row or tensor.");
  }
  if (has_word("row tensor", mode)) launch.unmodelled.push_back(cat("--split-mode ", mode));
  if (mode == "none") settings.set("tensor-split", "").set("pp", "");
  if (const Count shares = count_of(split(settings["tensor-split"], ',')); shares > 0)
    settings.set("pp", digits(shares));
  return {};
}

Result<> finish(Launch& launch) {
  Settings& settings = launch.settings;
  settle_slots(settings);
  settle_encoders(settings);
  KVCALC_TRY(settle_devices(launch));
  if (settings["gguf-file"].empty() && !launch.model.starts_with('$')) settings.set("gguf-file", launch.model);

  const Count batch = number_or(settings[kBatch], kDefaultBatch);
  const Count ubatch = number_or(settings["ubatch"], LlamaCppOptions().ubatch);
  if (batch < ubatch || ubatch == 0) settings.set("ubatch", digits(batch));

  // Here the values follow the keys unless they are set; in llama.cpp they stay f16.
  const std::string keys(settings["kv-dtype"].empty() ? "f16" : settings["kv-dtype"]);
  const std::string values(settings["v-dtype"].empty() ? "f16" : settings["v-dtype"]);
  settings.set("v-dtype", keys == values ? "" : values);
  return {};
}

}  // namespace

const Dialect kDialect{
    .engine = "llama.cpp",
    .programs = "llama-server llama-cli llama-completion llama:serve llama:server llama:cli llama:completion",
    .images = "llama.cpp:server",
    .flags = kFlags,
    .unmodelled = kUnmodelledFlags,
    .harmless = kHarmlessFlags,
    .finish = finish,
    .image = "ghcr.io/ggml-org/llama.cpp:server-cuda-{tag}",
    .port = 8080,
    .entrypoint = "/app/llama-server"};

}  // namespace kvcalc::llamacpp
