#include "size/footprint.hpp"

#include <algorithm>

#include "size/layout.hpp"

namespace kvcalc {
namespace {

using Holds = CachePart::Holds;
using Keeps = CachePart::Keeps;

Result<> change_kv_heads(Architecture& architecture, Count wanted) {
  bool has_heads = false;
  for (LayerKind& kind : architecture.kinds) {
    for (CachePart& part : kind.parts) {
      if (part.holds != Holds::kKeysAndValues) continue;
      const Count heads = wanted == 0 ? kind.query_heads : wanted;
      if (heads == 0 || kind.query_heads % heads != 0) {
        return refuse_setting("kv-heads", heads, " KV heads do not divide its ", kind.query_heads, " query heads.");
      }
      part.heads = {heads, Fact::Origin::kUser, "kv-heads"};
      has_heads = true;
    }
  }
  if (has_heads) return {};
  return decline("It has no KV heads to change: it caches a latent or a state.");
}

void cap_window(Architecture& architecture, Count window) {
  for (LayerKind& kind : architecture.kinds) {
    for (CachePart& part : kind.parts) {
      if (part.is_state() || (part.keeps != Keeps::kEverything && part.span.value <= window)) continue;
      part.keeps = Keeps::kWindow;
      part.span = {window, Fact::Origin::kUser, "window"};
    }
  }
}

Bytes on_one_device(const Spread& spread, const Layout& layout, Count kv_heads) {
  return spread.split / layout.tp + spread.by_kv_head / std::min(layout.tp, kv_heads) +
         spread.experts / (layout.tp * layout.dp) + spread.copied;
}

Count kv_heads_of(const LayerKind& kind, Count otherwise) {
  for (const CachePart& part : kind.parts) {
    if (part.holds == Holds::kKeysAndValues) return part.heads.value;
  }
  return otherwise;
}

std::vector<Stage> make_stages(const Model& model, const Layout& layout, const ServedWeights& weights) {
  const Architecture& shipped = model.architecture;
  std::vector<Stage> stages;
  std::size_t layer = 0;
  for (const Count size : stage_sizes(shipped, layout)) {
    Stage& stage = stages.emplace_back();
    stage.layers.resize(shipped.kinds.size());
    for (Count held = 0; held < size; held += 1, ++layer) {
      const std::size_t kind = shipped.layers[layer];
      stage.layers[kind] += 1;
      stage.weights += on_one_device(weights.layers[layer], layout, kv_heads_of(shipped.kinds[kind], layout.tp));
    }
  }
  stages.front().weights += on_one_device(weights.first_stage, layout, layout.tp);
  stages.back().weights += on_one_device(weights.last_stage, layout, layout.tp);
  if (stages.size() > 1) stages.back().weights += weights.tied_head / layout.tp;
  return stages;
}

}  // namespace

Result<Footprint> make_footprint(const Model& model, const Scenario& scenario, const Resolved& resolved,
                                 const ServedWeights& weights) {
  const Layout& layout = scenario.layout;
  Footprint footprint{.model = &model,
                      .architecture = model.architecture,
                      .resolved = resolved,
                      .eviction = scenario.eviction,
                      .layout = layout};
  if (scenario.kv_heads) KVCALC_TRY(change_kv_heads(footprint.architecture, *scenario.kv_heads));
  if (scenario.window) cap_window(footprint.architecture, *scenario.window);
  KVCALC_TRY(check_layout(footprint.architecture, layout));

  footprint.key_format = resolved.key_format ? resolved.key_format : find_cache_format(model.dtype);
  footprint.value_format = scenario.value_format ? scenario.value_format : footprint.key_format;
  footprint.served = weights;
  footprint.weights = weights.total;
  footprint.weights_known = weights.known;
  footprint.overhead = scaled(weights.total, scenario.overhead_share) + scenario.overhead_bytes;
  footprint.stages = make_stages(model, layout, weights);

  // Without experts to spread, each data-parallel rank is a whole copy of the model.
  const Count sharing = layout.tp * layout.pp * (model.architecture.experts > 0 ? layout.dp : 1);
  for (Stage& stage : footprint.stages) {
    if (scenario.weights) stage.weights = weights.total / sharing;
    stage.overhead = footprint.overhead / sharing;
  }
  return footprint;
}

bool repeats_earlier_stage(const std::vector<Stage>& stages, std::size_t index) {
  for (std::size_t earlier = 1; earlier < index && index + 1 < stages.size(); ++earlier) {
    if (stages[earlier].weights == stages[index].weights && stages[earlier].layers == stages[index].layers) return true;
  }
  return false;
}

}  // namespace kvcalc
