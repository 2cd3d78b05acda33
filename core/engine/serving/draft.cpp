#include "engine/serving/draft.hpp"

#include <algorithm>
#include <array>

#include "base/text.hpp"

namespace kvcalc {
namespace {

using Holds = CachePart::Holds;

// The shapes of published drafts: SpecForge's and Red Hat's EAGLE heads, Z Lab's DFlash, and models of about a
// billion parameters.
struct Typical {
  std::string_view method;
  int tokens;
  int layers;
  int fused_states;  // hidden states of the model's that one matrix projects into the draft
  int own_words;     // rows of a head of its own
  int hidden_size;   // 0: the model's
};

constexpr auto kTypical = std::to_array<Typical>({
    {"eagle", 3, 1, 2, 0, 0},
    {"eagle3", 3, 1, 3, 32'000, 0},
    {"dflash", 15, 5, 5, 0, 0},
    {"dspark", 7, 5, 5, 0, 0},
    {"mtp", 1, 4, 0, 0, 1024},  // Gemma 4's assistants
    {"draft_model", 3, 24, 0, 0, 1536},
});

constexpr Count kLookupTokens = 3;
constexpr Count kTypicalKvHeads = 8;
constexpr Count kTypicalHeadWidth = 128;
constexpr Count kMlpToHidden = 3;
constexpr Count kGatedMatrices = 3;  // gate, up and down
constexpr Count kBothTables = 2;
constexpr Bytes kParameter{2};

bool is_config(std::string_view draft) { return draft.starts_with('{'); }

// vLLM goes by the draft's name in the same way.
std::string_view method_of(const Model& model, const EngineOptions& options) {
  if (!options.draft_method.empty()) return options.draft_method;
  const std::string name = model.draft ? model.draft->draft_method : lowercase(options.draft_model);
  for (const std::string_view method : {"eagle3", "eagle", "dflash", "dspark"}) {
    if (name.contains(method)) return method;
  }
  if (model.draft || (!name.empty() && options.draft_model != model.name)) return "draft_model";
  if (options.draft_layers == 0) return "ngram";
  return model.architecture.draft_layers > 0 ? "mtp" : "eagle3";
}

void size_from_config(const Model& given, Draft& draft) {
  const std::vector<Count> counts = layers_by_kind(given.architecture);
  for (std::size_t kind = 0; kind < counts.size(); ++kind) {
    for (const CachePart& part : given.architecture.kinds[kind].parts) draft.layers.push_back({part, counts[kind]});
  }
  ServedWeights served = serve_weights(given, "", std::nullopt);
  served.layers.insert(served.layers.end(), {served.first_stage, served.last_stage});
  for (const Spread& each : served.layers) {
    draft.weights.split += each.split + each.by_kv_head + each.experts;
    draft.weights.copied += each.copied;
  }
  const bool has_head = std::ranges::any_of(given.weights.tensors,
                                            [](const Tensor& tensor) { return tensor.role == Tensor::Role::kHead; });
  if (!given.draft_method.empty()) draft.borrowed_tables = has_head ? 1 : kBothTables;
  for (const auto* guesses : {&given.cache_guesses, &given.weight_guesses}) {
    for (const std::string& guess : *guesses) append_item(draft.guess, cat("In the draft: ", guess), " ");
  }
}

// An EAGLE head copies the model's attention where that is of the ordinary kind.
CachePart typical_attention(const Architecture& shape, const Typical& typical) {
  for (const LayerKind& kind : shape.kinds) {
    for (const CachePart& part : kind.parts) {
      const bool is_ordinary = part.holds == Holds::kKeysAndValues && part.key_width.value <= kTypicalHeadWidth;
      if (typical.method.starts_with("eagle") && is_ordinary)
        return {.heads = part.heads, .key_width = part.key_width, .value_width = part.value_width};
    }
  }
  return {.heads = {kTypicalKvHeads}, .key_width = {kTypicalHeadWidth}, .value_width = {kTypicalHeadWidth}};
}

void size_as_typical(const Architecture& shape, const Typical& typical, Count layers, Draft& draft) {
  const bool is_head = typical.fused_states > 0;
  const Count hidden = is_head ? shape.hidden_size : typical.hidden_size;
  const bool copies_mlp = typical.method.starts_with("eagle") && shape.experts == 0;
  const Count mlp = hidden * (copies_mlp ? shape.mlp_width : hidden * kMlpToHidden) * kGatedMatrices;
  const CachePart attention = typical_attention(shape, typical);
  const Count inputs = typical.method == "eagle3" ? 2 : 1;  // it attends to the embedding beside the hidden state
  const Count projections = hidden * ((hidden + attention.entry_elements()) * inputs + hidden);
  const Count words = is_head ? typical.own_words : shape.vocabulary;
  draft.weights = {.split = kParameter * ((mlp + projections) * layers + words * hidden),
                   .copied = kParameter * hidden * hidden * typical.fused_states};
  // An assistant reads the model's own cache.
  if (typical.method != "mtp") draft.layers = {{attention, layers}};
  if (is_head) draft.borrowed_tables = typical.own_words > 0 ? 1 : kBothTables;
  draft.guess = cat("The draft has no config here, so it is sized as typical of ", typical.method, ": ",
                    plural(layers, "layer"), " and ", rounded(draft.weights.total().real() / kGB.real()),
                    " GB. Give its config or preset as draft-model.");
}

}  // namespace

Draft resolve_draft(const Model& model, const EngineOptions& options) {
  const bool is_named = !options.draft_method.empty() || !options.draft_model.empty() || model.draft;
  if (options.draft_tokens.value_or(is_named ? 1 : 0) == 0) return {};

  Draft draft{.method = method_of(model, options)};
  const auto typical = std::ranges::find(kTypical, draft.method, &Typical::method);
  draft.tokens = options.draft_tokens.value_or(typical == kTypical.end() ? kLookupTokens : typical->tokens);
  if (typical == kTypical.end()) return draft;  // it looks up earlier tokens, and has no weights
  if (!is_config(options.draft_model)) draft.name = options.draft_model;

  const Count in_checkpoint = model.architecture.draft_layers;
  const bool has_assistant = model.family.starts_with("gemma4");
  const bool is_own = draft.method == "mtp"
                          ? !has_assistant
                          : draft.method == "dspark" && options.draft_model.empty() && in_checkpoint > 0;
  if (is_own) {
    draft.own_layers = options.draft_layers.value_or(std::max<Count>(in_checkpoint, 1));
    draft.borrowed_tables = kBothTables;
    if (in_checkpoint == 0 && !options.draft_layers) {
      draft.guess = "The config names no layers for multi-token prediction, so one like the model's own is assumed.";
    }
    return draft;
  }
  draft.is_separate = true;
  if (model.draft) {
    size_from_config(*model.draft, draft);
  } else {
    size_as_typical(model.architecture, *typical, options.draft_layers.value_or(typical->layers), draft);
  }
  return draft;
}

}  // namespace kvcalc
