// Sizes are those that llama.cpp prints: build 9222 run on these shapes, or a public log where one is named.
#include <catch2/catch_test_macros.hpp>
#include <catch2/matchers/catch_matchers_string.hpp>
#include <random>

#include "engine/deployment.hpp"
#include "engine/launch.hpp"
#include "engine/llamacpp/llamacpp.hpp"
#include "engine/llamacpp/server.hpp"
#include "preset.hpp"
#include "read/document.hpp"

using namespace kvcalc;
using Catch::Matchers::ContainsSubstring;
using kvcalc::testing::preset;

namespace {

Model gguf(std::string_view architecture, std::string_view keys) {
  const std::string text = cat(R"({"model_type": ")", architecture, R"(", "kvcalc_gguf": {)", keys, "}}");
  return read_model(Json::parse(text).value()).value();
}

Model llama_8b() { return preset("meta-llama/Llama-3.1-8B-Instruct"); }

Model gpt_oss() {
  return gguf("gpt-oss", R"("block_count": 24, "embedding_length": 2880, "attention.head_count": 64,
    "attention.head_count_kv": 8, "attention.key_length": 64, "attention.value_length": 64,
    "attention.sliding_window": 128, "context_length": 131072)");
}

Result<Deployment> launched(const Model& model, std::string_view flags, const Settings& others = {}) {
  Settings settings =
      KVCALC_TRY(read_launch(flags.contains("llama-") ? cat(flags) : cat("llama-server ", flags))).settings;
  settings.merge(others);
  return deploy(model, KVCALC_TRY(read_scenario(settings)));
}

Result<Plan> planned(const Model& model, std::string_view flags, const Settings& others = {}) {
  const Deployment deployment = KVCALC_TRY(launched(model, flags, others));
  return deployment.plan(deployment.scenario.contexts.empty() ? 1024 : deployment.scenario.contexts.front());
}

std::string mib(Bytes bytes) { return decimal(bytes.real() / kMiB.real(), 2); }
std::string cache(const Model& model, std::string_view flags) {
  return mib(*planned(model, flags).value().allocated_cache);
}
std::string refusal(const Model& model, std::string_view flags, const Settings& others = {}) {
  const Result<Plan> plan = planned(model, flags, others);
  return plan ? "" : plan.error().message;
}

}  // namespace

TEST_CASE("llama.cpp divides -c among its slots and pads each part") {
  const Model model = llama_8b();
  CHECK(cache(model, "-c 4096") == "512.00");
  CHECK(cache(model, "-c 5000 -np 3") == "672.00");
  CHECK(cache(model, "") == "16384.00");
  CHECK(cache(model, "-c 8192 -ctk q8_0") == "784.00");
  CHECK(planned(model, "-c 5000 -np 3")->requests == 3);
  CHECK(planned(model, "-c 8192 -np 2", Settings().set("context", "8192"))->requests == 0);
  CHECK(planned(model, "-c 8192", Settings().set("context", "1000"))->requests == 4);
}

TEST_CASE("a sliding layer has cells for its windows and a micro-batch") {
  const Model model = gpt_oss();
  CHECK(cache(model, "-c 16384") == "408.00");
  CHECK(cache(model, "-c 16384 -no-kvu") == "408.00");
  CHECK(cache(model, "-c 16384 -np 1") == "402.00");
  CHECK(cache(model, "llama-cli -c 16384") == "402.00");
  CHECK(cache(model, "-c 16384 -np 4") == "456.00");
  CHECK(cache(model, "-c 16384 --swa-full") == "768.00");
}

TEST_CASE("llama.cpp departs from the model's own design") {
  CHECK(cache(gguf("llama", R"("block_count": 32, "embedding_length": 4096, "attention.head_count": 32,
    "attention.head_count_kv": 8, "attention.sliding_window": 4096)"),
              "-c 32768 -np 1") == "4096.00");

  CHECK(cache(gguf("lfm2", R"("block_count": 2, "embedding_length": 512, "attention.head_count": 8,
    "attention.sliding_window": 256, "attention.sliding_window_pattern": [1, 0])"),
              "-c 4096 -np 1") == "3.00");

  const std::string lite = R"("block_count": 27, "embedding_length": 2048, "attention.head_count": 16,
    "attention.kv_lora_rank": 512, "rope.dimension_count": 64, )";
  const Model whole_heads = gguf("deepseek2", lite + R"("attention.key_length": 192, "attention.value_length": 128)");
  const Model latent = gguf("deepseek2", lite + R"("attention.key_length": 576, "attention.value_length": 512,
    "attention.head_count_kv": 1, "attention.key_length_mla": 192)");
  CHECK(cache(whole_heads, "-c 8192") == "2160.00");
  CHECK(mib(*planned(latent, "-c 8192 -ctv q4_0", Settings().set("engine-version", "9222"))->allocated_cache) ==
        "243.00");
  CHECK_THAT(refusal(latent, "-c 8192 -ctv q4_0"), ContainsSubstring("one type"));

  std::string slides;
  std::string heads;
  for (int layer = 1; layer <= 30; ++layer) {
    append_item(slides, layer % 6 != 0 ? "1" : "0");
    append_item(heads, layer % 6 != 0 ? "8" : "2");
  }
  const Model gemma = gguf("gemma4", cat(R"("block_count": 30, "embedding_length": 2816, "attention.head_count": 16,
    "attention.key_length": 512, "attention.value_length": 512, "attention.key_length_swa": 256,
    "attention.value_length_swa": 256, "attention.sliding_window": 1024, "attention.sliding_window_pattern": [)",
                                         slides, R"(], "attention.head_count_kv": [)", heads, "]"));
  CHECK(cache(gemma, "-c 32768 -np 1 -fa on") == "940.00");
  CHECK(cache(gemma, "-c 32768 -np 1 -fa off") == "1260.00");
}

TEST_CASE("state is 32 bits for each slot") {
  const Model qwen = gguf("qwen35moe", R"("block_count": 40, "embedding_length": 2048, "attention.head_count": 16,
    "attention.head_count_kv": 2, "attention.key_length": 256, "attention.value_length": 256, "ssm.conv_kernel": 4,
    "ssm.inner_size": 4096, "ssm.state_size": 128, "ssm.time_step_rank": 32, "ssm.group_count": 16)");
  CHECK(cache(qwen, "-c 8192") == "160.00");
  CHECK(mib(*planned(qwen, "-c 8192")->allocated_state) == "251.25");

  // ggml-org/llama.cpp#27680 prints 1.31, 10.00 and 0.33 MiB for the compressors.
  std::string ratios = "0, 0";
  for (int layer = 2; layer < 43; ++layer) append_item(ratios, layer % 2 == 0 ? "4" : "128");
  const Model deepseek =
      gguf("deepseek4", cat(R"("block_count": 43, "embedding_length": 4096, "attention.head_count": 64,
    "attention.head_count_kv": 1, "attention.key_length": 512, "attention.sliding_window": 128,
    "attention.indexer.key_length": 128, "attention.compress_ratios": [)",
                            ratios, "]"));
  CHECK(mib(*planned(deepseek, "-c 8192 -np 1")->allocated_state) == "11.64");
  CHECK(launched(deepseek, "-c 8192", Settings().set("engine-version", "9222"))->footprint.resolved.version == "10256");
}

// The logs of XiongjieDai/GPU-Benchmarks-on-LLM-Inference, for Llama 3 8B as Q4_K_M.
TEST_CASE("layers are dealt over the devices as llama.cpp deals them") {
  const Model model = llama_8b();
  const Deployment six = launched(model, "-m 8B-Q4_K_M.gguf -c 8192 -np 1 -fa off -ts 1,1,1,1,1,1",
                                  Settings().set("engine-version", "9222"))
                             .value();
  const llamacpp::Server server = llamacpp::start_server(six.footprint, six.scenario, 8192).value();
  std::string caches;
  for (const llamacpp::Holding& device : server.placement.devices) {
    const llamacpp::Load load =
        server.load(static_cast<std::size_t>(&device - server.placement.devices.data()), server.cells_for_users(8192));
    append_item(caches, digits(load.cache / kMiB), " ");
    CHECK(std::abs(load.buffers.compute.real() / kMiB.real() / 640 - 1) < 0.1);
  }
  CHECK(caches == "192 160 192 160 192 128");
  CHECK(mib(server.placement.devices.front().weights) == "764.06");
  CHECK(mib(server.placement.devices.back().weights) == "940.99");
  CHECK(mib(server.placement.host.weights) == "281.81");
}

TEST_CASE("what stays in system memory is not counted on the device") {
  const Model model = llama_8b();
  CHECK(cache(model, "-c 8192 -ngl 17") == "512.00");
  CHECK(cache(model, "-c 8192 -nkvo") == "0.00");
  const Model& experts = preset("Qwen/Qwen3-30B-A3B");
  const Bytes one_layer(128LL * 3 * 2048 * 768 * 2);
  CHECK(planned(experts, "")->weights - planned(experts, "--n-cpu-moe 10")->weights == one_layer * 10);
  CHECK(planned(experts, "-ot exps=CPU")->weights == planned(experts, "--cpu-moe")->weights);
}

TEST_CASE("llama.cpp's refusals are kvcalc's") {
  const Model model = llama_8b();
  const Model odd_heads = gguf("llama", R"("block_count": 26, "embedding_length": 3200, "attention.head_count": 32)");
  CHECK_THAT(refusal(model, "-ctv q8_0 -fa off"), ContainsSubstring("flash attention"));
  CHECK_THAT(refusal(model, "-np 257"), ContainsSubstring("256"));
  CHECK_THAT(refusal(model, "-ctk fp8"), ContainsSubstring("q8_0"));
  CHECK_THAT(refusal(model, "-c 32k"), ContainsSubstring("32k"));
  CHECK_THAT(refusal(model, "", Settings().set("tp", "2")), ContainsSubstring("pp to 2"));
  CHECK_THAT(refusal(model, "", Settings().set("weight-dtype", "awq")), ContainsSubstring("q4_k_m"));
  CHECK_THAT(refusal(model, "--spec-type draft-dflash", Settings().set("engine-version", "9222")),
             ContainsSubstring("dflash"));
  CHECK_THAT(refusal(odd_heads, "-c 2048 -ctk q8_0"), ContainsSubstring("head size"));
  CHECK(refusal(odd_heads, "-c 2048 -ctk q8_0 -fa off").empty());
  CHECK_THAT(refusal(odd_heads, ""), ContainsSubstring("no context of its own"));
}

TEST_CASE("a llama.cpp launch line is read with its defaults, and what is not modelled is named") {
  const Launch launch = read_launch(
                            "CUDA_VISIBLE_DEVICES=0,1 ./bin/llama-server -hf org/M-GGUF:Q8_0 -fa -b 256 --jinja "
                            "--temp 0.6 -np -1 --no-mmap --mmproj p.gguf -sm row -ot 'blk.1.*=CPU'")
                            .value();
  CHECK(launch.settings["pp"] == "2");
  CHECK(launch.settings["flash-attn"] == "on");
  CHECK(launch.settings["ubatch"] == "256");
  CHECK(launch.settings["slots"] == "4");
  CHECK(launch.unmodelled == std::vector<std::string>{"--override-tensor", "--split-mode row"});
  const Model model = llama_8b();
  CHECK(launched(model, "-hf org/M-GGUF:Q8_0")->footprint.resolved.weight_format == "q8_0");
  CHECK(launched(model, "-hf org/M-GGUF")->footprint.resolved.weight_format == "q4_k_m");
  CHECK(launched(model, "-m M-UD-IQ3_XXS-00001-of-00002.gguf")->footprint.resolved.weight_format == "iq3_xxs");
}

TEST_CASE("the count that llama.cpp is given fits, one more does not, and its launch line allocates the same") {
  const Model& model = preset("Qwen/Qwen3-8B");
  std::mt19937 random(5);
  const auto one_of = [&](std::string_view words) { return split(words, ' ')[random() % split(words, ' ').size()]; };
  for (int round = 0; round < 40; ++round) {
    Settings settings;
    settings.set("engine", "llama.cpp").set("memory", one_of("24GB 32GB 48GB")).set("pp", one_of("1 2 3"));
    settings.set("kv-dtype", one_of("fp16 q8_0"))
        .set("v-dtype", one_of("fp16 q4_0"))
        .set("kv-unified", one_of("on off"));
    settings.set("weight-dtype", one_of("bf16 q4_k_m")).set("ubatch", one_of("128 512 4096"));
    const Count context = 8000 + static_cast<int>(random() % 12'000);
    const auto for_users = [&](Count users) {
      return deploy(model, read_scenario(settings.set("users", digits(users))).value()).value();
    };
    const Count most = for_users(1).plan(context)->requests;
    if (most == 0) continue;
    const Plan fitting = for_users(most).plan(context).value();
    const Plan one_more = for_users(most + 1).plan(context).value();
    CHECK(*fitting.allocated_cache <= fitting.pool);
    CHECK(*one_more.allocated_cache > one_more.pool);

    const Deployment deployment = for_users(most);
    const std::string line = write_launch(deployment.footprint, deployment.scenario, context).value();
    INFO(line);
    const Plan again = launched(model, line, Settings().set("memory", settings["memory"]))->plan(context).value();
    CHECK(again.allocated_cache == fitting.allocated_cache);
    CHECK(again.pool == fitting.pool);
    CHECK(again.requests == most);
  }
}

TEST_CASE("a llama.cpp log is read past its dry run and up to its draft model") {
  const auto start = [](std::string_view file, std::string_view weights, std::string_view cache) {
    return cat("llama_model_loader: loaded meta data with 9 key-value pairs and 9 tensors from ", file,
               " (version GGUF V3)\n"
               "llama_model_load: using device CUDA0 (Card) (0000:01:00.0) - 23000 MiB free\n"
               "load_tensors: offloaded 20/25 layers to GPU\n"
               "load_tensors:   CPU_Mapped model buffer size = ",
               cache,
               " MiB\n"
               "load_tensors:        CUDA0 model buffer size = ",
               weights,
               " MiB\n"
               "llama_context: constructing llama_context\nllama_context: n_seq_max     = 2\n"
               "llama_context: n_ctx         = 8192\nllama_context: n_ctx_seq     = 4096\n"
               "llama_context: flash_attn    = auto\nllama_context: kv_unified    = false\n"
               "llama_kv_cache:      CUDA0 KV buffer size = ",
               cache,
               " MiB\n"
               "llama_kv_cache:      CUDA0 KV buffer size = ",
               cache,
               " MiB\n"
               "llama_kv_cache: size = 1.00 MiB (4096 cells), K (q8_0): 0.40 MiB, V (f16): 0.60 MiB\n"
               "llama_memory_recurrent:  CUDA0 RS buffer size =   50.00 MiB\n"
               "sched_reserve:      CUDA0 compute buffer size =   400.00 MiB\n");
  };
  const StartupLog log =
      read_log(cat("build: 9222 (abc)\n", start("my model.gguf", "0.00", "0.00"),
                   start("my model.gguf", "9000.00", "100.50"), start("draft.gguf", "500.00", "7.00")))
          .value();
  CHECK(log.launch.model == "my model.gguf");
  for (const auto& [name, text] : {std::pair("ctx-size", "8192"),
                                   {"slots", "2"},
                                   {"kv-unified", "off"},
                                   {"kv-dtype", "q8_0"},
                                   {"v-dtype", "f16"},
                                   {"gpu-layers", "20"},
                                   {"engine-version", "9222"}}) {
    CHECK(log.launch.settings[name] == text);
  }
  CHECK(log.figures.front().value == 9000 * kMiB.real());
  CHECK(log.figures.back().label == llamacpp::kCacheFigure);
  CHECK(log.figures.back().value == 201 * kMiB.real());
  CHECK(log.measured["kv-pool"] == "13600.00MiB");
}
