// Every constant here is read from SGLang's source.
#include "engine/sglang/defaults.hpp"

#include <algorithm>

#include "engine/sglang/families.hpp"
#include "engine/sglang/options.hpp"
#include "engine/sglang/versions.hpp"

namespace kvcalc::sglang {
namespace {

using Holds = CachePart::Holds;

constexpr Count kKernelPage = 64;
constexpr Count kWidePage = 128;
constexpr Count kCompressedPage = 256;
constexpr Count kDraftRequests = 48;
constexpr Count kCompressedRequests = 256;
constexpr Count kPrefixSlots = 3;

constexpr std::string_view kWindowFamilies = "gpt_oss llama4* gemma4* mimo_v2* step3p* laguna muse_glimmer* inkling*";
constexpr std::string_view kDeltaFamilies = "qwen3_next qwen3_5* qwen4_exp*";
constexpr std::string_view kBufferedStateFamilies =
    "qwen3_next qwen3_5* qwen4_exp* kimi_linear kimi_k3* bailing* falcon_h1 granitemoehybrid glm5_next* nemotron_h* "
    "lfm3* inkling*";

Count most_query_heads(const Serving& serving) {
  return std::ranges::max(serving.architecture().kinds, {}, &LayerKind::query_heads).query_heads;
}

// AITER's latent kernels take 16 or 128 heads on a device.
std::string_view amd_backend(const Serving& serving) {
  const Count heads = most_query_heads(serving) / (serving.layout().tp * serving.layout().dp);
  return !traits_of(serving).is_latent || heads == 16 || heads == 128 ? "aiter" : "triton";
}

bool drafts_a_plain_chain(const Serving& serving) {
  return serving.draft().runs_a_model() && own_options(serving).draft_branches == 1 &&
         serving.options().block_size.value_or(1) == 1;
}

std::string_view blackwell_backend(const Serving& serving) {
  if (traits_of(serving).is_latent)
    return is_family(serving, "deepseek_v3 kimi_k2* kimi_k3*") ? "trtllm_mla" : "flashinfer";
  if (serving.footprint.key_format->name == "nvfp4") return "trtllm_mha";
  if (serving.draft().tokens > 0 && !drafts_a_plain_chain(serving))
    return is_family(serving, kDeltaFamilies) ? "triton" : "flashinfer";
  const CachePart* part = serving.find_part(Holds::kKeysAndValues);
  if (part != nullptr && part->key_width.value != part->value_width.value) return "fa4";
  // Its state cache cannot page without extra buffers, and it asks before it has chosen them.
  const bool is_unpaged = is_family(serving, kDeltaFamilies) && caches_prefixes(serving) &&
                          serving.draft().tokens == 0 && !own_options(serving).state_strategy.starts_with("extra");
  return is_unpaged ? "triton" : "trtllm_mha";
}

// From 1.0, so does any model whose config lists both sliding and full layers.
bool lists_both_kinds(const Serving& serving) {
  bool has_window = false;
  bool has_full = false;
  for (const LayerKind& kind : serving.architecture().kinds) {
    for (const CachePart& part : kind.parts) {
      has_window |= part.keeps == CachePart::Keeps::kWindow;
      has_full |= part.keeps == CachePart::Keeps::kEverything;
    }
  }
  if (!has_window || !has_full || is_family(serving, "gemma3n* exaone4 olmo*")) return false;
  return !is_family(serving, "gemma3*") || attention_backend(serving) != "fa3";
}

}  // namespace

std::string_view attention_backend(const Serving& serving) {
  const Device& device = serving.device();
  if (traits_of(serving).is_compressed) return "dsv4";
  if (!own_options(serving).attention_backend.empty()) return own_options(serving).attention_backend;
  if (traits_of(serving).is_sparse_latent) return "dsa";
  if (device.vendor == "amd") return is_family(serving, "gemma4*") ? "triton" : amd_backend(serving);
  if (is_server_blackwell(device)) return blackwell_backend(serving);
  if (is_family(serving, "gemma4*")) return "triton";
  if (is_hopper(device)) return "fa3";
  return traits_of(serving).is_latent || is_family(serving, "gpt_oss llama4*") ? "triton" : "flashinfer";
}

// A kernel replaces a size that it cannot read.
Count page_tokens(const Serving& serving) {
  const std::string_view backend = attention_backend(serving);
  const std::optional<Count> asked = serving.options().block_size;
  const auto one_of = [&](std::string_view sizes) {
    return asked && has_word(sizes, digits(*asked)) ? *asked : kKernelPage;
  };
  if (backend == "dsv4") return kCompressedPage;
  const bool is_set_for_deltas = is_family(serving, kDeltaFamilies) && is_server_blackwell(serving.device()) &&
                                 own_options(serving).attention_backend.empty() && !serving.find_part(Holds::kIndexer);
  if (is_set_for_deltas) return backend == "triton" ? 1 : kKernelPage;
  if (backend == "flashmla" || traits_of(serving).is_sparse_latent) return kKernelPage;
  if (has_word("trtllm_mla cutedsl_mla", backend)) return one_of("32 64");
  if (backend == "trtllm_mha") return one_of("16 32 64 128");
  if (backend == "fa4" && is_server_blackwell(serving.device())) return kWidePage;
  return asked.value_or(serving.find_part(Holds::kIndexer) ? kKernelPage : 1);
}

bool frees_windows(const Serving& serving) {
  if (!serving.options().window_pool) return false;
  return is_family(serving, kWindowFamilies) || (serving.follows(since::kOne) && lists_both_kinds(serving));
}

bool caches_prefixes(const Serving& serving) { return serving.scenario.prefix_caching.value_or(true); }

bool overlaps_steps(const Serving& serving) { return serving.options().overlap && serving.layout().pp == 1; }

bool has_state_buffers(const Serving& serving) { return is_family(serving, kBufferedStateFamilies); }

// The radix cache keeps states for prefixes, and extra ones to swap while steps overlap.
Count state_slots_per_request(const Serving& serving) {
  if (!caches_prefixes(serving)) return 1;
  const std::string_view strategy = own_options(serving).state_strategy;
  const bool is_usual = serving.follows(since::kStateBuffers) && has_state_buffers(serving) &&
                        (serving.options().overlap || page_tokens(serving) > 1);
  if (strategy.empty() ? !is_usual : strategy == "no_buffer") return kPrefixSlots;
  return kPrefixSlots + (overlaps_steps(serving) && strategy != "extra_buffer_lazy" ? 2 : 1);
}

std::optional<Count> request_limit(const Serving& serving) {
  if (serving.options().max_requests) return serving.options().max_requests;
  const Count all = traits_of(serving).is_compressed ? kCompressedRequests
                    : serving.draft().tokens > 0     ? kDraftRequests
                                                     : 0;
  if (all == 0) return std::nullopt;
  return std::max<Count>(all / serving.layout().dp, 1);
}

}  // namespace kvcalc::sglang
