// Read from mlx_lm/models of 0.32.2. The judge builds and runs the types that have a preset.
#include "engine/mlx/families.hpp"

#include <algorithm>

#include "base/text.hpp"

namespace kvcalc::mlx {
namespace {

constexpr std::string_view kLoaded =
    "Klear afm7 afmoe apertus baichuan_m1 bailing_hybrid bailing_moe bailing_moe_linear bailing_moe_v3 bitnet "
    "cohere cohere2 dbrx deepseek deepseek_v2 deepseek_v3 deepseek_v32 deepseek_v41 deepseek_v41_text dots1 "
    "ernie4_5 ernie4_5_moe exaone exaone4 exaone_moe falcon_h1 falcon_mamba gear gemma gemma2 gemma3 gemma3_text "
    "gemma3n gemma4 gemma4_text gemma4_unified glm glm4 glm4_moe glm4_moe_lite glm_moe_dsa gpt2 gpt_bigcode "
    "gpt_neox gpt_oss gptj granite granitemoe granitemoehybrid helium hunyuan hunyuan_v1_dense internlm2 internlm3 "
    "iquestcoder iquestloopcoder jamba joyai_llm_flash kimi_k2 kimi_k25 kimi_k3 kimi_linear kimi_vl laguna lfm2 "
    "lfm2-vl lfm2_moe lille-130m llama llama4 llama4_text llava longcat_flash longcat_flash_ngram mamba mamba2 "
    "mellum mimo mimo_v2_flash minicpm minicpm3 minimax minimax_m2 minimax_m3_vl ministral3 mistral mistral3 "
    "mistral4 mixtral muse_glimmer muse_spark nanbeige nanochat nemotron nemotron-nas nemotron_h olmo olmo2 olmo3 "
    "olmo_hybrid olmoe openelm phi phi-msft phi3 phi3small phimoe phixtral pixtral plamo plamo2 plamo3 "
    "prism_hadamard_qwen35 qwen qwen2 qwen2_5_vl qwen2_moe qwen2_vl qwen3 qwen3_5 qwen3_5_moe qwen3_moe qwen3_next "
    "qwen3_vl qwen3_vl_moe recurrent_gemma rwkv7 seed_oss smollm3 spark2_5 stablelm starcoder2 step3p5 talkie "
    "telechat3 xverse youtu_llm";
constexpr std::string_view kSliding =
    "afmoe baichuan_m1 cohere2 exaone4 exaone_moe gear gemma3 gemma3_text gemma3n gemma4 gemma4_text gemma4_unified "
    "gpt_oss iquestloopcoder laguna llama4 llama4_text mellum mimo_v2_flash muse_glimmer muse_spark olmo3 plamo3 "
    "recurrent_gemma spark2_5 step3p5";
constexpr std::string_view kSlidingByList = "llama mistral ministral3 mistral3";  // only as layer_types says
constexpr std::string_view kWholeHeads = "deepseek_v2 minicpm3 youtu_llm";
constexpr std::string_view kHalfState = "mamba falcon_mamba jamba";
constexpr std::string_view kOwnAttention = "gemma2";
constexpr std::string_view kListsOfCaches = "falcon_h1 baichuan_m1 minimax_m3_vl";

template <typename Test>
bool has_part(const Model& model, Test test) {
  return std::ranges::any_of(model.architecture.kinds,
                             [&](const LayerKind& kind) { return std::ranges::any_of(kind.parts, test); });
}

}  // namespace

bool is_loaded(const Model& model) { return model.gguf_architecture.empty() && has_word(kLoaded, model.model_type); }

bool keeps_windows(const Model& model) {
  return has_word(kSliding, model.model_type) ||
         (has_word(kSlidingByList, model.model_type) && model.architecture.kinds.size() > 1);
}

bool caches_whole_heads(const Model& model) { return has_word(kWholeHeads, model.model_type); }
bool has_16_bit_state(const Model& model) { return has_word(kHalfState, model.model_type); }
bool has_own_attention(const Model& model) { return has_word(kOwnAttention, model.model_type); }

bool caches_indexer_twice(const Model& model) { return has_word("deepseek_v32 glm_moe_dsa", model.model_type); }
bool indexes_every_layer(const Model& model) { return model.model_type == "glm_moe_dsa"; }
bool raises_some_matrices(const Model& model) { return has_word("granite granitemoe", model.model_type); }

bool can_quantise_cache(const Model& model) {
  const auto is_beyond_it = [&](const CachePart& part) {
    return (part.keeps == CachePart::Keeps::kWindow && keeps_windows(model)) ||
           (part.holds == CachePart::Holds::kLatent && !caches_whole_heads(model));
  };
  return !has_own_attention(model) && !has_word(kListsOfCaches, model.model_type) && !has_part(model, is_beyond_it);
}

}  // namespace kvcalc::mlx
