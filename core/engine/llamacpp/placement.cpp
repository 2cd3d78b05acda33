#include "engine/llamacpp/placement.hpp"

#include <algorithm>

namespace kvcalc::llamacpp {
namespace {

constexpr Count kMostDevices = 16;

// Layers for multi-token prediction are blocks of a GGUF file like the others, and so count in -ngl and in the split.
Count draft_blocks(const Model& model) { return model.gguf_architecture.empty() ? 0 : model.architecture.draft_layers; }

// The blocks and then the output are dealt out in order, the last `offloaded` of them to the devices.
class Dealer {
 public:
  Dealer(Placement& placement, const std::vector<double>& shares, Count blocks, Count offloaded)
      : placement_(placement), first_(blocks - offloaded), offloaded_(offloaded) {
    // In single precision, as llama.cpp does it: a layer can sit exactly on a boundary.
    float sum = 0;
    for (const double share : shares) ends_.push_back(sum += static_cast<float>(share));
    for (float& end : ends_) end /= sum;
  }

  Holding& holder(Count block) {
    if (block < first_) return placement_.host;
    const float place = static_cast<float>((block - first_).real()) / static_cast<float>(offloaded_.real());
    return placement_.devices[std::upper_bound(ends_.begin(), ends_.end() - 1, place) - ends_.begin()];
  }

 private:
  Placement& placement_;
  Count first_;
  Count offloaded_;
  std::vector<float> ends_;
};

// The input embeddings stay in system memory, so a tied output is a second copy unless the device shares that memory.
void place_ends(const ServedWeights& weights, const Device& device, Holding& output, Placement& placement) {
  const Bytes input = weights.first_stage.total() - weights.towers;
  const bool shared = (device.vendor == "apple" || device.system > Bytes()) && &output != &placement.host;
  (shared ? output : placement.host).weights += input;
  output.weights += weights.last_stage.total();
  if (!shared && &output != &placement.host) output.weights += weights.tied_head;
  output.has_output = true;
}

// Stated weights are spread evenly, since nothing says which layer has how much.
void spread_stated(Bytes total, Count layers, Placement& placement) {
  placement.host.weights = total * placement.host.layers / layers;
  for (Holding& device : placement.devices)
    device.weights = (total - placement.host.weights) / count_of(placement.devices);
}

}  // namespace

Result<std::vector<double>> device_shares(const Footprint& footprint, const Scenario& scenario) {
  const Layout& layout = footprint.layout;
  if (layout.tp > 1 || layout.dp > 1) {
    return refuse_setting(layout.tp > 1 ? "tp" : "dp", "llama.cpp gives each device whole layers. Set pp to ",
                          layout.tp * layout.dp * layout.pp, ", and tp and dp to 1.");
  }
  if (layout.pp > kMostDevices) return refuse_setting("pp", "llama.cpp uses at most ", kMostDevices, " devices.");
  std::vector<double> shares = scenario.options<LlamaCppOptions>().shares;
  if (!layout.stage_layers.empty()) {
    shares.clear();
    for (const Count layers : layout.stage_layers) shares.push_back(layers.real());
    shares.back() += draft_blocks(*footprint.model).real() + 1;
  }
  if (shares.empty()) shares.resize(static_cast<std::size_t>(layout.pp.value()), 1);
  if (count_of(shares) == layout.pp) return shares;
  return refuse_setting("tensor-split", "tensor-split has shares for ", plural(count_of(shares), "device"),
                        ", and pp is ", layout.pp, ". Make them agree.");
}

Result<Placement> place_layers(const Footprint& footprint, const Scenario& scenario, const Rules& rules) {
  const auto& options = scenario.options<LlamaCppOptions>();
  const std::vector<double> shares = KVCALC_TRY(device_shares(footprint, scenario));
  const CacheRules caches(footprint, scenario, rules);
  KVCALC_TRY(caches.check());

  const ServedWeights& weights = footprint.served;
  const Count layers = count_of(weights.layers);
  const Count blocks = layers + draft_blocks(*footprint.model) + 1;
  const Count offloaded = std::min(options.gpu_layers.value_or(blocks), blocks);
  Placement placement{.devices = std::vector<Holding>(shares.size())};
  placement.pipelined =
      shares.size() > 1 && offloaded == blocks && options.cache_on_device && options.cpu_expert_layers == 0;

  Dealer dealer(placement, shares, blocks, offloaded);
  for (int layer = 0; layer < layers; ++layer) {
    Holding& holder = dealer.holder(layer);
    const Spread& spread = weights.layers[layer];
    const Bytes left_behind = layer < options.cpu_expert_layers ? spread.experts : Bytes();
    holder.layers += 1;
    holder.weights += spread.total() - left_behind;
    placement.host.weights += left_behind;
    caches.add_layer(layer, (options.cache_on_device ? holder : placement.host).caches);
  }
  if (rules.known.has(GgufArchitecture::kLoadsDrafts))
    dealer.holder(layers).weights += footprint.model->gguf.draft_weights;
  place_ends(weights, scenario.device, dealer.holder(blocks - 1), placement);
  if (scenario.weights) spread_stated(weights.total, layers, placement);
  return placement;
}

}  // namespace kvcalc::llamacpp
