#include "traffic/source.hpp"

#include <algorithm>

#include "traffic/mix.hpp"
#include "traffic/record.hpp"

namespace kvcalc::traffic {
namespace {

constexpr std::string_view kPresetTable =
#include "data/workloads.tsv.inc"
    ;

constexpr Count kUsualPrompt = 1024;
constexpr Count kUsualOutput = 256;
constexpr Count kOutputOfFullContext = 1024;  // where the prompt is not given either
constexpr Count kOutputsInContext = 4;        // an output that is not given takes at most a quarter

Result<Lengths> lengths_or(std::string_view setting, std::string_view typed, Count otherwise) {
  return read_lengths(setting, typed.empty() ? digits(std::clamp<Count>(otherwise, 1, kMaxRequestTokens)) : typed);
}

}  // namespace

Result<Source> typed_mix(const TrafficOptions& options, Count context) {
  if (!options.workload.empty()) {
    return refuse_setting(
        "workload", "A trace has lengths of its own. Leave out either it, or prompt, output, shared-prefix and turns.");
  }
  // What is not given is chosen so that a session's last turn fills the context, where there is one.
  const Count shared = options.shared_prefix;
  const Count turn = shared + ((context - shared) / options.turns);
  Lengths prompts = KVCALC_TRY(lengths_or("prompt", options.prompt, shared + kUsualPrompt));
  const Count left = options.prompt.empty() ? (turn - shared) / kOutputsInContext : turn - prompts.longest;
  const Count most = options.prompt.empty() ? kOutputOfFullContext : kUsualOutput;
  const Lengths outputs =
      KVCALC_TRY(lengths_or("output", options.output, left > 0 ? std::min(left, most) : kUsualOutput));
  if (options.prompt.empty() && turn > shared + outputs.longest) {
    prompts = KVCALC_TRY(lengths_or("prompt", "", turn - outputs.longest));
  }
  if (shared > prompts.shortest) {
    return refuse_setting(
        "shared-prefix", "The shared system prompt is part of every prompt, so it cannot be longer than the shortest, ",
        plural(prompts.shortest, "token"), ". Count it into the prompt lengths.");
  }
  if (longest_prompt(prompts, outputs, shared, options.turns) > kMaxRequestTokens) {
    return refuse_setting("turns", "The last turn's prompt is over ", Count(kMaxRequestTokens),
                          " tokens, which is the limit. Use fewer or shorter turns.");
  }
  return Source{.summary = summarise_mix(prompts, outputs, shared, {options.turns, options.turn_gap})};
}

std::vector<Preset> presets() {
  std::vector<Preset> all;
  for (std::string_view line : split(kPresetTable, '\n')) {
    if (line.empty() || line.starts_with('#')) continue;
    all.push_back({take_until(line, '\t'), take_until(line, '\t'), take_until(line, '\t'), line});
  }
  return all;
}

Result<Source> find_source(const TrafficOptions& options, Count context, const LoadedTrace* loaded) {
  if (options.types_a_mix()) return typed_mix(options, context);
  const std::string_view named = options.workload;
  if (loaded != nullptr && named == summary_text(loaded->summary))
    return Source{Source::Kind::kTrace, loaded->summary, loaded};
  if (named.size() > 1 && is_digit(named[0]) && named[1] == '_') {
    auto summary = read_summary(named);
    if (!summary) return refuse_setting("workload", summary.error().message);
    return Source{Source::Kind::kSummary, *std::move(summary)};
  }
  std::string ids;
  for (const Preset& preset : presets()) {
    if (named.empty() || lowercase(named) == preset.id) {
      return Source{
          .kind = Source::Kind::kPreset, .summary = KVCALC_TRY(read_summary(preset.summary)), .preset = preset};
    }
    append_item(ids, preset.id);
  }
  return refuse_setting("workload", "There is no workload ", in_quotes(named), ". It takes one of: ", ids,
                        ". A file of your own is given as a trace.");
}

}  // namespace kvcalc::traffic
