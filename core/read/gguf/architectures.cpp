#include "read/gguf/architectures.hpp"

#include <array>

#include "base/text.hpp"

namespace kvcalc {
namespace {

using enum GgufArchitecture::Trait;

// From src/models/ and src/llama-model.cpp of builds 9222 and 10256, and of v0.9.0.
constexpr auto kArchitectures = std::to_array<GgufArchitecture>({
    {"llama mistral3 phi3 phimoe starcoder2",
     "llama mistral ministral ministral3 mixtral internlm3 Yi aquila phi3 phimoe starcoder2",
     kAllSlide | kIgnoresWindow},
    {"qwen qwen2 qwen2moe qwen2vl qwen3 qwen3moe qwen3vl qwen3vlmoe glm4 glm4moe chatglm gemma granite granitemoe deci "
     "falcon baichuan gpt2 gptneox mpt starcoder refact bloom stablelm phi2 plamo codeshell orion internlm2 minicpm "
     "xverse command-r dbrx olmo olmoe openelm arctic deepseek deepseek2-ocr bitnet jais jais2 nemotron exaone "
     "chameleon "
     "bailingmoe bailingmoe2 dots1 arcee ernie4_5 ernie4_5-moe hunyuan-moe hunyuan-dense hunyuan_vl smollm3 seed_oss "
     "grovemoe apertus minimax-m2 cogvlm pangu-embedded paddleocr llama-embed maincoder",
     "qwen qwen2 qwen2_moe qwen2_vl_text qwen2_5_vl_text qwen3 qwen3_moe qwen3_vl_text qwen3_vl_moe_text mimo glm glm4 "
     "glm4v_text glm4_moe glm4v_moe_text glm_ocr_text solar_open chatglm gemma granite granitemoe granitemoeshared "
     "deci "
     "nemotron-nas falcon RefinedWeb RefinedWebModel baichuan gpt2 gpt_neox mpt gpt_bigcode bloom stablelm phi orion "
     "internlm2 minicpm xverse cohere dbrx olmo olmoe openelm deepseek deepseek_ocr2_text bitnet jais2 nemotron exaone "
     "chameleon bailing_moe dots1 arcee ernie4_5 ernie4_5_moe hunyuan hunyuan_v1_moe hunyuan_v1_dense hunyuan_vl_text "
     "smollm3 seed_oss apertus minimax_m2 paddleocr_vl_text",
     kIgnoresWindow},
    {"hy_v3 talkie nanbeige", "hy_v3 nanbeige", kIgnoresWindow | kAfter9222},
    {"sensenova_u1 k2-horizon hrm_text graniteswitch qwen3tts pockettts", "", kIgnoresWindow | kAfter10256},
    {"grok", "", kIgnoresWindow | kNoFlashAttention},

    {"gemma2", "gemma2", kAlwaysWindow, 2, 4096},
    {"gemma3", "gemma3_text", 0, 6},
    {"gemma3n", "gemma3n_text", kTwentyCached, 5},
    {"gpt-oss", "gpt_oss", 0, 2},
    {"cohere2 olmo2 afmoe exaone-moe", "cohere2 olmo2 olmo3 afmoe exaone_moe", 0, 4},
    {"plamo3", "", 0, 8},
    {"exaone4", "exaone4 exaone4_5_text", kSlidesAt64Layers | kAlwaysWindow, 4, 4096},
    {"llama4", "llama4_text", kChunked | kFixedWindow | kAlwaysWindow, 4, 8192},
    {"smallthinker", "", kFirstIsFull | kFixedWindow, 4, 4096},
    {"laguna", "laguna", kFirstIsFull | kAfter9222, 4},
    {"cohere2moe", "cohere2_moe", kFirstIsFull | kReadsList | kAfter9222, 4},
    {"mellum", "mellum", kReadsList | kAfter9222, 4},
    {"gemma4 mimo2 step35", "gemma4_text gemma4_unified_text mimo_v2_flash mimo_v2 step3p5", kReadsList},
    {"muse-glimmer limite", "muse_glimmer muse_glimmer_text", kReadsList | kAfter10256, 4},
    {"flint maple muse-spark granite_swa spark2_5 maion-coder beam kolibri1 lfm3",
     "flint maple muse_spark muse_spark_text granite_swa granitemoe_swa spark2_5 beam kolibri1 lfm3",
     kReadsList | kAfter10256},

    {"deepseek2 mistral4", "deepseek_v2 deepseek_v3 kimi_k2 glm4_moe_lite youtu mistral4", kLatent | kIgnoresWindow},
    {"minicpm3 plm", "minicpm3", kLatent | kWholeHeads | kIgnoresWindow},
    {"glm-dsa", "glm_moe_dsa", kLatent | kListsIndexers | kSharesIndexers | kIgnoresWindow},
    {"deepseek32", "deepseek_v32", kLatent | kIgnoresWindow | kAfter9222},
    {"deepseek4", "deepseek_v4", kCompressed | kAllSlide | kAfter9222},
    {"deepseek41", "deepseek_v41 deepseek_v41_text", kCompressed | kAllSlide | kAfter10256},
    {"hy_v4 mistral-large4", "hy_v4 mistral_large4", kLatent | kListsIndexers | kIgnoresWindow | kAfter10256},
    {"dots3note", "dots3_note", kLatent | kListsIndexers | kReadsList | kAfter10256},
    {"minimax-m3", "minimax_m3 minimax_m3_vl_text", kDenseLead | kIgnoresWindow | kAfter9222},

    {"mamba mamba2 rwkv6 rwkv6qwen2 rwkv7 arwkv7", "mamba mamba2 falcon_mamba", kOnlyState},
    {"falcon-h1", "falcon_h1", kStateBesideAttention | kIgnoresWindow},
    {"jamba granitehybrid plamo2 lfm2moe kimi-linear", "jamba bamba granitemoehybrid lfm2_moe kimi_linear",
     kIgnoresWindow},
    {"lfm2", "lfm2", kAllSlide},
    {"nemotron_h nemotron_h_moe", "nemotron_h", kOneMixerOrMlp | kIgnoresWindow},
    {"qwen3next", "qwen3_next", kDeltaNet | kIgnoresWindow},
    {"qwen35 qwen35moe", "qwen3_5_text qwen3_5_moe_text", kDeltaNet | kLoadsDrafts | kIgnoresWindow},
    {"clover_moe", "", kDeltaNet | kIgnoresWindow | kAfter10256},
    {"qwen4exp", "qwen4_exp qwen4_exp_text", kDeltaNet | kIgnoresWindow | kAfter10256, 0, 0, 2},
    {"glm5-next", "glm5_next glm5_next_text", kListsIndexers | kIgnoresWindow | kAfter10256, 0, 0, 3},
    {"bailingmoe3 kimi-k3 metis16", "bailing_hybrid kimi_k3", kIgnoresWindow | kAfter10256},
    {"minimax-01", "minimax minimax_text_01 minimax_m1", kLightning | kIgnoresWindow | kAfter10256},

    {"t5", "", kEncoderDecoder | kIgnoresWindow},
    {"bert modern-bert nomic-bert nomic-bert-moe neo-bert jina-bert-v2 jina-bert-v3 eurobert gemma-embedding t5encoder "
     "wavtokenizer-dec dream llada llada-moe rnd1 gemma-embedding2 clef",
     "", kNoCache},
    {"clip eagle3 dflash gemma4-assistant", "", kCompanion},
});

}  // namespace

const GgufArchitecture* find_gguf_architecture(std::string_view name) {
  for (const GgufArchitecture& architecture : kArchitectures) {
    if (has_word(architecture.names, name)) return &architecture;
  }
  return nullptr;
}

const GgufArchitecture* gguf_architecture_of(const Model& model) {
  if (!model.gguf_architecture.empty()) return find_gguf_architecture(model.gguf_architecture);
  for (const GgufArchitecture& architecture : kArchitectures) {
    if (has_word(architecture.config_types, model.family)) return &architecture;
  }
  return nullptr;
}

bool may_have_encoders(std::string_view name) {
  return has_word(
      "gemma3 gemma3n gemma4 llama4 mistral3 mistral4 qwen2vl qwen3vl qwen3vlmoe qwen35 qwen35moe qwen4exp "
      "muse-glimmer",
      name);
}

}  // namespace kvcalc
