// Every figure here was read from Ollama's source: server/sched.go, server/routes.go, llm/ and kvcache/.
#include "engine/ollama/runner.hpp"

#include <algorithm>
#include <array>

#include "engine/ollama/options.hpp"
#include "engine/ollama/row.hpp"
#include "engine/ollama/source.hpp"

namespace kvcalc::ollama {
namespace {

// Releases as major × 10^6 + minor × 10^3 + patch.
constexpr Count kVersionBase = 1000;
constexpr Count kFirstWithTiers = 15'005;
constexpr Count kFirstWithServer = 30'000;
constexpr Count kFirstWithNewestBuild = 33'000;

// Each list has the GGUF architectures, then the model types that convert to them.
constexpr std::string_view kOneRequest =
    "mllama qwen3vl qwen3vlmoe qwen35 qwen35moe qwen3next lfm2 lfm2moe nemotron_h nemotron_h_moe "
    "qwen3_vl_text qwen3_vl_moe_text qwen3_5_text qwen3_5_moe_text qwen3_next lfm2_moe";
constexpr std::string_view kOwnWithFlash =
    "gemma3 gemma4 gpt-oss mistral3 olmo3 qwen3 qwen3moe gemma3_text gemma4_text gpt_oss ministral3 qwen3_moe "
    "glm4_moe_lite";
constexpr std::string_view kOwnWithoutFlash =
    "deepseek2 gemma3n laguna llama4 qwen25vl deepseek_v3 gemma3n_text llama4_text qwen2_5_vl_text";
constexpr std::string_view kLongWindows = "gemma4 gpt-oss gemma4_text gpt_oss";
constexpr std::string_view kWholeChunks = "llama4 llama4_text";
constexpr std::string_view kNeverFlash = "gemma2 grok";
constexpr Count kLongWindow = 4096;

struct Tier {
  Bytes least_memory;
  Count context;
};
constexpr Count kLeastContext = 4096;
constexpr auto kTiers =
    std::to_array<Tier>({{Bytes(std::int64_t{47} << 30), 262'144}, {Bytes(std::int64_t{23} << 30), 32'768}});

// A longer context gets a larger batch if Ollama's own estimate leaves room for it.
struct LargeBatch {
  Count tokens;
  Count past_context;
  double most_share;
  Bytes surcharge;
};
constexpr auto kLargeBatches = std::to_array<LargeBatch>(
    {{2048, 32'768, 0.60, Bytes(std::int64_t{2} << 30)}, {1024, 4096, 0.75, Bytes(768 << 20)}});
constexpr double kMostShareWithSurcharge = 0.8;
constexpr Count kUsualBatch = 512;
constexpr Count kBytesOfKeyAndValue = 4;

// 0 if it is no version.
Count release_of(std::string_view version) {
  if (version.starts_with('v')) version.remove_prefix(1);
  version = take_until(version, '-');
  if (!version.contains('.')) return 0;
  Count release;
  for (int part = 0; part < 3; ++part) {
    const std::optional<Count> number = version.empty() ? 0 : parse_tokens(take_until(version, '.'));
    if (!number || *number >= kVersionBase) return 0;
    release = release * kVersionBase + *number;
  }
  return release;
}

Bytes all_memory(const Scenario& scenario) {
  Bytes total;
  for (std::size_t stage = 0; std::cmp_less(stage, scenario.layout.pp.value()); ++stage) {
    total += scenario.device_of_stage(stage).memory - scenario.reserve.value_or(Bytes());
  }
  return total;
}

Count up_to_own(const Model& model, Count context) {
  return model.context.value > 0 ? std::min(context, model.context.value) : context;
}

bool has_flash_by_default(const Model& model) {
  return has_word(kOwnWithFlash, model.family) || serves_one_request(model);
}

bool uses_flash(const Model& model, const Scenario& scenario, Runner runner) {
  const bool asked = scenario.options<LlamaCppOptions>().flash_attention;
  if (runner == Runner::kLlamaServer) return asked;
  if (is_stated(scenario, "flash-attn")) return asked && !has_word(kNeverFlash, model.family);
  return runner == Runner::kLibrary || has_flash_by_default(model);
}

// The file's size, and a 16-bit cache in every layer with heads of hidden size / heads.
Bytes own_estimate(const Footprint& footprint, Count cells) {
  const Architecture& shape = footprint.architecture;
  Count query_heads = 1;
  std::optional<Count> fewest_heads;
  for (const LayerKind& kind : shape.kinds) {
    query_heads = std::max(query_heads, kind.query_heads);
    for (const CachePart& part : kind.parts) {
      if (part.is_attention()) fewest_heads = std::min(fewest_heads.value_or(part.heads.value), part.heads.value);
    }
  }
  const Count row = fewest_heads.value_or(1) * (shape.hidden_size / query_heads) * kBytesOfKeyAndValue;
  return footprint.weights + Bytes(row * count_of(shape.layers) * cells);
}

Count automatic_batch(const Footprint& footprint, const Scenario& scenario, Count cells) {
  const Bytes estimate = own_estimate(footprint, cells);
  const Bytes memory = all_memory(scenario);
  for (const LargeBatch& batch : kLargeBatches) {
    if (cells > batch.past_context && estimate <= scaled(memory, batch.most_share) &&
        estimate + batch.surcharge <= scaled(memory, kMostShareWithSurcharge))
      return batch.tokens;
  }
  return kUsualBatch;
}

// One pool of cells for all slots. A window has a cell more where they share it.
void use_own_engine(const Footprint& footprint, Count slots, Count slot_context, LlamaCppOptions& options) {
  const std::string& family = footprint.model->family;
  Count window;
  for (const LayerKind& kind : footprint.architecture.kinds) {
    for (const CachePart& part : kind.parts) window = std::max(window, part.span.value);
  }
  options.unified = true;
  options.least_window = std::max(window + (slots > 1 ? 1 : 0), has_word(kLongWindows, family) ? kLongWindow : 0);
  options.full_windows = options.least_window >= slot_context || has_word(kWholeChunks, family);
  options.widens_values = false;
}

}  // namespace

Result<Runner> runner_of(const Model& model, std::string_view version) {
  const Count release = release_of(version);
  if (release == 0)
    return refuse_setting("engine-version", "An Ollama version looks like ", kEngine.newest_version, ".");
  if (release >= kFirstWithServer) return Runner::kLlamaServer;
  return has_flash_by_default(model) || has_word(kOwnWithoutFlash, model.family) ? Runner::kOwn : Runner::kLibrary;
}

bool serves_one_request(const Model& model) { return has_word(kOneRequest, model.family); }

bool takes_quantised_cache(const Model& model, const Scenario& scenario, Runner runner) {
  if (runner == Runner::kLlamaServer) return true;
  return uses_flash(model, scenario, runner) && (runner == Runner::kOwn || is_stated(scenario, "flash-attn"));
}

Count context_by_memory(const Model& model, const Scenario& scenario, std::string_view version) {
  const auto tier =
      std::ranges::find_if(kTiers, [&](const Tier& one) { return all_memory(scenario) >= one.least_memory; });
  return up_to_own(model,
                   tier == kTiers.end() || release_of(version) < kFirstWithTiers ? kLeastContext : tier->context);
}

Result<Started> start(const Footprint& footprint, const Scenario& scenario, Count context) {
  const Model& model = *footprint.model;
  const std::string& version = footprint.resolved.version;
  const Runner runner = KVCALC_TRY(runner_of(model, version));
  const Count asked = scenario.options<Options>().slot_context.value_or(context);
  const Count slot_context = asked > 0 ? up_to_own(model, asked) : context_by_memory(model, scenario, version);

  const auto& given = scenario.options<LlamaCppOptions>();
  LlamaCppOptions options{.slots = serves_one_request(model) ? 1 : given.slots,
                          .ubatch = std::min(given.ubatch, slot_context),
                          .flash_attention = uses_flash(model, scenario, runner),
                          .full_windows = runner == Runner::kLibrary,
                          .gpu_layers = given.gpu_layers,
                          .cpu_expert_layers = given.cpu_expert_layers};
  const Source source = source_of(footprint, scenario);
  options.file = scenario.options<Options>().model;
  if (source.in_library && model.gguf_architecture.empty()) options.encoders = LlamaCppOptions::Encoders::kIfAny;
  options.encoders_on_device = !options.gpu_layers || *options.gpu_layers > count_of(model.architecture.layers);
  for (const Device& device : scenario.unlike_devices) options.shares.push_back(device.memory.real());

  const Count slots = options.slots.value_or(ceil_div(scenario.users, footprint.layout.pools()));
  if (runner == Runner::kOwn) use_own_engine(footprint, slots, slot_context, options);
  if (runner == Runner::kLlamaServer && options.flash_attention && !is_stated(scenario, "ubatch")) {
    options.ubatch = automatic_batch(footprint, scenario, slot_context * slots);
  }
  const llamacpp::Build build =
      KVCALC_TRY(llamacpp::build_of(runner != Runner::kLlamaServer                ? "9222"
                                    : release_of(version) < kFirstWithNewestBuild ? "10256"
                                                                                  : "v0.9.0"));
  return Started{runner, slot_context,
                 KVCALC_TRY(llamacpp::start_server(footprint, scenario, options, build, slot_context))};
}

}  // namespace kvcalc::ollama
