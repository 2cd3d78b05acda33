#include "engine/llamacpp/rules.hpp"

#include <algorithm>
#include <array>

#include "engine/llamacpp/file_type.hpp"
#include "engine/llamacpp/row.hpp"

namespace kvcalc::llamacpp {
namespace {

using enum GgufArchitecture::Trait;

// 9222 and v0.9.0 were run, and 10256 was read from its source. A release carries no build number, so that of v0.9.0
// is only a round one past the builds that were read.
constexpr auto kBuilds = std::to_array<Build>({
    {"9222", 9222, false, false, false, false, false, false, false, false},
    {"10256", 10256, true, true, true, true, true, false, false, false},
    {"v0.9.0", 11000, true, true, true, true, true, true, true, true},
});
constexpr Count kLeastBuildNumber = 1000;

}  // namespace

Result<Build> build_of(std::string_view version) {
  const std::string_view bare = version.substr(version.starts_with('b') || version.starts_with('v') ? 1 : 0);
  const std::vector<std::string_view> parts = split(bare, '.');
  const auto is_number = [](std::string_view part) { return parse_tokens(part).has_value(); };
  if (parts.size() > 1 && std::ranges::all_of(parts, is_number)) return kBuilds.back();
  const Count number = parse_tokens(bare).value_or(0);
  if (number < kLeastBuildNumber) {
    return refuse_setting("engine-version", "A llama.cpp version is a release, such as ", kEngine.newest_version,
                          ", or a build number, such as ", kBuilds.front().name, ".");
  }
  Build build = kBuilds.front();
  for (const Build& later : kBuilds) {
    if (number >= later.number) build = later;
  }
  return build;
}

Result<Rules> rules_for(const Model& model, Build build, const LlamaCppOptions& options) {
  const GgufArchitecture* known = gguf_architecture_of(model);
  if (known == nullptr && model.cache_guesses.empty()) {
    return refuse_setting("engine", "There is no llama.cpp rule for ", in_quotes(model.family), ": ",
                          kEngine.newest_version,
                          " does not load it. Size it without an engine, or give its GGUF file if there is one.");
  }
  Rules rules{.build = build, .known = known != nullptr ? *known : GgufArchitecture{.traits = kReadsList}};
  const Build& first = kBuilds[rules.known.has(kAfter10256) ? 2 : rules.known.has(kAfter9222) ? 1 : 0];
  if (build.number < first.number) rules.build = first;
  rules.flash_attention = options.flash_attention && !rules.known.has(kNoFlashAttention);
  return rules;
}

Result<Resolved> resolve(const Model& model, const Scenario& scenario, Resolved resolved) {
  const auto& options = scenario.options<LlamaCppOptions>();
  const Build asked = KVCALC_TRY(build_of(resolved.version));
  const Build build = KVCALC_TRY(rules_for(model, asked, options)).build;
  if (build.number != asked.number) resolved.version = build.name;
  if (!build.moves_mlps && (options.cpu_mlp_layers > 0 || options.expert_cache > Bytes())) {
    return refuse_setting("engine-version", "This build of llama.cpp has no --n-cpu-ffn or --moe-cache-mib. Use ",
                          kEngine.newest_version, ".");
  }

  if (resolved.key_format == nullptr) resolved.key_format = find_cache_format("fp16");
  KVCALC_TRY(check_offered(kEngine, "kv-dtype", *resolved.key_format));
  if (scenario.value_format != nullptr) KVCALC_TRY(check_offered(kEngine, "v-dtype", *scenario.value_format));
  if (!scenario.eviction.method.empty()) {
    return refuse_setting("evict",
                          "llama.cpp allocates its whole cache and evicts nothing. Size eviction without an engine.");
  }
  resolved.weight_format = KVCALC_TRY(served_format(model, resolved.weight_format, options.file, kEngine.name));
  return resolved;
}

}  // namespace kvcalc::llamacpp
