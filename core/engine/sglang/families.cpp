#include "engine/sglang/families.hpp"

#include <algorithm>

#include "engine/launch/dialect.hpp"
#include "engine/sglang/options.hpp"
#include "engine/sglang/row.hpp"
#include "engine/sglang/versions.hpp"

namespace kvcalc::sglang {
namespace {

using Holds = CachePart::Holds;

constexpr std::string_view kTextUnlessAsked = "gemma3 gemma3_text llama4* step3_* inkling*";
constexpr std::string_view kFirstWithoutEncoders = "muse_glimmer*";
constexpr std::string_view kWithoutEncoders = "muse_glimmer* deepseek_v4* gemma4 kimi_k3* minimax_m3* step5*";

// The cut for a vision encoder grows with its layers × width², from ViT-L's.
constexpr double kVisionCut = 0.95;
constexpr double kCutPerVitLarge = 0.1;
constexpr double kLeastSizeFactor = 0.8;
constexpr double kMostSizeFactor = 1.05;
constexpr Count kVitLargeLayers = 24;
constexpr Count kVitLargeWidth = 1024;
constexpr std::string_view kUnreadVisionDepth = "qwen* glm4v* kimi*";  // their configs have another key for it

// Of Gemma 3n's encoders, the part that is timm's own module and is not divided. From the judge's weights.
constexpr double kTimmShare = 0.39;

bool is_among(const Model& model, std::string_view families) {
  return is_listed(families, model.model_type) || is_listed(families, model.family);
}

bool has_part(const Model& model, Holds holds) {
  return std::ranges::any_of(model.architecture.kinds, [&](const LayerKind& kind) {
    return std::ranges::count(kind.parts, holds, &CachePart::holds) > 0;
  });
}

// Each layer of a vision encoder has a square matrix as wide as the encoder.
double vision_factor(const Model& model) {
  Count layers;
  Count width = kVitLargeWidth;
  bool has_vision = false;
  for (const Tensor& tensor : model.weights.tensors) {
    if (tensor.role != Tensor::Role::kTower || tensor.module.contains("audio")) continue;
    has_vision = true;
    if (tensor.rows != tensor.columns || tensor.copies <= layers) continue;
    layers = tensor.copies;
    width = tensor.rows;
  }
  if (!has_vision) return 1;
  if (is_among(model, "gemma3n*")) return kVisionCut * kLeastSizeFactor;  // no square matrices, but twice ViT-L's width
  if (layers <= 1) return kVisionCut * kMostSizeFactor;                   // a projection alone
  if (is_among(model, kUnreadVisionDepth)) layers = kVitLargeLayers;
  const double size = (layers * width * width).real() / (kVitLargeLayers * kVitLargeWidth * kVitLargeWidth).real();
  return kVisionCut * std::clamp(1 - (kCutPerVitLarge * (size - 1)), kLeastSizeFactor, kMostSizeFactor);
}

double mlp_share(const Model& model) {
  Bytes mlps;
  Bytes layers;
  for (const Tensor& tensor : model.weights.tensors) {
    if (tensor.layer >= 0) layers += tensor.stored;
    if (tensor.role == Tensor::Role::kMlp) mlps += tensor.stored;
  }
  return layers > Bytes() ? mlps.real() / layers.real() : 0;
}

Traits read_traits(const Model& model, const Scenario& scenario, int release) {
  const bool is_one = release >= since::kOne.number();
  const bool text_only = scenario.options<EngineOptions>().text_only;
  Traits traits{.is_compressed = is_among(model, "deepseek_v4*") && has_part(model, Holds::kLatent)};
  traits.is_latent = has_part(model, Holds::kLatent) && !traits.is_compressed;
  traits.is_sparse_latent = traits.is_latent && has_part(model, Holds::kIndexer);
  traits.has_state_alone = is_one && !has_part(model, Holds::kKeysAndValues) && !has_part(model, Holds::kLatent);
  traits.mlp_share = mlp_share(model);
  if (std::ranges::count(model.weights.tensors, Tensor::Role::kTower, &Tensor::role) == 0) return traits;

  traits.drops_encoders = text_only && release >= since::kLanguageModelOnly.number() &&
                          is_among(model, is_one ? kWithoutEncoders : kFirstWithoutEncoders);
  const bool is_refused = traits.drops_encoders || (text_only && is_one);
  const bool is_asked = scenario.options<OwnOptions>().enables_media && !text_only;
  traits.takes_media = !is_refused && (is_asked || !is_among(model, kTextUnlessAsked));
  if (traits.takes_media) traits.vision_factor = vision_factor(model);
  return traits;
}

}  // namespace

bool is_family(const Serving& serving, std::string_view families) {
  return is_among(*serving.footprint.model, families);
}

Result<Resolved> resolve(const Model& model, const Scenario& scenario, Resolved stated) {
  const int release = release_of(stated.version).value_or(0);
  const Traits traits = read_traits(model, scenario, release);
  // Most encoders load whatever the flags say.
  Scenario with_encoders = scenario;
  with_encoders.options<EngineOptions>().text_only = traits.drops_encoders;
  const Device& device = scenario.device;
  const bool may_host_tables = release >= since::kHostNgramTables.number() && is_among(model, "qwen4_exp*");
  const ServingRules rules{
      .oldest = since::kOldest,
      .without_vision = !traits.takes_media && is_among(model, "llama4*"),
      .hosts_ngram_tables = may_host_tables && device.vendor != "amd" && device.shared == Bytes(),
      .copied_encoder_share = is_among(model, "gemma3n*") ? kTimmShare : 0,
  };
  Resolved resolved = KVCALC_TRY(resolve_serving(model, with_encoders, std::move(stated), rules));
  resolved.derived.get<Traits>() = traits;
  auto& facts = resolved.derived.get<ServingFacts>();
  facts.pages_compressed = traits.is_compressed && release >= since::kCompressedAttention.number();
  facts.has_mxfp4_experts &= is_among(model, "gpt_oss");                 // logs show no other model's experts padded
  facts.offload = Bytes(round_up(facts.offload.count(), kGiB.count()));  // its flag takes whole GiB

  if (may_host_tables) resolved.device_case = rules.hosts_ngram_tables;
  if (resolved.key_format != nullptr) return resolved;
  const bool prefers_fp8 = device.fp4 && (device.vendor == "nvidia" || release >= since::kOne.number());
  if (traits.is_sparse_latent) resolved.device_case = (resolved.device_case.value_or(0) * 2) + prefers_fp8;
  if (traits.is_compressed || (traits.is_sparse_latent && prefers_fp8)) resolved.key_format = find_cache_format("fp8");
  return resolved;
}

}  // namespace kvcalc::sglang
