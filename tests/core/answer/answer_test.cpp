// Expected values are worked by hand from the models' published shapes.
#include "ask.hpp"

using namespace kvcalc;
using namespace kvcalc::testing;

namespace {

constexpr std::string_view kQwen8 = "Qwen/Qwen3-8B";
constexpr std::string_view kQwen32 = "Qwen/Qwen3-32B";
constexpr std::string_view kDeepSeek = "deepseek-ai/DeepSeek-V3";
constexpr std::string_view kLlama70 = "meta-llama/Llama-3.1-70B-Instruct";

std::int64_t request_on_device(std::string_view model, Pairs settings) {
  settings.emplace_back("context", "1");
  return whole(data_of("fit", model, settings)["per_device"]["kv_bytes_per_request"]);
}

}  // namespace

TEST_CASE("the default grid") {
  const Json grid = data_of("grid", kQwen8);
  std::vector<std::int64_t> counts;
  for (const JsonView row : grid["rows"].items()) counts.push_back(whole(row["concurrent_requests"]));
  CHECK(counts == std::vector<std::int64_t>{98, 49, 12, 3, 24, 12, 3, 0, 197, 98, 24, 6});
  CHECK(whole(grid["rows"].at(0)["kv_bytes_per_token"]) == 147'456);
  CHECK(grid["rows"].at(3)["note"].text().contains("RoPE"));
}

TEST_CASE("a variant that makes no sense for the model is left out, with the reason") {
  CHECK(data_of("grid", kDeepSeek)["left_out"].at(0).text().contains("latent"));
  CHECK(data_of("grid", "meta-llama/Llama-2-7b-hf")["left_out"].at(0).text().contains("already"));
  const Json measured = data_of("grid", kQwen8, {{"kv-pool", "10GB"}, {"variants", "shipped,weight-dtype:int4"}});
  CHECK(measured["left_out"].at(0).text().contains("measured pool"));
}

TEST_CASE("tensor parallelism splits heads, copies them past their count, and always copies a latent") {
  CHECK(request_on_device(kQwen32, {{"tp", "8"}}) == 32'768);
  CHECK(request_on_device(kQwen32, {{"tp", "16"}}) == 32'768);
  CHECK(request_on_device(kDeepSeek, {{"tp", "8"}}) == 70'272);
  const Json spread = data_of("fit", kDeepSeek, {{"tp", "8"}, {"dcp", "8"}, {"context", "800"}});
  CHECK(whole(spread["per_device"]["kv_bytes_per_request"]) == 7'027'200);
}

TEST_CASE("a cache type with a scale for each head counts it for heads of any size") {
  // Gemma 2 9B: 42 layers × 8 heads × 2 × (256 B + a 4-byte scale).
  CHECK(request_on_device("google/gemma-2-9b", {{"kv-dtype", "fp8_per_token_head"}}) == 174'720);
}

TEST_CASE("the fullest pipeline stage decides") {
  CHECK(request_on_device(kQwen32, {{"pp", "2"}, {"pp-layers", "24,40"}}) == 163'840);
  CHECK(why_refused("fit", kQwen32, {{"pp", "2"}, {"pp-layers", "24,24"}}).contains("64 layers"));
}

TEST_CASE("an invalid layout is refused with the valid ones") {
  CHECK(why_refused("fit", kLlama70, {{"tp", "9"}}).contains("1, 2, 4, 8, 16, 32, 64"));
  CHECK(why_refused("fit", kLlama70, {{"tp", "8"}, {"dcp", "2"}}).contains("dcp"));
}

TEST_CASE("the longest context is the pool over a token's cost") {
  // (80e9 − 65,524,246,528 − 4e9) / 262,144
  CHECK(whole(data_of("fit", kQwen32)["max_context"]) == 39'961);
}

TEST_CASE("weights that cannot be counted give no count of requests, until they are stated") {
  constexpr std::string_view kNew =
      R"({"model_type": "tomorrow", "num_hidden_layers": 10, "num_attention_heads": 8, "hidden_size": 1024})";
  const Json unknown = data_of("grid", kNew);
  CHECK(unknown["confidence"].text() == "assumed");
  CHECK(whole(unknown["rows"].at(0)["kv_bytes_per_token"]) == 40'960);
  CHECK(unknown["rows"].at(0)["concurrent_requests"].type() == JsonView::Type::kNull);
  CHECK(whole(data_of("grid", kNew, {{"weights", "6GB"}})["rows"].at(0)["concurrent_requests"]) == 417);
}

TEST_CASE("layers of a type that is not understood get a row of their own to correct") {
  const Json data = data_of("inspect", R"({"model_type": "qwen3", "num_hidden_layers": 3, "hidden_size": 1024,
    "num_attention_heads": 32, "layer_types": ["echo", "echo", "full_attention"]})");
  CHECK(data["layers"].at(0)["name"].text() == "\"echo\"");
  CHECK(whole(data["layers"].at(0)["layers"]) == 2);
  CHECK(whole(data["layers"].at(1)["layers"]) == 1);
}

TEST_CASE("the sentence names a variant's layout once") {
  const Json grid = ask("grid", kQwen8, {{"variants", "kv-dtype:fp8/tp:2"}});
  CHECK(grid["result"]["report"]["headline"].text().ends_with("Qwen3-8B (fp8 cache) on 2 × 80 GB devices (TP 2)."));
}

TEST_CASE("a corrected layer table replaces what was read") {
  const Json data = data_of(
      "inspect", R"({"model_type": "tomorrow", "num_hidden_layers": 10, "num_attention_heads": 8, "hidden_size": 1024,
    "kvcalc_layers": [{"layers": 2, "parts": [{"holds": "latent", "heads": 1, "key_width": 576}]},
                      {"layers": 8, "parts": [{"holds": "kv", "heads": 2, "key_width": 64, "value_width": 32, "window": 100}]}]})",
      {{"context", "1000"}});
  CHECK(whole(data["cache"].at(0)["kv_elements"]) == 1'152'000 + 153'600);
  CHECK(whole(data["bytes_per_token"]) == 2304);
  CHECK(whole(data["fixed_bytes"]) == 307'200);
}

TEST_CASE("a window longer than the model's context is no fixed cost") {
  // 2 × 32 layers × 32 heads × 96 × 2 B; its window is 262,144 tokens and its context 131,072.
  const Json data = data_of("inspect", "microsoft/Phi-3-mini-128k-instruct");
  CHECK(whole(data["bytes_per_token"]) == 393'216);
  CHECK(whole(data["fixed_bytes"]) == 0);
}

TEST_CASE("a size that JavaScript could not hold is refused") {
  CHECK(why_refused("fit", kLlama70, {{"context", "4096M"}, {"users", "1000000"}}).contains("9 PB"));
}

TEST_CASE("a layout without a pipeline is offered beside a smaller one with") {
  // Four devices hold (4 × 76 − 141.1) / 10.74 = 15 such requests, and eight hold 43.
  const Json fit = data_of("fit", kLlama70, {{"context", "32k"}, {"users", "50"}});
  CHECK(whole(fit["min_valid_devices"]) < 16);
  CHECK(fit["remedies"].at(0)["label"].text() == "Use 16 devices (TP 4 × 4 replicas)");
  const Json without = data_of("fit", kLlama70, {{"context", "32k"}, {"users", "50"}, {"pipelines", "off"}});
  CHECK(whole(without["min_valid_devices"]) == 16);
}

TEST_CASE("a deployment that is given several contexts names the one that it answers for") {
  const Json response = ask("fit", kQwen8, {{"context", "8k,32k"}});
  CHECK(response["result"]["report"]["notes"].dump().contains("one context alone, 8,192 tokens"));
}

TEST_CASE("an engine that has no room for its weights is not said to print a pool") {
  const std::string report = ask("fit", kLlama70, {{"engine", "vllm"}})["result"]["report"].dump();
  CHECK_FALSE(report.contains("will print"));
  CHECK(report.contains("does not fit as it stands"));
}

TEST_CASE("a plan with no hardware chosen leads with the smallest set-up") {
  // 141 GB of weights and 537 GB of cache: three MI300X of 206 GB are too few.
  const Pairs crowd{{"context", "32k"}, {"users", "50"}, {"devices", "mi300x"}};
  const Json plan = ask("plan", kLlama70, crowd);
  CHECK(plan["result"]["report"]["headline"].text().starts_with("50 requests of 32,768 tokens fit on 4 × AMD"));
  const Json chosen = ask("plan", kLlama70, {{"context", "32k"}, {"users", "50"}, {"device", "h200"}});
  CHECK(chosen["result"]["report"]["headline"].text().contains("do not fit"));
}

TEST_CASE("prices rank the set-ups") {
  const Json plan = data_of("plan", kQwen8, {{"context", "32k"}, {"users", "10"}, {"prices", "h100-sxm:3,l40s:1"}});
  // An L40S holds 5 such requests and a pair in tensor parallel 15; an H100 holds 13.
  CHECK(plan["setups"].at(0)["device"].text() == "l40s");
  CHECK(plan["setups"].at(0)["hourly_price"].number() == 2);
  CHECK(plan["setups"].at(1)["hourly_price"].number() == 3);
}

TEST_CASE("SGLang caches a sparse latent in fp8 on Blackwell alone, also when devices are compared") {
  const Json plan = data_of("plan", "deepseek-ai/DeepSeek-V3.2",
                            {{"engine", "sglang"}, {"context", "32k"}, {"device", "b200"}, {"devices", "b200,h200"}});
  int unquantised = 0;
  for (const JsonView setup : plan["setups"].items()) {
    if (setup["settings"]["kv-dtype"] || setup["settings"]["weight-dtype"] || whole(setup["pp"]) > 1) continue;
    CHECK(setup["kv_dtype"].text() == (setup["device"].text() == "b200" ? "fp8" : "bf16"));
    ++unquantised;
  }
  CHECK(unquantised == 2);
}
