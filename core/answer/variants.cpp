#include "answer/variants.hpp"

#include "scenario/setting.hpp"
#include "size/cache.hpp"

namespace kvcalc {
namespace {

constexpr std::size_t kMostVariants = 256;
constexpr std::string_view kNamedInLabel = "kv-heads window kv-dtype v-dtype evict weight-dtype device";

Result<Variant> read_variant(std::string_view id) {
  Variant variant{.id = std::string(id)};
  for (std::string_view change : split(id, '/')) {
    const std::string name = lowercase(trim(take_until(change, ':')));
    if (name == "shipped") continue;
    if (name == "no-gqa") {
      variant.changes.set("kv-heads", "all");
    } else if (change.empty() && find_cache_format(name) != nullptr) {
      variant.changes.set("kv-dtype", name);
    } else if (!trim(change).empty() && !has_word("context variants command devices", name)) {
      variant.changes.set(name, change);
    } else {
      return refuse_setting("variants", "The variant ", in_quotes(id),
                            " is not shipped, no-gqa or SETTING:VALUE, as in kv-dtype:fp8 or weight-dtype:int4/tp:2.");
    }
  }
  return variant;
}

// Whether a what-if leaves the cache as it is at every length.
bool same_cache(const Footprint& footprint) {
  Footprint shipped = footprint;
  shipped.architecture = footprint.model->architecture;
  return whole_cache(shipped, kLongestContext).bytes == whole_cache(footprint, kLongestContext).bytes;
}

}  // namespace

std::string_view eight_bit_cache(const Scenario& scenario) {
  return scenario.engine ? scenario.engine->small_cache : "fp8";
}

std::vector<std::string_view> smaller_weights(const Scenario& scenario) {
  return split(scenario.engine ? scenario.engine->small_weights : "fp8 int4", ' ');
}

Result<std::vector<Variant>> variants_of(const Question& question) {
  const Scenario& scenario = question.scenario;
  const std::string_view eight_bits = scenario.engine == nullptr ? "int8" : eight_bit_cache(scenario);
  const bool across_devices = !scenario.compared_devices.empty();
  const std::string ids = !scenario.variants.empty() ? scenario.variants
                          : across_devices           ? "shipped"
                                                     : cat("shipped,no-gqa,kv-dtype:", eight_bits);
  std::vector<Variant> variants;
  for (const std::string_view id : split(ids, ',')) {
    const Variant variant = KVCALC_TRY(read_variant(trim(id)));
    if (!across_devices) variants.push_back(variant);
    for (const Device* device : scenario.compared_devices) {
      variants.push_back(variant);
      variants.back().changes.set("device", device->id).set("memory", "");
    }
    if (variants.size() > kMostVariants) return refuse_setting("variants", "A grid can have at most 256 variants.");
  }
  return variants;
}

Result<Deployment> deploy_variant(const Model& model, const Scenario& scenario, const Variant& variant) {
  const Settings& changes = variant.changes;
  for (const auto& [name, text] : changes.entries()) {
    if (scenario.kv_pool && changes["kv-pool"].empty() &&
        has_word("weight-dtype weights device memory tp pp dp dcp pp-layers engine engine-version memory-share",
                 name)) {
      return refuse("The measured pool does not hold once ", name, " changes.");
    }
  }
  if (scenario.weights && !changes["weight-dtype"].empty()) return refuse("Stated weights cannot be requantised.");

  Deployment deployment = KVCALC_TRY(deploy(model, scenario));
  const Footprint& footprint = deployment.footprint;
  if (!changes["kv-heads"].empty() && same_cache(footprint)) {
    return decline(*scenario.kv_heads == 0 ? "It already has one KV head for each query head."
                                           : "It already has that many KV heads.");
  }
  if (!changes["window"].empty() && same_cache(footprint)) return decline("No layer keeps more than that window.");
  if (!(changes["kv-dtype"].empty() && changes["evict"].empty()) &&
      whole_cache(footprint, kLongestContext).kv_elements == 0) {
    return decline("It caches no keys or values, only a state.");
  }
  return deployment;
}

std::string describe_changes(const Scenario& scenario, const CacheFormat* keys, std::string_view weights) {
  std::string label;
  if (scenario.kv_heads) label = *scenario.kv_heads == 0 ? "No GQA" : plural(*scenario.kv_heads, "KV head");
  if (scenario.window) append_item(label, cat(format_tokens(*scenario.window), " window"));
  if (keys) append_item(label, cat(keys->name, " cache"));
  if (scenario.value_format && scenario.value_format != keys)
    append_item(label, cat(scenario.value_format->name, " values"));
  if (const Eviction& eviction = scenario.eviction; !eviction.method.empty()) {
    append_item(label, cat(eviction.method, " ",
                           eviction.share > 0 ? percent(eviction.share) : format_tokens(eviction.most_tokens)));
  }
  if (!weights.empty()) append_item(label, cat(weights, " weights"));
  return label;
}

std::string variant_label(const Scenario& scenario, const Variant& variant) {
  std::string label = describe_changes(scenario, scenario.key_format, scenario.weights ? "" : scenario.weight_format);
  if (!variant.changes["device"].empty()) append_item(label, scenario.device.name);
  for (const auto& [name, text] : variant.changes.entries()) {
    if (!text.empty() && !has_word(kNamedInLabel, name))
      append_item(label, cat(name == "tp" ? "TP" : std::string_view(name), " ", text));
  }
  return label.empty() ? "As shipped" : label;
}

}  // namespace kvcalc
