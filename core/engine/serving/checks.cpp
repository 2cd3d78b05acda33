// What none of the serving engines can run, or has a rule for.
#include "engine/serving/serving.hpp"
#include "size/layout.hpp"

namespace kvcalc {
namespace {

constexpr std::string_view kWayOut = " Set engine to none for plain arithmetic.";

Result<> check_weights(const Serving& serving, std::string_view engine) {
  const Architecture& architecture = serving.architecture();
  const bool has_experts = architecture.experts > 0;
  const Count width = has_experts ? architecture.expert_width : architecture.mlp_width;
  const Count tp = serving.layout().tp;
  if (serving.spreads_whole_experts() || !cuts_scale_blocks(serving, width, tp)) return {};
  std::string valid;
  for (const Count size : valid_tp_sizes(architecture)) {
    if (!cuts_scale_blocks(serving, width, size)) append_item(valid, digits(size));
  }
  return refuse_setting("tp", engine, " cannot split ", width, " MLP channels over tp ", tp,
                        ": it would cut the FP8 blocks of ", serving.footprint.model->weights.scale_block,
                        ". Valid sizes are ", valid, has_experts ? "; or turn expert-parallel on." : ".");
}

Result<> check_device(const Serving& serving, std::string_view engine) {
  const Device& device = serving.device();
  if (device.vendor.empty() || has_word(serving.scenario.engine->vendors, device.vendor) || serving.scenario.kv_pool)
    return {};
  return refuse_setting("engine", "There is no rule for ", engine, " on the ", device.name,
                        ". Give kv-pool from its log, or set engine to none for plain arithmetic.");
}

Result<> check_cache(const Serving& serving, std::string_view engine) {
  const Footprint& footprint = serving.footprint;
  const CacheFormat& format = *footprint.key_format;
  KVCALC_TRY(check_offered(*serving.scenario.engine, "kv-dtype", format));
  if (footprint.value_format != &format) {
    return refuse_setting("v-dtype", engine, " stores keys and values alike. Leave v-dtype out.");
  }
  if (format.name == "fp32" && serving.weight_format() != "fp32") {
    return refuse_setting("kv-dtype", engine, " keeps an fp32 cache only with weight-dtype fp32.");
  }
  const Device& device = serving.device();
  if (!device.id.empty() && format.name == "nvfp4" && !device.fp4) {
    return refuse_setting("kv-dtype", engine, " has no ", format.name, " cache on the ", device.name, ".");
  }
  if (!footprint.eviction.method.empty()) return refuse_setting("evict", engine, " evicts no tokens.", kWayOut);
  return {};
}

Result<> check_layers(const Serving& serving, std::string_view engine) {
  if (serving.facts().pages_compressed && !serving.scenario.window) {
    if (has_word(serving.facts().compresses_to_fp4 ? "fp8 nvfp4" : "fp8", serving.footprint.key_format->name))
      return {};
    return refuse_setting("kv-dtype", "The rule for this model in ", engine,
                          " is for its fp8 cache. Leave kv-dtype out.");
  }
  bool caches = false;
  for (const LayerKind& kind : serving.architecture().kinds) {
    for (const CachePart& part : kind.parts) {
      caches = true;
      if ((part.stride == 1 || part.holds == CachePart::Holds::kIndexer) && !(part.is_attention() && part.is_state()))
        continue;
      return refuse_setting("engine", "There is no rule yet for how ", engine, " pages this model's ", kind.name,
                            " layers.", kWayOut);
    }
  }
  if (caches) return {};
  return refuse_setting("engine", "This model caches nothing, so ", engine, " makes no pool for it.", kWayOut);
}

}  // namespace

bool cuts_scale_blocks(const Serving& serving, Count width, Count tp) {
  const Count block = serving.footprint.model->weights.scale_block;
  const bool as_stored = serving.weight_format().empty() || serving.weight_format() == "fp8";
  return block > 0 && as_stored && tp > 1 && width % block == 0 && width % (block * tp) != 0;
}

Result<> check_serving(const Serving& serving) {
  for (const auto check : {check_device, check_layers, check_cache, check_weights}) {
    KVCALC_TRY(check(serving, serving.scenario.engine->name));
  }
  return {};
}

}  // namespace kvcalc
