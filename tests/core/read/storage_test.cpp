#include <catch2/catch_approx.hpp>
#include <catch2/catch_test_macros.hpp>
#include <catch2/generators/catch_generators.hpp>
#include <catch2/matchers/catch_matchers_string.hpp>
#include <random>
#include <regex>

#include "model/weight_format.hpp"
#include "read/document.hpp"
#include "read/presets.hpp"
#include "read/storage/name_regex.hpp"
#include "read/storage/summary.hpp"

using namespace kvcalc;
using Catch::Approx;
using Catch::Matchers::ContainsSubstring;

namespace {

constexpr const char* kLlama70 = "meta-llama/Llama-3.3-70B-Instruct";

Json document_with(std::string_view preset, std::string_view quantisation) {
  Json config = preset_document(preset).value();
  if (!quantisation.empty()) config.set("quantization_config", Json::parse(quantisation).value());
  return document_of(std::move(config)).value();
}

Model model_of(std::string_view preset, std::string_view quantisation = "") {
  return read_model(document_with(preset, quantisation)).value();
}

double stored(const Weights& weights) {
  Bytes sum;
  for (const Tensor& tensor : weights.tensors) sum += tensor.stored;
  return sum.real();
}

double converted(const Weights& weights, std::string_view format) {
  Bytes sum;
  for (const Bytes bytes : requantised(weights, format)) sum += bytes;
  return sum.real();
}

// The parameters of Qwen3-30B-A3B that a list takes out of per-tensor FP8: each then takes one more byte.
double left_alone(const std::string& list) {
  const auto with = [](const std::string& ignore) {
    const Model model = model_of("Qwen/Qwen3-30B-A3B", R"({"quant_method": "fp8", "ignore": [)" + ignore + "]}");
    CHECK(model.weight_guesses.empty());
    return stored(model.weights);
  };
  return with(list) - with("");
}

}  // namespace

// The sizes are those of the repositories' safetensors files, headers included.
TEST_CASE("checkpoints weigh what was published") {
  const auto [repository, preset, quantisation, bytes] = GENERATE(table<const char*, const char*, const char*, double>({
      {"Qwen/Qwen3-8B-FP8", "Qwen/Qwen3-8B-FP8", "", 9'436'628'784},
      {"openai/gpt-oss-20b", "openai/gpt-oss-20b", "", 13'761'316'904},
      {"moonshotai/Kimi-K2.5", "moonshotai/Kimi-K2.5", "", 595'196'567'880},
      {"RedHatAI w4a16", "RedHatAI/Llama-3.3-70B-Instruct-quantized.w4a16", "", 39'525'587'080},
      {"TheBloke/Llama-2-7B-AWQ", "meta-llama/Llama-2-7b-hf",
       R"({"quant_method": "awq", "bits": 4, "group_size": 128})", 3'889'307'648},
      {"TheBloke/Genz-70b-GPTQ", "meta-llama/Llama-2-70b-hf",
       R"({"quant_method": "gptq", "bits": 3, "group_size": -1})", 26'774'982'616},
      {"unsloth bnb-4bit", kLlama70, R"({"load_in_4bit": true, "bnb_4bit_use_double_quant": true})", 39'518'238'055},
      {"nvidia NVFP4", kLlama70, R"({"quantization": {"quant_algo": "NVFP4", "exclude_modules": ["lm_head"]}})",
       42'709'249'320},
      {"mlx-community 4bit", "Qwen/Qwen3-30B-A3B", R"({"bits": 4, "group_size": 64})", 17'174'780'668},
  }));
  CAPTURE(repository);
  const Model model = model_of(preset, quantisation);
  CHECK(stored(model.weights) == Approx(bytes).epsilon(0.001));
  CHECK(model.weight_guesses.empty());
}

// MiB, as `llama-quantize --dry-run` of build 9222 prints them.
TEST_CASE("llama.cpp's mixes weigh what llama-quantize makes") {
  const auto [preset, format, size] = GENERATE(table<const char*, const char*, double>({
      {"Qwen/Qwen3-8B", "q8_0", 8300.36},
      {"Qwen/Qwen3-8B", "q6_k", 6408.64},
      {"Qwen/Qwen3-8B", "q5_k_m", 5574.38},
      {"Qwen/Qwen3-8B", "q4_k_m", 4789.19},
      {"Qwen/Qwen3-8B", "q4_0", 4547.88},
      {"Qwen/Qwen3-8B", "q3_k_m", 3927.43},
      {"Qwen/Qwen3-8B", "q2_k", 3124.02},
      {"Qwen/Qwen3-30B-A3B", "q4_k_m", 17691.34},
      {"microsoft/Phi-3-mini-4k-instruct", "q4_k_m", 2285.03},  // one matrix for Q, K and V
  }));
  CAPTURE(preset, format);
  CHECK(converted(model_of(preset).weights, format) / kMiB.real() == Approx(size).epsilon(0.0001));
}

TEST_CASE("a what-if weighs as the checkpoint in that format does") {
  CHECK(converted(model_of("meta-llama/Llama-2-7b-hf").weights, "awq") == 3'889'307'648);
  CHECK(converted(model_of(kLlama70).weights, "nvfp4") == Approx(42'709'249'320).epsilon(0.0001));
  CHECK(converted(model_of("Qwen/Qwen3-8B-FP8").weights, "bf16") == 2.0 * 8'190'735'360);
}

TEST_CASE("module lists name tensors by prefix, glob, number and regular expression") {
  constexpr double kAttention = 2.0 * 2048 * (4096 + 512);
  constexpr double kExpertMatrix = 128.0 * 768 * 2048;
  CHECK(left_alone(R"("mlp.gate", "gate", "lm_head", "model.norm", "model.layers.48*")") == 0);
  CHECK(left_alone(R"("model.layers.1.self_attn")") == kAttention);
  CHECK(left_alone(R"("model.layers.1*")") == kAttention + 3 * kExpertMatrix);
  CHECK(left_alone(R"("model.layers.*.self_attn")") == 48 * kAttention);
  CHECK(left_alone(R"("model.layers.{0-2,7}.mlp.experts.{0-127}.up_proj")") == 4 * kExpertMatrix);
  CHECK(left_alone(R"("re:.*attn.*")") == 48 * kAttention);
  CHECK(left_alone(R"("re:model\\.layers\\.[0-3]\\.mlp\\.experts\\.\\d+\\.(up|down)_proj$")") == 8 * kExpertMatrix);
  CHECK(left_alone(R"("visual.blocks.0.mlp.up_proj", "mtp.layers.0.self_attn.q_proj")") == 0);
}

TEST_CASE("a long module list is shortened and means the same") {
  std::string list;
  for (int layer = 0; layer < 48; layer += 2) {
    for (int expert = 0; expert < 128; ++expert) {
      append_item(list, cat("\"model.layers.", layer, ".mlp.experts.", expert, ".down_proj\""));
    }
  }
  CHECK(left_alone(list) == 24.0 * 128 * 768 * 2048);
  CHECK(document_with("Qwen/Qwen3-30B-A3B", "{\"ignore\": [" + list + "]}").dump().size() < 700);
}

TEST_CASE("what cannot be known is a guess that says why") {
  const auto [quantisation, cause] = GENERATE(table<const char*, const char*>({
      {R"({"quant_method": "next_year", "bits": 3})", "\"next-year\""},
      {R"({"quant_method": "gptq", "bits": "four"})", "four"},
      {R"({"quant_algo": "FP3", "ignore": []})", "\"fp3\""},
      {R"({"quant_method": "fp8", "store_dtype": "mxfp4"})", "4-bit type"},
      {R"({"quant_method": "bitsandbytes", "load_in_8bit": true})", "experts"},
      {R"({"quant_algo": "FP8"})", "which modules"},
      {R"({"quant_method": "fp8", "ignore": ["model.layers.0.big_proj"]})", "big_proj"},
      {R"({"quant_method": "fp8", "ignore": ["model.layers.0.mlp.experts.5.up_proj"]})", "experts.5"},
      {R"({"quant_method": "fp8", "ignore": ["re:.*layers\\.\\d{2}\\..*"]})", "could not be placed"},
      {R"({"quant_method": "compressed-tensors", "config_groups": {}})", "no weights"},
  }));
  const Model model = model_of("Qwen/Qwen3-30B-A3B", quantisation);
  REQUIRE(model.weight_guesses.size() == 1);
  CHECK_THAT(model.weight_guesses[0], ContainsSubstring(cause));
}

TEST_CASE("a quantised name over a plain config is a guess") {
  const Json document = preset_document(kLlama70).value();
  CHECK(read_model(document, "nvidia/Llama-3.3-70B-Instruct-FP4")->weight_guesses.size() == 1);
  CHECK(read_model(document, kLlama70)->weight_guesses.empty());
}

TEST_CASE("the checkpoint's types are read") {
  CHECK(model_of("nvidia/Llama-3.1-70B-Instruct-FP8").cache_scheme == "fp8");
  CHECK(model_of("nvidia/GLM-5.2-NVFP4").cache_scheme == "fp8");
  CHECK(model_of("Qwen/Qwen3-8B-FP8").cache_scheme.empty());
  CHECK(model_of("Qwen/Qwen3-8B-FP8").weights.scale_block == 128);
  CHECK(model_of("meta-llama/Llama-2-7b-hf").dtype == "fp16");
  CHECK(model_of("google/gemma-2-9b").weights.float32);
}

TEST_CASE("a summary weighs and converts as the tensors that it stands for") {
  for (const char* preset :
       {"Qwen/Qwen3-8B", "openai/gpt-oss-20b", "deepseek-ai/DeepSeek-V3.2", "google/gemma-3-27b-it"}) {
    CAPTURE(preset);
    const Model model = model_of(preset);
    const Json summary = summarise_weights(model.weights);
    const Weights read = read_weight_summary(summary, model.architecture.depth.value).value();
    CHECK(stored(read) == stored(model.weights));
    for (const std::string_view format : weight_format_names()) {
      CHECK(converted(read, format) == Approx(converted(model.weights, format)).epsilon(0.002));
    }
    CHECK_FALSE(read_weight_summary(summary, 2));
  }
}

TEST_CASE("regular expressions match as the standard library's do") {
  const std::vector<std::string> pieces{"a",     "b",       "\\.",    ".",      ".*",     "a*",     "b+",
                                        "1?",    "[a1]",    "[^a]+",  "\\d",    "$",      "(a|b1)", "(?:ab)*",
                                        "(?!b)", "(?=.*1)", "(a|b)+", "|",      "[0-9]*", "\\D",    "\\S+",
                                        "\\W",   "\\s",     "\\w",    "[\\Da]", "[^\\W]"};
  std::mt19937 random(1);
  for (int round = 0; round < 1000; ++round) {
    std::string pattern;
    std::string name;
    for (auto left = 1 + random() % 4; left > 0; --left) pattern += pieces[random() % pieces.size()];
    for (auto left = random() % 6; left > 0; --left) name += "ab1._sD- "[random() % 9];
    CAPTURE(pattern, name);
    int budget = 10'000;
    CHECK(regex_matches(pattern, name, budget) ==
          std::regex_search(name, std::regex(pattern), std::regex_constants::match_continuous));
  }
}

TEST_CASE("a list of more modules than a model has is refused") {
  Json list = Json::array();
  for (int index = 0; index < 25'000; ++index) list.push(cat("module_", digits(index)));
  Json config =
      Json::object({{"model_type", "llama"}, {"quantization_config", Json::object({{"ignore", std::move(list)}})}});
  CHECK_THAT(document_of(std::move(config)).error().message, ContainsSubstring("20,000 modules"));
}

TEST_CASE("Quark's types and lists are read") {
  const auto bytes = [](const std::string& weight, const std::string& more = "") {
    const Model model = model_of(kLlama70, R"({"quant_method": "quark", "exclude": ["lm_head"], )" + more +
                                               R"("global_quant_config": {"weight": )" + weight + "}}");
    CHECK(model.weight_guesses.empty());
    return stored(model.weights);
  };
  constexpr double kMatrices = 80.0 * 8192 * (2 * 8192 + 2 * 1024 + 3 * 28672);
  constexpr double kAttention = 80.0 * 8192 * (2 * 8192 + 2 * 1024);
  const std::string fp8 = R"({"dtype": "fp8_e4m3", "qscheme": "per_tensor"})";
  const std::string mxfp4 = R"({"dtype": "fp4", "qscheme": "per_group", "group_size": 32})";
  CHECK(bytes(fp8) == stored(model_of(kLlama70).weights) - kMatrices);
  CHECK(bytes(fp8) - bytes(mxfp4) == kMatrices * (8 - 4.25) / 8);
  CHECK(bytes(mxfp4, R"("layer_quant_config": {"*self_attn*": {"weight": )" + fp8 + "}},") - bytes(mxfp4) ==
        kAttention * (8 - 4.25) / 8);
}

TEST_CASE("DeepSeek-V4.1 has FP4 experts and FP8 tables of n-grams") {
  const Model model = model_of("deepseek-ai/DeepSeek-V4.1-Flash");
  for (const Tensor& tensor : model.weights.tensors) {
    const double bits = 8 * tensor.stored.real() / tensor.parameters().real();
    if (tensor.role == Tensor::Role::kExpert) CHECK(bits == 4.25);
    if (tensor.module.ends_with("engram.embed")) CHECK(bits == 8.25);
  }
  // The Hub counts 557.2e9 elements of FP4, 204.0e9 of FP8 and 2.0e9 of BF16, with three prediction layers.
  CHECK(stored(model.weights) == Approx(557.2e9 * 4.25 / 8 + 204.0e9 * 8.25 / 8 + 4.0e9).epsilon(0.02));
}

TEST_CASE("Kimi-K3 keeps the projections around its experts at 16 bits") {
  const Model model = model_of("moonshotai/Kimi-K3");
  Bytes projections;
  for (const Tensor& tensor : model.weights.tensors) {
    if (tensor.module.contains("routed_expert_")) projections += tensor.stored;
  }
  CHECK(projections.real() == 92.0 * 2 * 3584 * 7168 * 2);
}
