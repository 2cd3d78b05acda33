#include "engine/llamacpp/rules.hpp"

#include <algorithm>
#include <array>

#include "size/served_weights.hpp"

namespace kvcalc::llamacpp {
namespace {

using enum GgufArchitecture::Trait;

// 9222 was run. 10256 was read from its source.
constexpr auto kBuilds = std::to_array<Build>({
    {9222, false, false, false, false},
    {10256, true, true, true, true},
});

constexpr std::string_view kWeightFormats = "q2_k q3_k_m q4_0 q4_k_m q5_k_m q6_k q8_0 mxfp4 nvfp4 bf16 fp16 fp32";

Result<GgufArchitecture> architecture_of(const Model& model) {
  if (const GgufArchitecture* known = gguf_architecture_of(model)) return *known;
  if (!model.cache_guesses.empty()) return GgufArchitecture{.traits = kReadsList};
  return refuse_setting("engine", "There is no llama.cpp rule for ", in_quotes(model.family), ": build ",
                        digits(kBuilds.back().number),
                        " does not load it. Size it without an engine, or give its GGUF file if there is one.");
}

Result<Build> build_of(std::string_view version) {
  const std::optional<Count> number = parse_tokens(version.substr(version.starts_with('b') ? 1 : 0));
  if (!number || *number < 1000) {
    return refuse_setting("engine-version", "A llama.cpp version is a build number, such as ", kEngine.newest_version,
                          ".");
  }
  Build build = kBuilds.front();
  for (const Build& later : kBuilds) {
    if (*number >= later.number) build = later;
  }
  return build;
}

std::string_view listed_format(std::string_view name) {
  for (const std::string_view format : split(kWeightFormats, ' ')) {
    if (format == name) return format;
  }
  return {};
}

// Conversion unpacks another tool's quantisation, so such a checkpoint is run in the GGUF type nearest to it.
std::string_view format_of_checkpoint(const Model& model) {
  const ParameterCounts counts = count_parameters(model);
  const double bytes_each = counts.total > 0 ? counts.stored.real() / counts.total.real() : 2;
  const std::string stored = lowercase(model.weights.format);
  if (bytes_each > 1.9 || stored.contains("mxfp4") || stored.contains("nvfp4")) return {};
  return stored.contains("8-bit") || stored.contains("fp8") || stored.contains("int8") ? "q8_0" : "q4_k_m";
}

}  // namespace

std::string type_in_name(std::string_view file) {
  std::string name = lowercase(file.substr(file.find_last_of("/\\") + 1));
  std::ranges::replace_if(name, [](char letter) { return letter == '.' || letter == ':'; }, '-');
  std::string_view type;
  for (const std::string_view word : split(name, '-')) {
    const std::string_view rest = word.substr(word.starts_with("iq") || word.starts_with("tq") ? 1 : 0);
    const bool is_quantised = rest.size() > 3 && rest[0] == 'q' && rest[1] >= '1' && rest[1] <= '8' && rest[2] == '_';
    if (is_quantised || has_word("f16 fp16 bf16 f32 fp32 mxfp4 nvfp4", word)) type = word;
    if (word == "mxfp4_moe") type = "mxfp4";
  }
  // From a repository, llama.cpp takes Q4_K_M unless another type is named.
  return std::string(type.empty() && lowercase(file).ends_with("-gguf") ? "q4_k_m" : type);
}

std::string_view format_in_name(std::string_view file) {
  const std::string type = type_in_name(file);
  if (const std::string_view same = listed_format(type); !same.empty() || type.empty()) return same;
  if (type.starts_with('f')) return type == "f32" ? "fp32" : "fp16";
  constexpr std::array<std::string_view, 7> kByBits{"q2_k", "q3_k_m", "q4_k_m", "q5_k_m", "q6_k", "q8_0", "q8_0"};
  return kByBits[std::clamp(type[type.find('q') + 1], '2', '8') - '2'];
}

Result<Rules> rules_for(const Footprint& footprint, const Scenario& scenario) {
  Rules rules{.build = KVCALC_TRY(build_of(footprint.resolved.version)),
              .known = KVCALC_TRY(architecture_of(*footprint.model))};
  rules.flash_attention = scenario.options<LlamaCppOptions>().flash_attention && !rules.known.has(kNoFlashAttention);
  return rules;
}

Result<Resolved> resolve(const Model& model, const Scenario& scenario, Resolved resolved) {
  const GgufArchitecture known = KVCALC_TRY(architecture_of(model));
  const Build build = KVCALC_TRY(build_of(resolved.version));
  // Build 9222 cannot load such a model, so the later build's rules are used, and shown.
  if (known.has(kAfter9222) && build.number == kBuilds.front().number) resolved.version = digits(kBuilds.back().number);

  if (resolved.key_format == nullptr) resolved.key_format = find_cache_format("fp16");
  KVCALC_TRY(check_offered(kEngine, "kv-dtype", *resolved.key_format));
  if (scenario.value_format != nullptr) KVCALC_TRY(check_offered(kEngine, "v-dtype", *scenario.value_format));
  if (!scenario.eviction.method.empty()) {
    return refuse_setting("evict",
                          "llama.cpp allocates its whole cache and evicts nothing. Size eviction without an engine.");
  }

  if (resolved.weight_format.empty() && model.gguf_architecture.empty()) {
    const std::string_view named = format_in_name(scenario.options<LlamaCppOptions>().file);
    resolved.weight_format = named.empty() ? format_of_checkpoint(model) : named;
  }
  if (resolved.weight_format.empty() || has_word(kWeightFormats, resolved.weight_format)) return resolved;
  return refuse_setting("weight-dtype", "llama.cpp has no ", resolved.weight_format,
                        " weights. It takes one of: ", kWeightFormats, ".");
}

}  // namespace kvcalc::llamacpp
