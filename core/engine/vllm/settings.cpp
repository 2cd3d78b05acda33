#include <array>

#include "engine/vllm/options.hpp"
#include "engine/vllm/row.hpp"
#include "scenario/setting.hpp"

namespace kvcalc::vllm {
namespace {

using enum Setting::Unit;
using Value = SettingValue;

OwnOptions& own(Scenario& scenario) { return scenario.options<OwnOptions>(); }

void refuse_media(Scenario& scenario, Value& value) {
  OwnOptions& options = own(scenario);
  for (const std::string_view item : split(value.text, ',')) {
    const std::string_view kind = trim(item);
    if (!has_word("image video audio", kind)) value.problem = "It takes image, video and audio, with commas between.";
    options.without_images |= kind == "image";
    options.without_video |= kind == "video";
    options.without_audio |= kind == "audio";
  }
}

constexpr auto kSettings = std::to_array<Setting>({
    {"pool-blocks", "Pool blocks", "engine", kCount, 1, 1e9, "as many as fit",
     "The blocks in one pool, whatever memory is free.", [](Scenario& s, Value& v) { own(s).pool_blocks = v.count; }},
    {"extensible-pool", "Size after warm-up", "engine", kSwitch, 0, 0, "on from 0.34",
     "The pool takes what is free after warm-up, less a margin. Off sizes it from a profiling run.",
     [](Scenario& s, Value& v) { own(s).extensible = v.on; }},
    {"charge-graphs", "Charge graphs", "engine", kSwitch, 0, 0, "on from 0.20",
     "A profiling run sets memory aside for CUDA graphs.", [](Scenario& s, Value& v) { own(s).charges_graphs = v.on; }},
    {"chunked-prefill", "Chunked prefill", "engine", kSwitch, 0, 0, "on",
     "Off takes in each prompt whole, so a step is as long as the context.",
     [](Scenario& s, Value& v) { own(s).chunks_prompts = v.on; }},
    {"latent-scales", "Latent scales", "engine", kSwitch, 0, 0, "by the device",
     "On keeps scales in a sparse latent's fp8 cache (fp8_ds_mla) on any device.",
     [](Scenario& s, Value& v) { own(s).packs_latent = v.on; }},
    {"host-tables", "N-gram tables in RAM", "engine", kSwitch, 0, 0, "on",
     "A model's n-gram embedding tables stay in system memory.",
     [](Scenario& s, Value& v) { own(s).hosts_tables = v.on; }},
    {"no-media", "Refused media", "engine", kText, 0, 0, "none",
     "Any of image, video and audio. An encoder that no allowed input needs is not loaded.", refuse_media},
    {"profile-encoders", "Profile encoders", "engine", kSwitch, 0, 0, "on",
     "Off sets no memory aside for encoding images and sound.",
     [](Scenario& s, Value& v) { own(s).profiles_encoders = v.on; }},
});

}  // namespace

std::vector<const Setting*> settings() {
  std::vector<const Setting*> all = settings_in(serving_settings(), "pool-tokens window-ratio state-ratio state-slots");
  for (const Setting& setting : kSettings) all.push_back(&setting);
  return all;
}

}  // namespace kvcalc::vllm
