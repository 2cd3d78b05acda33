#include <array>

#include "engine/llamacpp/options.hpp"
#include "model/architecture.hpp"
#include "scenario/setting.hpp"

namespace kvcalc {
namespace {

using enum Setting::Unit;
using Value = SettingValue;

constexpr double kLongest = kLongestContext.real();
constexpr double kMany = 1e9;
constexpr double kLargestSize = 1e15;
constexpr double kMostDraftTokens = 256;
constexpr std::size_t kLongestShares = 256;

LlamaCppOptions& options(Scenario& scenario) { return scenario.options<LlamaCppOptions>(); }

void read_total_context(Scenario& scenario, Value& value) {
  const std::optional<Count> tokens = value.text == "model" ? 0 : parse_tokens(value.text);
  options(scenario).total_context = tokens;
  if (tokens ? *tokens > kLongestContext : value.text != "auto") {
    value.problem = "It takes up to 2^32 tokens, model for the model's own context, or auto.";
  }
}

void read_shares(Scenario& scenario, Value& value) {
  std::vector<double>& shares = options(scenario).shares;
  bool sound = value.text.size() <= kLongestShares;
  for (const std::string_view item : split(value.text, value.text.contains('/') ? '/' : ',')) {
    shares.push_back(parse_number(item).value_or(0));
    sound = sound && shares.back() > 0 && shares.back() <= kMany;
  }
  if (!sound) value.problem = "It takes a number above 0 for each device in use, as in 3,1.";
}

void read_encoders(Scenario& scenario, Value& value) {
  using enum LlamaCppOptions::Encoders;
  options(scenario).encoders = value.text == "on" ? kOn : value.text == "auto" ? kIfAny : kOff;
}

constexpr auto kSettings = std::to_array<Setting>({
    {"ctx-size", "Context of all slots", "engine", kText, 0, 0, "auto",
     "llama.cpp's -c, LM Studio's Context Length: tokens for all slots together, or model. auto is what the requests "
     "need.",
     read_total_context},
    {"slots", "Slots", "engine", kCount, 1, kMany, "one for each user",
     "Requests served at once: llama.cpp's -np, OLLAMA_NUM_PARALLEL, LM Studio's Max Concurrent Predictions.",
     [](Scenario& s, Value& v) { options(s).slots = v.count; }},
    {"kv-unified", "Unified cache", "engine", kSwitch, 0, 0, "off",
     "The slots share one cache, rather than a part each: -kvu, LM Studio's Unified KV Cache.",
     [](Scenario& s, Value& v) { options(s).unified = v.on; }},
    {"ubatch", "Micro-batch", "engine", kTokens, 1, kLongest, "512",
     "Tokens computed together: llama.cpp's -ub, Ollama's num_batch, LM Studio's Physical Batch Size.",
     [](Scenario& s, Value& v) { options(s).ubatch = v.count; }},
    {"flash-attn", "Flash attention", "engine", kSwitch, 0, 0, "on", "Off, the attention scores are held in memory.",
     [](Scenario& s, Value& v) { options(s).flash_attention = v.on; }},
    {"swa-full", "Full-size windows", "engine", kSwitch, 0, 0, "off", "Sliding layers keep the whole context too.",
     [](Scenario& s, Value& v) { options(s).full_windows = v.on; }},
    {"gpu-layers", "Layers on the devices", "engine", kCount, 0, kMany, "all",
     "llama.cpp's -ngl, Ollama's num_gpu, LM Studio's GPU Offload. The output counts as one; the rest stay in system "
     "memory.",
     [](Scenario& s, Value& v) { options(s).gpu_layers = v.count; }, "", kViewsOfDeployments, Setting::Owner::kModel},
    {"cpu-moe-layers", "Layers with experts on the CPU", "engine", kCount, 0, kMany, "0",
     "llama.cpp's --n-cpu-moe, LM Studio's layers with MoE weights forced onto CPU: the experts of the first so many "
     "layers stay in system memory.",
     [](Scenario& s, Value& v) { options(s).cpu_expert_layers = v.count; }, "", kViewsOfDeployments,
     Setting::Owner::kModel},
    {"cpu-ffn-layers", "Layers with their MLP on the CPU", "engine", kCount, 0, kMany, "0",
     "llama.cpp's --n-cpu-ffn: the dense MLPs of the first so many layers stay in system memory.",
     [](Scenario& s, Value& v) { options(s).cpu_mlp_layers = v.count; }, "", kViewsOfDeployments,
     Setting::Owner::kModel},
    {"moe-cache", "Cache of experts", "engine", kSize, 0, kLargestSize, "0",
     "llama.cpp's --moe-cache-mib: device memory for the most used of the experts that are on the CPU.",
     [](Scenario& s, Value& v) { options(s).expert_cache = kMiB * ceil_div(v.count, kMiB.count()); }},
    {"kv-offload", "Cache on the devices", "engine", kSwitch, 0, 0, "on",
     "Off, the cache stays in system memory. LM Studio's Offload KV Cache to GPU Memory.",
     [](Scenario& s, Value& v) { options(s).cache_on_device = v.on; }},
    {"tensor-split", "Shares of the layers", "engine", kText, 0, 0, "equal, or to suit unlike cards",
     "llama.cpp's -ts: a number for each pipeline stage, as in 3,1.", read_shares},
    {"gguf-file", "GGUF file", "engine", kText, 0, 0, "none",
     "The file or repository to launch. For a config, a type in its name (Q4_K_M) is the weight type.",
     [](Scenario& s, Value& v) { options(s).file = v.text; }, "", kViewsOfDeployments, Setting::Owner::kModel},
    {"mmproj", "Encoders", "engine", kChoice, 0, 0, "if their file is given",
     "Whether the vision and audio encoders are loaded. auto loads any that the model has, as -hf does.", read_encoders,
     "on off auto"},
    {"mmproj-file", "Encoders' file", "engine", kText, 0, 0, "none", "The mmproj file to launch with.",
     [](Scenario& s, Value& v) { options(s).encoders_file = v.text; }, "", kViewsOfDeployments, Setting::Owner::kModel},
    {"mmproj-offload", "Encoders on the device", "engine", kSwitch, 0, 0, "on", "Off, they stay in system memory.",
     [](Scenario& s, Value& v) { options(s).encoders_on_device = v.on; }},
    {"draft-method", "Draft method", "engine", kChoice, 0, 0, "the draft model's",
     "How speculative decoding guesses ahead.", [](Scenario& s, Value& v) { options(s).draft_method = v.text; },
     "mtp eagle3 dflash dspark draft_model ngram"},
    {"draft-model", "Draft model", "engine", kText, 0, 0, "none",
     "A preset's id or a config. Any other name is sized as typical of its method.",
     [](Scenario& s, Value& v) { options(s).draft_named = !v.text.empty(); }, "", kViewsOfDeployments,
     Setting::Owner::kModel},
    {"draft-tokens", "Draft tokens", "engine", kCount, 0, kMostDraftTokens, "3",
     "Tokens guessed ahead by speculative decoding.", [](Scenario& s, Value& v) { options(s).draft_tokens = v.count; }},
    {"draft-file", "Draft's GGUF file", "engine", kText, 0, 0, "none",
     "The draft's file or repository to launch. A type in its name is the draft's weight type.",
     [](Scenario& s, Value& v) { options(s).draft_file = v.text; }, "", kViewsOfDeployments, Setting::Owner::kModel},
});

}  // namespace

std::span<const Setting> llamacpp_settings() { return kSettings; }

}  // namespace kvcalc
