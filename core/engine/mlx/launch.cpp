// mlx-lm's flags, in both directions. The judge holds the lists to the programs' own.
#include <algorithm>
#include <array>

#include "engine/launch/dialect.hpp"
#include "engine/mlx/folder.hpp"
#include "engine/mlx/options.hpp"
#include "engine/mlx/row.hpp"

namespace kvcalc::mlx {
namespace {

using enum Flag::Takes;

constexpr std::string_view kGroup = ".group";
constexpr Count kKeptCaches = 10;  // --prompt-cache-size
constexpr int kPort = 8080;

bool read_bits(const Flag& flag, std::string_view value, Launch& launch) {
  launch.settings.set(flag.setting, cat("mlx", value));
  return has_word("2 3 4 5 6 8", value);
}

bool read_one_request(const Flag& /*flag*/, std::string_view /*value*/, Launch& launch) {
  launch.settings.set("max-requests", "1").set("max-prompts", "1");
  return true;
}

constexpr auto kFlags = std::to_array<Flag>({
    {"--model", "", kValue, read_model_name},
    {"--decode-concurrency", "max-requests"},
    {"--prompt-concurrency", "max-prompts"},
    {"--prefill-step-size", "batch-tokens"},
    {"--kv-bits", "kv-dtype", kValue, read_bits},
    {"--kv-group-size", kGroup},
    {"--draft-model", "draft-model"},
    {"--num-draft-tokens", "draft-tokens"},
    {"mlx_lm.generate mlx_lm.chat mlx_lm:generate mlx_lm:chat", "", kSetsOn, read_one_request},
});

Result<> finish(Launch& launch) {
  Settings& settings = launch.settings;
  if (!launch.model.starts_with('$')) settings.set("mlx-model", launch.model);
  const std::string_view group = settings[kGroup];
  if (!settings["kv-dtype"].empty() && !group.empty() && group != "64")
    launch.unmodelled.emplace_back("--kv-group-size");
  return {};
}

}  // namespace

const Dialect kDialect{
    .engine = "mlx",
    .programs = "mlx_lm.server mlx_lm.generate mlx_lm.chat mlx_lm:server mlx_lm:generate mlx_lm:chat",
    .flags = kFlags,
    .unmodelled = "--adapter-path --max-kv-size --pipeline --image --prompt-cache-file",
    .harmless =
        "-h --help --allowed-origins --chat-template --chat-template-args --chat-template-config --extra-eos-token "
        "--host --port --ignore-chat-template --log-level --max-tokens -m --min-p --min-tokens-to-keep "
        "--prefill-response --prompt -p --prompt-cache-bytes --prompt-cache-size --quantize-activations -qa "
        "--quantized-kv-start --seed --system-prompt --temp --top-k --top-p --trust-remote-code "
        "--use-default-chat-template --verbose --xtc-probability --xtc-threshold",
    .switches = "--pipeline --trust-remote-code --use-default-chat-template --ignore-chat-template -qa",
    .abbreviates = true,
    .finish = finish,
    .port = kPort};

Result<std::string> write_launch(const Footprint& footprint, const Scenario& scenario, Count context) {
  const Options options = options_of(scenario);
  const Options defaults;
  const Plan made = KVCALC_TRY(plan(footprint, scenario, context, nullptr));
  const Folder folder = folder_of(footprint, options.folder);
  CommandLine line("mlx_lm.server");
  if (footprint.layout.replicas > 1) line.comment(cat("Start this on each of ", footprint.layout.replicas, " Macs."));
  if (folder.to_convert) {
    const std::string_view format = footprint.resolved.weight_format;
    line.comment(cat("First: mlx_lm.convert --hf-path ", shell_quote(footprint.model->name), " -q --q-bits ",
                     format.substr(format.size() - 1), " --mlx-path ", shell_quote(folder.name)));
  }
  line.flag("--model").model(folder.name);
  if (options.most_requests != defaults.most_requests) line.flag("--decode-concurrency", digits(options.most_requests));
  if (options.most_prompts != defaults.most_prompts) line.flag("--prompt-concurrency", digits(options.most_prompts));
  if (options.prompt_step != defaults.prompt_step) line.flag("--prefill-step-size", digits(options.prompt_step));
  if (const std::string_view cache = footprint.key_format->name; footprint.key_format->block_elements > 1) {
    line.flag("--kv-bits", cache.substr(cache.size() - 1)).flag("--quantized-kv-start", "0");
  }
  if (!options.draft.empty()) {
    const Model* draft = footprint.model->draft.get();
    line.flag("--draft-model").model(draft != nullptr ? draft->name : options.draft);
    line.flag("--num-draft-tokens", digits(options.draft_tokens));
  }
  // Finished requests' caches are kept whatever the memory, so they are limited to what the users leave.
  const Bytes spare = made.pool_low.value_or(made.pool) - *made.allocated_cache - *made.allocated_state;
  const Count kept = std::max<Count>(spare / std::max(made.request, Bytes(1)), 0);
  if (kept < kKeptCaches) line.flag("--prompt-cache-size", digits(kept));
  return line.text();
}

}  // namespace kvcalc::mlx
