#include "engine/llamacpp/companions.hpp"

#include <algorithm>

#include "engine/llamacpp/file_type.hpp"

namespace kvcalc::llamacpp {
namespace {

using Encoders = LlamaCppOptions::Encoders;

// The usual shapes of published drafts, for one that is named but not given.
constexpr Count kTypicalBlockDraftLayers = 5;  // DFlash and DSpark
constexpr Count kLayersForEachDraftLayer = 8;  // a whole small model
constexpr Count kSquaresInDenseLayer = 12;     // parameters, in hidden size squared
constexpr Count kBytesOfDraftParameter = 2;

std::string_view method_of(const Model& model, const LlamaCppOptions& options) {
  if (!options.draft_method.empty()) return options.draft_method;
  if (model.draft && !model.draft->draft_method.empty()) return model.draft->draft_method;
  // As llama.cpp finds it in the file, whose name tells it too.
  for (const std::string_view method : {"mtp", "eagle3", "dflash", "dspark"}) {
    if (lowercase(options.draft_file).contains(method)) return method;
  }
  return model.draft || options.draft_named || !options.draft_file.empty() ? "draft_model" : "";
}

// So many layers like the model's last that keeps the whole context.
Footprint layers_like_own(const Footprint& footprint, Count layers, Bytes each) {
  const Architecture& shape = footprint.architecture;
  std::size_t kind = shape.layers.back();
  for (const std::size_t own : shape.layers) {
    const auto keeps_all = [](const CachePart& part) { return part.is_attention() && part.span.value == 0; };
    if (std::ranges::any_of(shape.kinds[own].parts, keeps_all)) kind = own;
  }
  Footprint draft = footprint;
  draft.architecture.layers.assign(static_cast<std::size_t>(layers.value()), kind);
  draft.served = {.layers = std::vector(draft.architecture.layers.size(), Spread{.split = each})};
  return draft;
}

Footprint own_draft_layers(const Footprint& footprint) {
  const Model& model = *footprint.model;
  const Count layers = std::clamp<Count>(model.architecture.draft_layers, 1, kMostLayers);
  const Bytes in_file = model.gguf.draft_weights / layers;
  return layers_like_own(footprint, layers, in_file > Bytes() ? in_file : footprint.served.layers.back().total());
}

Footprint typical_draft(const Footprint& footprint, std::string_view method) {
  const Architecture& shape = footprint.architecture;
  const Bytes dense(shape.hidden_size * shape.hidden_size * kSquaresInDenseLayer * kBytesOfDraftParameter);
  if (method != "draft_model")
    return layers_like_own(footprint, method.starts_with("eagle") ? 1 : kTypicalBlockDraftLayers, dense);
  const Count layers = count_of(shape.layers);
  return layers_like_own(footprint, ceil_div(layers, kLayersForEachDraftLayer),
                         std::min(dense, footprint.weights / layers));
}

Result<Footprint> given_draft(const Model& model, const LlamaCppOptions& options) {
  const std::string_view format = KVCALC_TRY(served_format(model, "", options.draft_file, "llama.cpp"));
  return make_footprint(model, {}, {}, serve_weights(model, format, std::nullopt));
}

bool has_towers(const Model& model) {
  return std::ranges::any_of(model.weights.tensors,
                             [](const Tensor& tensor) { return tensor.role == Tensor::Role::kTower; });
}

void add(const Holding& draft, Holding& holding) {
  holding.weights += draft.weights;
  holding.caches.state += draft.caches.state;
  for (Cache cache : draft.caches.attention) {
    cache.of_draft = true;
    holding.caches.attention.push_back(cache);
  }
}

}  // namespace

Result<Draft> draft_of(const Footprint& footprint, const Rules& rules, const LlamaCppOptions& options) {
  const Model& model = *footprint.model;
  Draft draft{.method = method_of(model, options), .rules = rules};
  if (draft.method.empty() || draft.method == "ngram" || options.draft_tokens == 0) return draft;
  if (has_word("dflash dspark", draft.method) && !rules.build.drafts_blocks) {
    return refuse_setting("engine-version", "This build of llama.cpp has no ", draft.method,
                          " drafts. Use a later one.");
  }
  draft.typical = !model.draft && (draft.method != "mtp" || model.architecture.draft_layers == 0);
  Footprint made = model.draft             ? KVCALC_TRY(given_draft(*model.draft, options))
                   : draft.method == "mtp" ? own_draft_layers(footprint)
                                           : typical_draft(footprint, draft.method);
  made.key_format = made.value_format = find_cache_format("fp16");
  const GgufArchitecture* known = model.draft ? gguf_architecture_of(*model.draft) : nullptr;
  const bool is_whole_model = known != nullptr && model.draft->draft_method.empty();
  draft.rules.known = is_whole_model ? *known : GgufArchitecture{.traits = GgufArchitecture::kReadsList};
  draft.footprint = std::make_shared<Footprint>(std::move(made));
  return draft;
}

void place_draft(const Draft& draft, const LlamaCppOptions& options, const std::vector<double>& shares,
                 Placement& placement) {
  if (!draft.footprint) return;
  const Count copies = draft.copies_state() ? options.draft_tokens + 1 : 1;
  const Scenario plain;
  const LlamaCppOptions own{
      .full_windows = options.full_windows, .cache_on_device = options.cache_on_device, .draft_method = "mtp"};
  const Placement placed = Blocks(*draft.footprint, plain, draft.rules, own).place(shares);
  for (std::size_t device = 0; device < shares.size(); ++device) {
    Holding& holding = placement.devices[device];
    holding.caches.state = holding.caches.state * copies;
    add(placed.devices[device], holding);
  }
  placement.host.caches.state = placement.host.caches.state * copies;
  add(placed.host, placement.host);
  placement.host_tables += placed.host.weights;
}

bool loads_encoders(const Model& model, const LlamaCppOptions& options) {
  if (options.encoders == Encoders::kOn || !options.encoders_file.empty()) return options.encoders != Encoders::kOff;
  const bool in_files = options.encoders == Encoders::kUnstated && !model.gguf_architecture.empty();
  return (in_files || options.encoders == Encoders::kIfAny) && has_towers(model);
}

void place_encoders(const Footprint& footprint, const LlamaCppOptions& options, Placement& placement) {
  const Bytes towers = footprint.served.towers;
  if (towers == Bytes() || !loads_encoders(*footprint.model, options)) return;
  Holding& holding = options.encoders_on_device ? placement.devices.front() : placement.host;
  holding.weights += towers;
  holding.encoders = towers;
  if (!options.encoders_on_device) placement.host_tables += towers;
}

void guess_about_companions(const Footprint& footprint, const LlamaCppOptions& options, const Draft& draft,
                            std::vector<std::string>& guesses) {
  if (draft.typical) {
    guesses.push_back(cat("The draft is sized as typical of its method, ", draft.method,
                          ". Give its config or preset as draft-model."));
  }
  const Model& model = *footprint.model;
  const bool may_have = options.encoders == Encoders::kIfAny && !model.gguf_architecture.empty() &&
                        may_have_encoders(model.gguf_architecture);
  if ((may_have || loads_encoders(model, options)) && !has_towers(model)) {
    guesses.emplace_back("The mmproj file is left out, as its size is not known. Give it with the model's GGUF file.");
  }
}

}  // namespace kvcalc::llamacpp
