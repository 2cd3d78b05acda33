#include "engine/llamacpp/placement.hpp"

#include <algorithm>
#include <numeric>

namespace kvcalc::llamacpp {
namespace {

constexpr Count kMostDevices = 16;  // llama_max_devices()

// Of an MLP's three matrices, the down projection is the largest, since mixes give it more bits.
constexpr double kLargestMatrixShare = 0.42;

// Layers for multi-token prediction are blocks of a GGUF file like the others, and so count in -ngl and in the split.
Count draft_blocks(const Model& model) { return model.gguf_architecture.empty() ? 0 : model.architecture.draft_layers; }

// The device of each block that is on one.
class Dealer {
 public:
  Dealer(const std::vector<double>& shares, Count dealt) : dealt_(dealt) {
    // In single precision, as llama.cpp does it: a layer can sit exactly on a boundary.
    float sum = 0;
    for (const double share : shares) ends_.push_back(sum += static_cast<float>(share));
    for (float& end : ends_) end /= sum;
  }

  [[nodiscard]] std::size_t device(Count index) const {
    const float place = static_cast<float>(index.real()) / static_cast<float>(dealt_.real());
    return static_cast<std::size_t>(std::upper_bound(ends_.begin(), ends_.end() - 1, place) - ends_.begin());
  }

 private:
  Count dealt_;
  std::vector<float> ends_;
};

// Stated weights go to the layers, and within them to the experts, as the model's own do.
ServedWeights apportion(const Model& model, Bytes total) {
  ServedWeights weights = serve_weights(model, "", std::nullopt);
  double own = 0;
  for (const Spread& layer : weights.layers) own += layer.total().real();
  Bytes left = total;
  for (Spread& layer : weights.layers) {
    const auto part = [&](Bytes bytes) { return scaled(total, bytes.real() / own); };
    layer = own > 0 ? Spread{.split = part(layer.total() - layer.experts),
                             .experts = part(layer.experts),
                             .dense_mlp = part(layer.dense_mlp)}
                    : Spread{.split = total / count_of(weights.layers)};
    left -= layer.total();
  }
  weights.layers.back().split += left;
  return {.layers = std::move(weights.layers), .total = total, .known = true};
}

}  // namespace

Blocks::Blocks(const Footprint& footprint, const Scenario& scenario, const Rules& rules, const LlamaCppOptions& options)
    : footprint_(footprint),
      scenario_(scenario),
      rules_(rules),
      options_(options),
      caches_(footprint, scenario, rules, options) {
  const bool counted =
      std::ranges::any_of(footprint.served.layers, [](const Spread& layer) { return layer.total() > Bytes(); });
  if (!counted && footprint.served.total > Bytes()) apportioned_ = apportion(*footprint.model, footprint.served.total);
}

Count Blocks::count() const { return count_of(footprint_.architecture.layers) + draft_blocks(*footprint_.model) + 1; }

Count Blocks::on_devices() const { return std::min(options_.gpu_layers.value_or(count()), count()); }

void Blocks::add_layer(std::size_t layer, Holding& holder, Placement& placement) const {
  const Spread& spread = weights().layers[layer];
  const bool on_host = &holder == &placement.host;
  const bool has_experts = spread.experts > Bytes();
  const Count index = static_cast<int>(layer);
  const Bytes experts = on_host || index < options_.cpu_expert_layers ? spread.experts : Bytes();
  const Bytes mlp = !has_experts && (on_host || index < options_.cpu_mlp_layers) ? spread.dense_mlp : Bytes();
  holder.layers += 1;
  holder.weights += spread.total() - experts - mlp;
  placement.host.weights += experts + mlp;
  placement.host_experts += experts;
  if (!on_host && experts > Bytes()) placement.expert_layers += 1;
  placement.staged = std::max(placement.staged, scaled(experts + mlp, kLargestMatrixShare));
  caches_.add_layer(layer, (options_.cache_on_device ? holder : placement.host).caches);
}

// The input embeddings stay in system memory, so a tied output is a second copy unless the device shares that memory.
void Blocks::add_output(Holding& holder, Placement& placement) const {
  const Bytes input = weights().first_stage.total() - weights().towers;
  const bool on_host = &holder == &placement.host;
  const bool shared = (scenario_.device.vendor == "apple" || scenario_.device.system > Bytes()) && !on_host;
  (shared ? holder : placement.host).weights += input;
  if (!shared) placement.host_tables += input - (on_host ? weights().tied_head : Bytes());
  holder.weights += weights().last_stage.total();
  if (!shared && !on_host) holder.weights += weights().tied_head;
  holder.has_output = true;
}

void Blocks::add(Count block, Holding& holder, Placement& placement) const {
  const Count layers = count_of(footprint_.architecture.layers);
  if (block < layers) return add_layer(static_cast<std::size_t>(block.value()), holder, placement);
  if (block == count() - 1) return add_output(holder, placement);
  const bool loaded = !rules_.build.skips_idle_drafts && rules_.known.has(GgufArchitecture::kLoadsDrafts);
  if (block == layers && loaded && !apportioned_ && options_.draft_method != "mtp") {
    holder.weights += footprint_.model->gguf.draft_weights;
  }
}

Placement Blocks::place(const std::vector<double>& shares) const {
  Placement placement{.devices = std::vector<Holding>(shares.size())};
  const Count blocks = count();
  const Count first = blocks - on_devices();
  const Dealer dealer(shares, on_devices());
  for (Count block = 0; block < blocks; block += 1) {
    add(block, block < first ? placement.host : placement.devices[dealer.device(block - first)], placement);
  }
  const bool overridden = options_.cpu_expert_layers > 0 || options_.cpu_mlp_layers > 0;
  placement.pipelined = shares.size() > 1 && first == 0 && options_.cache_on_device && !overridden;

  const double all_shares = std::accumulate(shares.begin(), shares.end(), 0.0);
  const bool even = apportioned_ && !overridden && std::ranges::count(shares, shares.front()) == std::ssize(shares);
  for (std::size_t device = 0; device < shares.size(); ++device) {
    Holding& holding = placement.devices[device];
    if (even) holding.weights = (weights().total - placement.host.weights) / count_of(shares);
    if (placement.host_experts > Bytes())
      holding.expert_cache = scaled(options_.expert_cache, shares[device] / all_shares);
  }
  return placement;
}

Result<std::vector<double>> stated_shares(const Footprint& footprint, const LlamaCppOptions& options) {
  const Layout& layout = footprint.layout;
  if (layout.tp > 1 || layout.dp > 1) {
    return refuse_setting(layout.tp > 1 ? "tp" : "dp", "llama.cpp gives each device whole layers. Set pp to ",
                          layout.tp * layout.dp * layout.pp, ", and tp and dp to 1.");
  }
  if (layout.pp > kMostDevices) return refuse_setting("pp", "llama.cpp uses at most ", kMostDevices, " devices.");
  std::vector<double> shares = options.shares;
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

}  // namespace kvcalc::llamacpp
