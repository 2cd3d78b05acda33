#include <array>

#include "engine/sglang/options.hpp"
#include "engine/sglang/row.hpp"
#include "scenario/setting.hpp"

namespace kvcalc::sglang {
namespace {

using enum Setting::Unit;
using Value = SettingValue;

OwnOptions& own(Scenario& scenario) { return scenario.options<OwnOptions>(); }

void name_backend(Scenario& scenario, Value& value) {
  own(scenario).attention_backend = value.text;
  if (value.text.find_first_not_of("abcdefghijklmnopqrstuvwxyz0123456789_") != std::string_view::npos)
    value.problem = "It takes one of SGLang's names, such as fa3, flashinfer, triton, trtllm_mha or aiter.";
}

constexpr auto kSettings = std::to_array<Setting>({
    {"attention-backend", "Attention kernels", "engine", kText, 0, 0, "by the device",
     "SGLang's name for them. Some need larger pages, and aiter takes a share of memory.", name_backend},
    {"aiter-cut", "Room for AITER", "engine", kSwitch, 0, 0, "on",
     "Past 8,192 tokens of context, AMD's aiter kernels take 15% off the memory share, even a stated one.",
     [](Scenario& s, Value& v) { own(s).cuts_for_aiter = v.on; }},
    {"multimodal", "Images for Gemma 3, Llama 4", "engine", kSwitch, 0, 0, "off",
     "These take text alone unless it is on. On lowers the default memory share.",
     [](Scenario& s, Value& v) { own(s).enables_media = v.on; }},
    {"prefill-graphs", "Graphs for prompts", "engine", kSwitch, 0, 0, "as graphs",
     "Graphs that are captured for prompts lower the default memory share.",
     [](Scenario& s, Value& v) { own(s).prefill_graphs = v.on; }},
    {"mixed-steps", "Mixed steps", "engine", kSwitch, 0, 0, "off",
     "A step decodes while it takes in prompts. It changes speed, not memory.",
     [](Scenario& s, Value& v) { own(s).mixes_steps = v.on; }},
    {"state-strategy", "State buffers", "engine", kChoice, 0, 0, "by the model",
     "With prefix caching, a request holds 3 state slots, or up to 5 with extra buffers.",
     [](Scenario& s, Value& v) { own(s).state_strategy = v.text; }, "no_buffer extra_buffer extra_buffer_lazy"},
    {"draft-branches", "Draft branches", "engine", kCount, 1, 256, "1",
     "Candidates that a draft keeps at each step. A tree holds a whole recurrent state for each of its tokens.",
     [](Scenario& s, Value& v) { own(s).draft_branches = v.count; }},
});

}  // namespace

std::vector<const Setting*> settings() {
  std::vector<const Setting*> all = settings_in(serving_settings());
  for (const Setting& setting : kSettings) all.push_back(&setting);
  return all;
}

}  // namespace kvcalc::sglang
