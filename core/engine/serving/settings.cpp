// The settings of vLLM, SGLang and TensorRT-LLM.
#include <array>

#include "engine/serving/draft.hpp"
#include "engine/serving/options.hpp"
#include "scenario/setting.hpp"

namespace kvcalc {
namespace {

using enum Setting::Unit;
using Value = SettingValue;

constexpr std::string_view kOwn = "the engine's";

EngineOptions& options(Scenario& scenario) { return scenario.options<EngineOptions>(); }

constexpr auto kSettings = std::to_array<Setting>({
    {"memory-share", "Memory share", "engine", kShare, 0.01, 1, kOwn,
     "vLLM's utilization, SGLang's static fraction, or TensorRT-LLM's fraction of free memory.",
     [](Scenario& s, Value& v) { options(s).memory_share = v.number; }},
    {"batch-tokens", "Tokens a step", "engine", kTokens, 1, 1 << 24, kOwn, "The most that one forward pass takes in.",
     [](Scenario& s, Value& v) { options(s).batch_tokens = v.count; }},
    {"max-requests", "Running requests", "engine", kCount, 1, 1e6, kOwn, "The most that one pool runs at once.",
     [](Scenario& s, Value& v) { options(s).max_requests = v.count; }},
    {"block-size", "Block size", "engine", kCount, 1, 1 << 16, kOwn, "Tokens in one page of the cache.",
     [](Scenario& s, Value& v) { options(s).block_size = v.count; }},
    {"pool-tokens", "Pool limit", "engine", kTokens, 1, 1e12, "none", "The most tokens that a pool may hold.",
     [](Scenario& s, Value& v) { options(s).pool_tokens = v.count; }},
    {"load-dtype", "Quantise on load", "engine", kWeightFormat, 0, 0, "none",
     "As weight-dtype, but a checkpoint that is quantised already stays as it is.",
     [](Scenario& s, Value& v) { options(s).load_format = v.text; }},
    {"expert-parallel", "Expert parallel", "engine", kSwitch, 0, 0, "where needed",
     "Whole experts on each device, in place of a slice of each.",
     [](Scenario& s, Value& v) { options(s).expert_parallel = v.on; }},
    {"text-only", "Text only", "engine", kSwitch, 0, 0, "off", "Leaves out the vision and audio encoders.",
     [](Scenario& s, Value& v) { options(s).text_only = v.on; }},
    {"encoder-copies", "Whole encoders", "engine", kSwitch, 0, 0, "off",
     "Each device holds all of the vision and audio encoders, in place of a slice.",
     [](Scenario& s, Value& v) { options(s).copies_encoders = v.on; }},
    {"graphs", "CUDA graphs", "engine", kSwitch, 0, 0, "on", "Captured graphs take memory; off is eager mode.",
     [](Scenario& s, Value& v) { options(s).graphs = v.on; }},
    {"graph-batch", "Largest graph", "engine", kCount, 1, 1 << 16, kOwn, "The largest batch that is captured.",
     [](Scenario& s, Value& v) { options(s).graph_batch = v.count; }},
    {"overlap", "Overlapped steps", "engine", kSwitch, 0, 0, "on",
     "Scheduling a step while the last one runs keeps more window and state in use.",
     [](Scenario& s, Value& v) { options(s).overlap = v.on; }},
    {"window-pool", "Free outside windows", "engine", kSwitch, 0, 0, "on",
     "Off caches sliding-window layers at full length.", [](Scenario& s, Value& v) { options(s).window_pool = v.on; }},
    {"window-ratio", "Window pool ratio", "engine", kNumber, 0.001, 1, "0.8",
     "Tokens in the window layers' pool for each one in the full layers'.",
     [](Scenario& s, Value& v) { options(s).window_ratio = v.number; }},
    {"state-dtype", "State type", "engine", kChoice, 0, 0, kOwn, "How recurrent state is stored.",
     [](Scenario& s, Value& v) { options(s).state_bits = v.text == "fp32"         ? 32
                                                         : v.text.ends_with("16") ? 16
                                                                                  : 8; },
     "fp32 bf16 fp16 int8 fp8"},
    {"state-ratio", "State pool ratio", "engine", kNumber, 0.001, 1000, "0.9",
     "Bytes of recurrent state for each byte of keys and values.",
     [](Scenario& s, Value& v) { options(s).state_ratio = v.number; }},
    {"state-slots", "State slots", "engine", kCount, 1, 1e7, "by the ratio", "Recurrent states that a pool holds.",
     [](Scenario& s, Value& v) { options(s).state_slots = v.count; }},
    {"draft-method", "Draft method", "engine", kChoice, 0, 0, "the draft's",
     "How speculative decoding guesses ahead. draft_model is a small whole model.",
     [](Scenario& s, Value& v) { options(s).draft_method = v.text; }, kDraftMethods},
    {"draft-model", "Draft model", "engine", kText, 0, 0, "none",
     "A preset's id or a config. Any other name is sized as typical of its method.",
     [](Scenario& s, Value& v) { options(s).draft_model = v.text; }, "", kViewsOfDeployments, Setting::Owner::kModel},
    {"draft-tokens", "Draft tokens", "engine", kCount, 0, 256, "the method's",
     "Tokens guessed ahead by speculative decoding; 0 turns it off.",
     [](Scenario& s, Value& v) { options(s).draft_tokens = v.count; }},
    {"draft-layers", "Draft layers", "engine", kCount, 0, 256, "the method's",
     "The layers of a draft that has no config, with their weights and cache.",
     [](Scenario& s, Value& v) { options(s).draft_layers = v.count; }},
    {"lora-slots", "LoRA slots", "engine", kCount, 0, 4096, "0", "Adapters that the devices hold at once.",
     [](Scenario& s, Value& v) { options(s).lora_slots = v.count; }},
    {"lora-rank", "LoRA rank", "engine", kCount, 1, 512, "16", "The largest rank that a slot has room for.",
     [](Scenario& s, Value& v) { options(s).lora_rank = v.count; }},
    {"cpu-offload", "Offloaded weights", "engine", kSize, 0, 1e15, "0",
     "Weights that each device leaves in system memory, and reads over the bus in every step.",
     [](Scenario& s, Value& v) { options(s).offload = v.size(); }},
    {"hf-overrides", "Config overrides", "engine", kText, 0, 0, "none",
     "A JSON object whose keys replace those of the model's config.",
     [](Scenario& s, Value& v) { options(s).overrides = v.text; }, "", kEveryView, Setting::Owner::kModel},
});

}  // namespace

std::span<const Setting> serving_settings() { return kSettings; }

}  // namespace kvcalc
