#include "engine/llamacpp/offload.hpp"

#include <algorithm>
#include <optional>

namespace kvcalc::llamacpp {
namespace {

// A judgement: a smaller cache type is worth its loss only if it keeps a tenth less in system memory.
constexpr double kMostMovedWithSmallCache = 0.9;

// Searches one server, whose options it changes.
class Search {
 public:
  Search(Server server, Count context, const Levers& levers)
      : server_(std::move(server)),
        cells_(server_.cells_for_users(context)),
        levers_(levers),
        splits_(server_.shares.size() > 1 && levers.split),
        layers_(count_of(server_.footprint.architecture.layers)),
        has_experts_(server_.footprint.architecture.experts > 0) {}

  // The least that a placement on offer keeps in system memory, of what each token reads.
  [[nodiscard]] std::optional<Bytes> least_moved() const { return least_moved_; }

  void add_to(std::vector<Proposal>& proposals, const Settings& base, std::string_view cache_words) {
    const auto offer = [&](const std::string& moved) {
      if (!server_.host_holds(cells_)) return;
      const Offloaded kept = server_.offloaded(cells_);
      least_moved_ = std::min(least_moved_.value_or(kept.total()), kept.total() - kept.other);
      proposals.push_back({cat(moved, cache_words), changes(base), Proposal::Costs::kSpeed});
    };
    LlamaCppOptions& options = server_.options;
    restart();
    if (holds()) {
      return offer(splits_ ? "Share the layers out to suit the devices" : "Keep every layer on the device");
    }
    if (has_experts_ && levers_.experts && least(layers_, [&](Count moved) { options.cpu_expert_layers = moved; })) {
      return offer(cat("Keep the experts of ", plural(options.cpu_expert_layers, "layer"), " in system memory"));
    }
    if (!has_experts_ && levers_.mlps && least(layers_, [&](Count moved) { options.cpu_mlp_layers = moved; })) {
      offer(cat("Keep the MLPs of ", plural(options.cpu_mlp_layers, "layer"), " in system memory"));
    }

    // Here every expert stays behind, if that could be asked for.
    options.cpu_mlp_layers = 0;
    const std::string_view experts = options.cpu_expert_layers > 0 ? "all experts and " : "";
    const Count blocks = Blocks(server_.footprint, server_.scenario, server_.rules, options).count();
    if (least(blocks, [&](Count moved) { options.gpu_layers = blocks - moved; })) {
      offer(cat("Keep ", experts, plural(server_.placement.host.layers, "layer"), " in system memory"));
    }
    options.gpu_layers.reset();
    options.cache_on_device = false;
    if (levers_.cache_place && holds()) offer(cat("Keep ", experts, "the cache in system memory"));
  }

 private:
  void restart() {
    server_.options.gpu_layers.reset();
    server_.options.cpu_expert_layers = server_.options.cpu_mlp_layers = 0;
    server_.options.cache_on_device = true;
  }

  bool holds() {
    if (splits_) {
      std::ranges::fill(server_.shares, 1);
      server_.place_to_suit(cells_);
    } else {
      server_.place();
    }
    return server_.devices_hold(cells_, true);
  }

  // Leaves the server placed with the fewest moved that the devices hold, or with the most if none will do.
  template <typename Move>
  bool least(Count most, Move move) {
    move(most);
    if (!holds()) return false;
    for (Count too_few = 0; most - too_few > 1;) {
      const Count middle = (too_few + most) / 2;
      move(middle);
      (holds() ? most : too_few) = middle;
    }
    move(most);
    return holds();
  }

  [[nodiscard]] Settings changes(Settings settings) const {
    const LlamaCppOptions& options = server_.options;
    const auto unless_none = [](Count count) { return count > 0 ? digits(count) : ""; };
    settings.set("gpu-layers", options.gpu_layers ? digits(*options.gpu_layers) : "");
    if (levers_.experts) settings.set("cpu-moe-layers", unless_none(options.cpu_expert_layers));
    if (levers_.mlps) settings.set("cpu-ffn-layers", unless_none(options.cpu_mlp_layers));
    if (levers_.cache_place) settings.set("kv-offload", options.cache_on_device ? "" : "off");
    if (!splits_) return settings;
    std::string shares;
    for (const double share : server_.shares) append_item(shares, decimal(share, 0), ",");
    return settings.set("tensor-split", shares).set("pp-layers", "");
  }

  Server server_;
  Cells cells_;
  Levers levers_;
  bool splits_;
  Count layers_;
  bool has_experts_;
  std::optional<Bytes> least_moved_;
};

}  // namespace

std::vector<Proposal> offload_proposals(const Server& server, Count context, const Levers& levers,
                                        const CacheFormat& small_cache, const Settings& base) {
  std::vector<Proposal> proposals;
  const Scenario& scenario = server.scenario;
  if (scenario.kv_pool || !server.footprint.weights_known) return proposals;
  Search as_given(server, context, levers);
  as_given.add_to(proposals, base, "");
  const std::optional<Bytes> moved = as_given.least_moved();
  if (moved == Bytes()) return proposals;

  // A cache type that the user chose is kept.
  if (server.footprint.key_format->block_elements > 1 || scenario.value_format != nullptr) return proposals;
  Footprint smaller = server.footprint;
  smaller.key_format = smaller.value_format = &small_cache;
  const Result<Server> other = start_server(smaller, scenario, server.options, server.rules.build, context);
  if (!other) return proposals;
  std::vector<Proposal> all = proposals;
  Search with_smaller(*other, context, levers);
  with_smaller.add_to(all, Settings(base).set("kv-dtype", small_cache.name),
                      cat(", with a ", small_cache.name, " cache"));
  return moved && with_smaller.least_moved() > scaled(*moved, kMostMovedWithSmallCache) ? proposals : all;
}

}  // namespace kvcalc::llamacpp
