#include "read/config/config.hpp"

#include <algorithm>
#include <catch2/catch_test_macros.hpp>
#include <catch2/generators/catch_generators.hpp>
#include <catch2/matchers/catch_matchers_string.hpp>
#include <string>

#include "read/counts.hpp"

using namespace kvcalc;
using namespace kvcalc::testing;
using Catch::Matchers::ContainsSubstring;

namespace {

constexpr std::string_view kShape =
    R"("num_hidden_layers": 4, "hidden_size": 256, "num_attention_heads": 8, "num_key_value_heads": 2,
       "intermediate_size": 512, "vocab_size": 1000, "max_position_embeddings": 4096)";

// A small model of this type, with `changes` laid over it.
Result<Model> read(std::string_view model_type, std::string_view changes = "", std::string_view name = "") {
  Json config = *Json::parse(cat("{", kShape, "}"));
  config.set("model_type", model_type);
  const Json changed = *Json::parse(cat("{", changes, "}"));
  for (const auto& [key, value] : changed.view().members()) config.set(key, Json(value));
  return read_config(config, name);
}

Result<Model> read_text(std::string_view text) { return read_config(*Json::parse(text)); }

std::string outcome(const Result<Model>& model) { return model ? "answered" : model.error().message; }

}  // namespace

TEST_CASE("values are traced to their keys, or to the family's default") {
  const CachePart llama = read("llama")->architecture.kinds[0].parts[0];
  CHECK(llama.heads == Fact{2, Fact::Origin::kFile, "num_key_value_heads"});
  CHECK(llama.key_width == Fact{32, Fact::Origin::kFile, "hidden_size / num_attention_heads"});
  CHECK(read("qwen3")->architecture.kinds[0].parts[0].key_width == Fact{128, Fact::Origin::kFamilyDefault, "head_dim"});
  CHECK(read("mamba")->architecture.kinds[0].parts[0].key_width ==
        Fact{16, Fact::Origin::kFamilyDefault, "state_size"});
  CHECK(read("falcon", R"("multi_query": true)")->architecture.kinds[0].parts[0].heads.key == "multi_query");
}

TEST_CASE("an absent key is the family's default, and a null one is nothing") {
  CHECK(attention(*read("mistral"), 10000) == 4LL * 2 * 2 * 32 * 4096);
  CHECK(attention(*read("mistral", R"("sliding_window": null)"), 10000) == 4LL * 2 * 2 * 32 * 10000);
  CHECK(attention(*read("mistral", R"("num_key_value_heads": null)"), 1) == 4LL * 2 * 8 * 32);
}

TEST_CASE("the context is what RoPE scaling gives") {
  const auto [scaling, context] = GENERATE(table<std::string_view, int>({
      {"null", 4096},
      {R"({"type": "yarn", "factor": 4.0})", 16384},
      {R"({"rope_type": "yarn", "factor": 8, "original_max_position_embeddings": 1024})", 8192},
      {R"({"rope_type": "yarn", "factor": 2, "original_max_position_embeddings": 1024})", 4096},
      {R"({"type": "linear", "factor": 2.5})", 10240},
      {R"({"rope_type": "llama3", "factor": 8, "original_max_position_embeddings": 1024})", 4096},
  }));
  CHECK(read("llama", cat(R"("rope_scaling": )", scaling))->context.value == context);
  CHECK(read("llama", cat(R"("rope_parameters": )", scaling))->context.value == context);
  CHECK(read("gemma3_text", cat(R"("rope_scaling": )", scaling))->context.value == 4096);
}

TEST_CASE("draft layers, experts and the state's type are read") {
  const Model model = *read("qwen3_5_moe_text", R"("mtp_num_hidden_layers": 1, "mamba_ssm_dtype": "float32",
                                                   "num_experts": 16, "num_experts_per_tok": 2)");
  CHECK(model.architecture.draft_layers == 1);
  CHECK(model.architecture.experts == 16);
  CHECK(model.architecture.active_experts == 2);
  CHECK(model.architecture.layers == std::vector<std::size_t>{0, 0, 0, 1});
  const std::vector<CachePart>& state = model.architecture.kinds[0].parts;
  CHECK(state[0].state_bits == 32);
  CHECK(state[1].state_bits == 0);
}

TEST_CASE("tensors have the names that checkpoints give them") {
  const Model model =
      *read_text(cat(R"({"model_type": "qwen3_vl_moe", "vision_config": {}, "text_config": {)", kShape, "}}"));
  CHECK(model.weights.layer_prefix == "model.language_model.layers.");
  for (const std::string_view name :
       {"self_attn.k_proj", "mlp.gate", "mlp.experts.0.down_proj", "lm_head", "model.visual.blocks.0.attn.qkv"}) {
    CHECK(std::ranges::count(model.weights.tensors, name, &Tensor::module) > 0);
  }
}

TEST_CASE("what is not understood is named, and sized as full attention") {
  const auto [type, changes, named] = GENERATE(table<std::string_view, std::string_view, std::string>({
      {"next_year", R"("sparkle_rank": 3)", "sparkle_rank"},
      {"mixtral", R"("mlp_layer_types": ["dense", "sparse", "lookup", "dense"])", "mlp_layer_types"},
      {"decoder", "", "not known"},
      {"next_year", R"("sliding_window": 16)", "sliding_window"},
      {"llama", R"("layer_types": ["full_attention", "ring_attention", "ring_attention", "attention"])",
       "ring_attention"},
      {"llama", R"("layer_types": ["full_attention", "linear_attention", "attention", "attention"])",
       "linear_attention"},
      {"llama", R"("num_kv_shared_layers": 2)", "num_kv_shared_layers"},
      {"llama", R"("kv_lora_rank": 64)", "kv_lora_rank"},
      {"llama", R"("num_local_experts": 8)", "num_local_experts"},
      {"llama", R"("per_layer_config": {"1": {"skip": ["attention"]}})", "skip"},
  }));
  const Model model = *read(type, changes);
  CHECK_THAT(guesses(model), ContainsSubstring(named));
  CHECK(attention(model, 100) == 4LL * 2 * 2 * 32 * 100);
}

TEST_CASE("features that are switched off, and harmless keys, raise no doubt") {
  CHECK(guesses(*read("llama", R"("kv_lora_rank": null, "num_kv_shared_layers": 0, "use_cache": true)")).empty());
}

TEST_CASE("a shape that comes from defaults is doubted, unless the config is nested") {
  CHECK_THAT(guesses(*read_text(R"({"model_type": "llama", "num_hidden_layer": 80})")),
             ContainsSubstring("no num_hidden_layers"));
  CHECK(guesses(*read_text(R"({"model_type": "llava", "text_config": {}, "vision_config": {}})")).empty());
}

TEST_CASE("a new model_type is read by its class, and marked") {
  const Model model = *read("next_year", R"("architectures": ["DeepseekV3ForCausalLM"])");
  CHECK(attention(model, 1) == 4LL * 576);
  CHECK_THAT(guesses(model), ContainsSubstring("deepseek_v3"));
}

TEST_CASE("the cache is sized when the weights cannot be counted") {
  const Model model = *read("next_year", R"("vocab_size": null)");
  CHECK(attention(model, 1) == 4LL * 2 * 2 * 32);
  CHECK(model.weights.tensors.empty());
  CHECK_THAT(guesses(model), ContainsSubstring("no vocab_size"));
}

TEST_CASE("per_layer_config changes single layers") {
  const Model model = *read("llama", R"("per_layer_config": {"02": {"num_key_value_heads": 8}})");
  CHECK(attention(model, 1) == 2LL * 32 * (3 * 2 + 8));
  CHECK(guesses(model).empty());
}

TEST_CASE("a bad config is refused by the key at fault") {
  const auto [type, changes, named] = GENERATE(table<std::string_view, std::string_view, std::string>({
      {"llama", R"("num_hidden_layers": 0)", "num_hidden_layers"},
      {"llama", R"("num_hidden_layers": 4097)", "4,096 layers"},
      {"llama", R"("num_hidden_layers": 3.5)", "num_hidden_layers"},
      {"llama", R"("num_hidden_layers": "4")", "num_hidden_layers"},
      {"llama", R"("num_hidden_layers": true)", "num_hidden_layers"},
      {"llama", R"("num_hidden_layers": [4, 4])", "num_hidden_layers"},
      {"llama", R"("num_attention_heads": 0)", "num_attention_heads"},
      {"llama", R"("num_key_value_heads": 0)", "num_key_value_heads"},
      {"llama", R"("num_key_value_heads": -2)", "num_key_value_heads"},
      {"llama", R"("num_key_value_heads": 3)", "not a multiple of num_key_value_heads"},
      {"llama", R"("head_dim": 1e30)", "head_dim"},
      {"llama", R"("vocab_size": 0)", "vocab_size"},
      {"llama", R"("tie_word_embeddings": "false")", "tie_word_embeddings"},
      {"llama", R"("layer_types": ["full_attention"])", "layer_types"},
      {"llama", R"("layer_types": [])", "answered"},
      {"llama", R"("hidden_size": 4000000000, "intermediate_size": 4000000000)", "parameters"},
      {"qwen2", R"("use_sliding_window": "no", "max_window_layers": 0)", "use_sliding_window"},
      {"gemma3_text", R"("sliding_window_pattern": 0)", "sliding_window_pattern"},
      {"gemma4_text", R"("num_kv_shared_layers": 4)", "No layer"},
      {"mixtral", R"("num_local_experts": 2, "num_experts_per_tok": 4)", "num_experts_per_tok"},
      {"jetmoe", R"("num_key_value_heads": null)", "num_key_value_heads"},
      {"bamba", R"("attn_layer_indices": ["1"])", "attn_layer_indices"},
      {"bert", "", "encoder"},
      {"siglip", R"("text_config": {})", "encoder"},
      {"next_year", R"("architectures": ["NextYearForMaskedLM"])", "encoder"},
      {"next_year", R"("is_encoder_decoder": true)", "encoder-decoder"},
      {"gemma3_text", R"("use_bidirectional_attention": true)", "encoder"},
  }));
  CHECK_THAT(outcome(read(type, changes)), ContainsSubstring(named));
}

TEST_CASE("a draft head is told from a whole model") {
  const auto [changes, name, method] = GENERATE(table<std::string_view, std::string_view, std::string>({
      {R"("architectures": ["LlamaForCausalLMEagle3"])", "", "eagle3"},
      {R"("architectures": ["LlamaForCausalLM"], "draft_vocab_size": 500)", "", "eagle3"},
      {R"("num_hidden_layers": 1)", "yuhuili/EAGLE-LLaMA3-Instruct-8B", "eagle"},
      {R"("architectures": ["DFlash2DraftModel"], "num_hidden_layers": 8)", "", "dflash"},
      {R"("dflash_config": {"projector_type": "dspark"})", "", "dspark"},
      {R"("architectures": ["Eagle2_5_VLForConditionalGeneration"], "num_hidden_layers": 28)", "nvidia/Eagle2.5-8B",
       ""},
      {"", "tiny-llama", ""},
  }));
  CHECK(read("llama", changes, name)->draft_method == method);
}

TEST_CASE("Mistral's params.json is read with its windows and shared layers, and what is left is named") {
  const std::string shape =
      R"("dim": 256, "n_layers": 4, "n_heads": 8, "n_kv_heads": 2, "hidden_dim": 512, "vocab_size": 9)";
  const Model windows = *read_text(cat("{", shape, R"(, "sliding_window": [null, 16]})"));
  CHECK(attention(windows, 100) == 2LL * 2 * 32 * (2 * 100 + 2 * 16));
  CHECK(guesses(windows).empty());
  CHECK(attention(*read_text(cat("{", shape, R"(, "kv_sharing": {"source_layers_str": "0,0,0,3"}})")), 1) ==
        2LL * 2 * 32 * 2);
  CHECK_THAT(guesses(*read_text(cat("{", shape, R"(, "moe": {"num_experts": 4, "num_spare_experts": 2}})"))),
             ContainsSubstring("moe.num_spare_experts"));
  CHECK_THAT(guesses(*read("next_year", R"("moe": {"num_experts": 4})")), ContainsSubstring("moe"));
}
