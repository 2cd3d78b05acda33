// Presets against what is published of each model, as their shapes come from copies that may have been edited.
#include "read/presets.hpp"

#include <algorithm>
#include <catch2/catch_approx.hpp>
#include <catch2/catch_test_macros.hpp>
#include <catch2/generators/catch_generators.hpp>
#include <catch2/matchers/catch_matchers_string.hpp>
#include <fstream>
#include <regex>
#include <set>

#include "preset.hpp"
#include "read/counts.hpp"
#include "read/document.hpp"
#include "read/overrides.hpp"
#include "read/preset_match.hpp"
#include "size/served_weights.hpp"

using namespace kvcalc;
using Catch::Approx;
using Catch::Matchers::ContainsSubstring;
using kvcalc::testing::preset;

TEST_CASE("every preset is read, with weights") {
  const std::vector<std::string_view> ids = preset_ids();
  CHECK(ids.size() >= 150);
  for (const std::string_view id : ids) {
    CAPTURE(id);
    const Result<Model> model = read_model(preset_document(id).value(), id);
    REQUIRE(model);
    CHECK_FALSE(model->weights.tensors.empty());
    CHECK_THAT(testing::guesses(*model), !ContainsSubstring("understood"));
  }
}

TEST_CASE("presets are dated, newest first, and name their originals and targets") {
  CHECK(std::ranges::is_sorted(presets(), std::greater(), &Preset::released));
  for (const Preset& listed : presets()) {
    CAPTURE(listed.id);
    const Model& model = preset(std::string(listed.id));
    CHECK(std::regex_match(model.released, std::regex(R"(20\d\d-[01]\d-[0-3]\d)")));
    CHECK(listed.draft_for.empty() == model.draft_method.empty());
    if (!listed.draft_for.empty()) {
      CHECK(model.architecture.vocabulary == preset(listed.draft_for).architecture.vocabulary);
      CHECK(model.architecture.hidden_size == preset(listed.draft_for).architecture.hidden_size);
    }
    if (listed.quantised_from.empty()) continue;
    const Model& original = preset(listed.quantised_from);
    CHECK(model.released >= original.released);
    CHECK(model.architecture.layers == original.architecture.layers);
    CHECK(count_parameters(model).total.real() == Approx(count_parameters(original).total.real()).epsilon(0.005));
  }
}

TEST_CASE("a draft head has the parameters that the Hub counts, less the embeddings that it borrows") {
  const auto [id, counted, borrowed] = GENERATE(table<const char*, double, double>({
      {"RedHatAI/Qwen3-8B-speculator.eagle3", 1'022'037'632, 151'936.0 * 4096},
      {"RedHatAI/Qwen3-32B-speculator.eagle3", 1'560'616'576, 151'936.0 * 5120},
      {"RedHatAI/Llama-3.1-8B-Instruct-speculator.eagle3", 950'186'496, 128'256.0 * 4096},
      {"RedHatAI/Llama-3.3-70B-Instruct-speculator.eagle3", 2'453'860'864, 128'256.0 * 8192},
      {"RedHatAI/gpt-oss-20b-speculator.eagle3", 854'792'768, 201'088.0 * 2880},
      {"nvidia/gpt-oss-120b-Eagle3-v3", 786'882'240, 0},
      {"z-lab/Qwen3-4B-DFlash-b16", 537'427'200, 0},
      {"z-lab/Qwen3-8B-DFlash-b16", 1'048'626'432, 0},
      {"z-lab/Qwen3.6-27B-DFlash", 1'730'213'120, 0},
      {"z-lab/Qwen3.6-35B-A3B-DFlash", 385'906'176, 0},
      {"z-lab/gemma-4-26B-A4B-it-DFlash", 429'689'088, 0},
      {"RadixArk/Kimi-K3-DSpark", 2'249'289'601, 0},
  }));
  CAPTURE(id);
  // The Hub also counts the maps between the two vocabularies.
  CHECK(count_parameters(preset(id)).total.real() == Approx(counted - borrowed).epsilon(0.001));
}

TEST_CASE("a preset's id is never removed, and its short name goes to no other") {
  std::ifstream published("data/preset-ids.txt");
  std::size_t count = 0;
  std::set<std::string> names;
  for (std::string id; published >> id; ++count) {
    CAPTURE(id);
    CHECK(preset_document(id));
    const std::string name = lowercase(id.substr(id.find('/') + 1));
    if (names.insert(name).second) CHECK(full_preset_id(name) == id);
  }
  CHECK(count == preset_ids().size());
}

TEST_CASE("a preset is found as people type it, and knows its card's lengths") {
  const Model model = read_model(preset_document("qwen3-8b").value()).value();
  CHECK(model.native_context == 32768);
  CHECK(model.extended_context == 131072);
  CHECK(model.released == "2025-04-29");
  const Error error = preset_document("Qwen/Qwen3-32").error();
  CHECK(error.code == Error::Code::kUnknownModel);
  CHECK_THAT(error.message, ContainsSubstring("Did you mean Qwen/Qwen3-32B?"));
}

TEST_CASE("a preset has the type and about the size that its name says") {
  const std::regex type("-(BF16|FP8|NVFP4|AWQ)");
  const std::regex billions(R"([-_]([\d.]+)[Bb](?!-\d+[EB])(-|$))");  // Llama 4 and OLMoE name the active size first
  for (const std::string_view view : preset_ids()) {
    const std::string id(view);
    CAPTURE(id);
    const Model& model = preset(id);
    const ParameterCounts counts = count_parameters(model);
    std::smatch found;
    if (!model.draft_method.empty()) continue;
    if (std::regex_search(id, found, type)) {
      const double bits = 8 * counts.stored.real() / counts.total.real();
      CHECK((found[1] == "BF16" ? bits == 16 : bits < 10));
    }
    if (std::regex_search(id, found, billions)) {
      CHECK(counts.total.real() == Approx(std::stod(found[1]) * 1e9).epsilon(0.4));  // some leave out embeddings
    }
  }
}

TEST_CASE("presets weigh what their published files do") {
  // GiB, from the model catalogue of kaito-project/kaito@056b8280b1a8. Files also hold any prediction layers.
  const auto [id, gib, less] = GENERATE(table<const char*, double, double>({
      {"deepseek-ai/DeepSeek-R1-Distill-Qwen-14B", 27.51, 0},
      {"Qwen/Qwen2.5-Coder-32B-Instruct", 61.03, 0},
      {"Qwen/Qwen3-8B-AWQ", 5.68, 0},
      {"google/gemma-4-31B-it", 58.25, 0},
      {"microsoft/Phi-4-mini-instruct", 7.15, 0},
      {"mistralai/Mistral-Small-4-119B-2603", 112.63, 0},
      {"Qwen/Qwen3.6-35B-A3B-FP8", 34.90, 0.03},
      {"deepseek-ai/DeepSeek-V4-Flash-0731", 155.43, 0.07},
      {"RadixArk/Qwen3.8-Flash-Next-NVFP4", 125.96, 0.04},  // Avarok-Cybersecurity/atlas#753
      {"Qwen/Qwen3.6-35B-A3B", 66.97, 0.03},
      {"nvidia/NVIDIA-Nemotron-3-Super-120B-A12B-BF16", 230.25, 0.03},
      {"meta-llama/Llama-4-Maverick-17B-128E-Instruct-FP8", 389, 0},  // huggingface/transformers#38283
  }));
  CAPTURE(id);
  CHECK(count_parameters(preset(id)).stored.real() / kGiB.real() == Approx(gib).epsilon(0.005 + less));
}

TEST_CASE("active parameters leave out tables that are only looked up") {
  // Gemma 4's card: 2.3 billion effective parameters, and 5.1 with its per-layer embeddings.
  CHECK(count_parameters(preset("google/gemma-4-E2B-it")).active.real() == Approx(2.3e9).epsilon(0.02));
  const ParameterCounts with_positions = count_parameters(preset("openai-community/gpt2-medium"));
  CHECK(with_positions.active == with_positions.total);
}

TEST_CASE("a path, a GGUF file or a served name is matched to a preset where that is clear") {
  const auto [name, id, same, type] = GENERATE(table<std::string_view, std::string_view, bool, std::string_view>({
      {"/models/Llama-3.3-70B-Instruct/", "meta-llama/Llama-3.3-70B-Instruct", true, ""},
      {"meta-llama/Meta-Llama-3.1-8B-Instruct", "meta-llama/Llama-3.1-8B-Instruct", true, ""},
      {"/hub/models--Qwen--Qwen3-32B-FP8/snapshots/aa55da1ecc13", "Qwen/Qwen3-32B-FP8", true, ""},
      {"/models/gpt-oss-120b/1", "openai/gpt-oss-120b", true, ""},
      {"qwen3_8b", "Qwen/Qwen3-8B", true, ""},
      {"llama3.3-70b", "meta-llama/Llama-3.3-70B-Instruct", false, ""},
      {R"(C:\models\Qwen_Qwen3-8B-Q4_K_M.gguf)", "Qwen/Qwen3-8B", false, "q4_k_m"},
      {"Qwen3-235B-A22B-UD-IQ2_XXS-00001-of-00002.gguf", "Qwen/Qwen3-235B-A22B", false, "iq2_xxs"},
      {"unsloth/gemma-3-27b-it-GGUF:Q8_0", "google/gemma-3-27b-it", false, "q8_0"},
      {"/m/phi-4/ggml-model-f16.gguf", "microsoft/phi-4", false, "fp16"},
      {"qwen3:32b", "Qwen/Qwen3-32B", true, "q4_k_m"},
      {"qwen3:32b-q8_0", "Qwen/Qwen3-32B", true, "q8_0"},
      {"someone/Llama-3.1-8B-Instruct-FP8", "meta-llama/Llama-3.1-8B-Instruct", false, "fp8"},
      {"/m/Llama-3.3-70B-Instruct-FP8-dynamic", "RedHatAI/Llama-3.3-70B-Instruct-FP8-dynamic", false, ""},
      {"/m/nvidia/Qwen3-8B-FP8", "nvidia/Qwen3-8B-FP8", true, ""},
      {"/m/Qwen3-8B-FP8", "Qwen/Qwen3-8B-FP8", true, ""},
      {"someone/phi-4-AWQ-INT4", "microsoft/phi-4", false, "awq"},
      {"mlx-community/Qwen3-14B-6bit", "Qwen/Qwen3-14B", false, "mlx6"},
  }));
  CAPTURE(name);
  const PresetMatch match = match_preset(name).value_or(PresetMatch{});
  CHECK(match.id == id);
  CHECK(match.same_checkpoint == same);
  CHECK(match.weight_type == type);
}

TEST_CASE("a name that leaves the model open is matched to none") {
  for (const char* name : {"", "/model", "m.gguf", "llama", "Qwen3", "/models/Qwen3-8B-pruned", "Qwen3-8B/draft",
                           "Qwen3-9B", "model-Q4_K_M.gguf", "Qwen3-8B-Eagle"}) {
    CAPTURE(name);
    CHECK_FALSE(match_preset(name));
  }
}

TEST_CASE("overrides replace keys, and merge into a nested config") {
  const auto overridden = [](std::string_view id, std::string_view overrides) {
    return read_model(with_overrides(preset_document(id).value(), overrides).value()).value();
  };
  const std::string yarn =
      R"({"rope_parameters": {"rope_type": "yarn", "factor": 4.0, "original_max_position_embeddings": 32768}})";
  CHECK(overridden("Qwen/Qwen3-8B", yarn).context.value == 131072);
  CHECK(overridden("Qwen/Qwen3-8B", R"({"num_hidden_layers": 2})").architecture.layers.size() == 2);
  const Model nested = overridden("Qwen/Qwen3.5-27B", R"({"text_config": {"max_position_embeddings": 1010000}})");
  CHECK(nested.context.value == 1010000);
  CHECK(nested.architecture.layers.size() == 64);
  CHECK_FALSE(with_overrides(preset_document("Qwen/Qwen3-8B").value(), "{\"a\": "));
}
