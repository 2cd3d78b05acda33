// vLLM's rules, and those that the serving engines share. tests/node/engines.test.js scores them against whole logs.
#include <algorithm>
#include <catch2/catch_approx.hpp>
#include <catch2/matchers/catch_matchers_string.hpp>
#include <random>

#include "engine/serving/versions.hpp"
#include "served.hpp"

using namespace kvcalc;
using namespace kvcalc::testing;
using Catch::Approx;
using Catch::Matchers::ContainsSubstring;

namespace {

const std::string kLlama = "meta-llama/Llama-3.1-8B-Instruct";
const std::string kHybrid = "Qwen/Qwen3.6-27B";

bool has_note(const Plan& plan, std::string_view part) {
  return std::ranges::any_of(plan.notes, [&](const std::string& note) { return note.contains(part); });
}

}  // namespace

TEST_CASE("versions are ordered by their first three numbers") {
  CHECK(release_of("0.20.1rc1.dev9+g01d4") == release_of("v0.20.1"));
  CHECK(release_of("0.9.2") < release_of("0.10"));
  CHECK(release_of("0.20.0") < release_of("0.20.1"));
  for (const char* text : {"", "latest", "7", "0.-1", "99999999999.1", "0.1000"}) CHECK_FALSE(release_of(text));
  CHECK_THAT(refusal(kLlama, "vllm serve", {{"engine-version", "0.6.3"}}), ContainsSubstring("too old"));
  CHECK(has_note(served(kLlama, "vllm serve", {{"engine-version", "0.99"}}), "newest version that was checked"));
  CHECK(served(kLlama, "vllm serve").notes.empty());
}

TEST_CASE("vLLM grows the block until its page holds a state") {
  // Each is the size in a public log's "Setting attention block size to" line.
  const auto block = [](const std::string& id, const std::string& flags) {
    return figure_in(served(id, "vllm serve " + flags, {{"engine-version", "0.21"}}).figures, "Block size");
  };
  CHECK(block(kHybrid, "") == 784);
  CHECK(block(kHybrid, "--kv-cache-dtype fp8") == 1568);
  CHECK(block(kHybrid, R"(-sc '{"method":"mtp","num_speculative_tokens":3}')") == 800);
  CHECK(block("Qwen/Qwen3-Next-80B-A3B-Instruct", "-tp 2") == 544);
  CHECK(block("ibm-granite/granite-4.0-h-tiny", "-tp 2") == 400);
}

TEST_CASE("vLLM's printed figures mislead on windows, and the true count is given") {
  // 9,965 blocks of 2.5 MiB printed 50,476 tokens on 0.30: a request is charged 1,024 + 5 × 1,089 blocks.
  const Plan plan = served("google/gemma-4-31B-it", "vllm serve --max-model-len 32768 --max-num-batched-tokens 8192",
                           {{"kv-pool", "24912.5MiB"}, {"engine-version", "0.30"}});
  CHECK(plan.kv_tokens->value() == 50'476);
  // While decoding it holds 1,024 + 5 × 65; one request at a time holds the other 5,120.
  CHECK(plan.requests.value() == (9965 - 1 - 5120) / 1349);
  CHECK(has_note(plan, "misleads"));
}

TEST_CASE("vLLM starts only if one request fits, and runs no more than max-num-seqs") {
  const std::string command = "vllm serve --max-model-len 8192";  // 1 GiB a request
  CHECK(served(kLlama, command, {{"kv-pool", "1023MiB"}}).requests.value() == 0);
  CHECK(served(kLlama, command, {{"kv-pool", "1GiB"}, {"engine-version", "0.29"}}).requests.value() == 1);
  CHECK(served(kLlama, command, {{"kv-pool", "1GiB"}}).requests.value() == 0);
  CHECK(served(kLlama, command, {{"kv-pool", "1032MiB"}}).requests.value() == 1);
  CHECK(served(kLlama, command, {{"kv-pool", "10GiB"}}).requests.value() == 9);  // one block is the null block
  CHECK(served(kLlama, command + " --max-num-seqs 4 -dp 2", {{"kv-pool", "10GiB"}}).requests.value() == 8);
  CHECK(
      served(kLlama, command + " --gpu-memory-utilization 0.999", {{"engine-version", "0.33"}}).requests_low->value() ==
      0);
}

TEST_CASE("vLLM needs a block for each sequence of a model with state") {
  const std::string command = "vllm serve --max-model-len 32768 --max-num-seqs ";  // 665 blocks of 49 MiB
  CHECK(served(kHybrid, command + "1024", {{"kv-pool", "32585MiB"}, {"engine-version", "0.30"}}).requests.value() == 0);
  CHECK(served(kHybrid, command + "256", {{"kv-pool", "32585MiB"}, {"engine-version", "0.30"}}).requests.value() == 13);
  const Plan unasked =
      served(kHybrid, "vllm serve --max-model-len 32768", {{"kv-pool", "32585MiB"}, {"engine-version", "0.30"}});
  CHECK((unasked.requests == 13 && has_note(unasked, "This is for 512")));
}

TEST_CASE("a latent is copied by tensor parallelism, and spread by the other kinds") {
  const auto requests = [](const std::string& flags) {
    // 70,272 B a token: 14 requests of 32k take 30.02 GiB.
    return served("deepseek-ai/DeepSeek-V3", flags, {{"kv-pool", "30.1GiB"}, {"context", "32k"}}).requests.value();
  };
  CHECK(requests("vllm serve -tp 8") == 14);
  CHECK(requests("vllm serve -dp 8 -ep") == 8LL * 14);
  CHECK(requests("vllm serve -tp 8 -dcp 8") == 112);
  CHECK(requests("sglang serve --tp 8 --dp 8 --enable-dp-attention") == 8LL * 14);
  CHECK(requests("trtllm-serve --tp_size 8 --enable_attention_dp") == 8LL * 14);
}

TEST_CASE("a sparse latent at fp8 keeps its scales, except on server Blackwell") {
  const auto token_bytes = [](const char* device) {
    const Plan plan = served("deepseek-ai/DeepSeek-V3.2", "vllm serve -tp 8 --kv-cache-dtype fp8 --max-model-len 64",
                             {{"device", device}});
    return plan.request.value() / 64 / 61;
  };
  CHECK(token_bytes("h200") == 656 + 132);
  CHECK(token_bytes("b200") == 576 + 132);
}

TEST_CASE("what an engine cannot run, or has no rule for, is refused with the way out") {
  CHECK_THAT(refusal(kLlama, "vllm serve", {{"kv-dtype", "q8_0"}}), ContainsSubstring("It offers bf16"));
  CHECK_THAT(refusal(kLlama, "vllm serve", {{"kv-dtype", "nvfp4"}, {"device", "h200"}}), ContainsSubstring("H200"));
  CHECK_THAT(refusal(kLlama, "vllm serve", {{"evict", "h2o:20%"}}), ContainsSubstring("evicts no tokens"));
  CHECK_THAT(refusal(kLlama, "vllm serve", {{"device", "tpu-v5e"}}), ContainsSubstring("no rule"));

  const std::string block_fp8 = "Qwen/Qwen3-235B-A22B-FP8";  // 1,536 / 8 is a block and a half
  CHECK_THAT(refusal(block_fp8, "vllm serve -tp 8"), ContainsSubstring("Valid sizes are 1, 2, 4;"));
  CHECK(refusal(block_fp8, "vllm serve -tp 8 --enable-expert-parallel").empty());
  CHECK(refusal(block_fp8, "vllm serve", {{"tp", "8"}}).empty());
}

TEST_CASE("quantising on load leaves a quantised checkpoint alone") {
  const auto weights = [](const std::string& id) {
    return served(id, "vllm serve -q fp8").weights.real() / kGiB.real();
  };
  CHECK(weights(kLlama) == Approx(8.49).epsilon(0.01));  // llm-d-planner's log
  CHECK(served("Qwen/Qwen3-8B-AWQ", "vllm serve -q fp8").weights == served("Qwen/Qwen3-8B-AWQ", "vllm serve").weights);
}

TEST_CASE("plans are ordered, and their launch commands read back to the same plan") {
  std::mt19937 random(5);  // NOLINT(bugprone-random-generator-seed): the same draws on every run
  const auto pick = [&](std::initializer_list<const char*> all) { return *(all.begin() + (random() % all.size())); };
  int planned = 0;
  for (int round = 0; round < 400; ++round) {
    const std::string id =
        pick({"Qwen/Qwen3-8B", "Qwen/Qwen3.6-35B-A3B", "google/gemma-4-26B-A4B-it", "openai/gpt-oss-20b",
              "deepseek-ai/DeepSeek-V2-Lite", "nvidia/NVIDIA-Nemotron-3-Nano-30B-A3B-BF16"});
    const std::string_view engine = pick({"vllm", "sglang", "trtllm"});
    Settings settings;
    settings.set("engine", engine).set("device", pick({"h100-sxm", "b200", "l40s"}));
    settings.set("context", pick({"1000", "8k", "128k"})).set("kv-dtype", pick({"", "fp8"}));
    settings.set("tp", pick({"1", "2", "4"})).set("pp", pick({"1", "1", "3"})).set("dp", pick({"1", "1", "2"}));
    settings.set("memory-share", pick({"", "0.85"})).set("max-requests", pick({"", "32", "200"}));
    settings.set("batch-tokens", pick({"", "4096"})).set("block-size", pick({"", "64"}));
    if (engine != "trtllm") {
      for (const char* name : {"prefix-caching", "graphs", "overlap", "window-pool", "text-only"}) {
        settings.set(name, pick({"", "on", "off"}));
      }
      settings.set("draft-tokens", pick({"", "2"})).set("state-dtype", pick({"", "fp32", "bf16"}));
      settings.set("weight-dtype", pick({"", id.contains("oss") ? "" : "fp8"}));
    }
    INFO(id << " " << settings.to_json().dump());
    const Result<Plan> plan = plan_for(id, settings);
    if (!plan) continue;
    ++planned;
    const Bytes pool = std::max(plan->pool, Bytes());
    CHECK((Bytes() <= plan->pool_low && plan->pool_low <= pool && pool <= plan->pool_high));
    CHECK(plan->requests_low <= plan->requests);
    CHECK(plan->weights + plan->runtime + plan->pool <= plan->memory);

    const Deployment deployment = deploy(preset(id), read_scenario(settings).value()).value();
    const Count context = deployment.scenario.contexts.front();
    CHECK(deployment.plan(context * 2)->requests <= plan->requests);
    const std::string command = write_launch(deployment.footprint, deployment.scenario, context).value();
    INFO(command);
    CHECK(read_launch(command)->model == id);
    CHECK(read_launch(command)->unmodelled.empty());
    const Plan again = served(id, command, {{"device", std::string(settings["device"])}});
    CHECK((again.pool == plan->pool && again.requests == plan->requests && again.kv_tokens == plan->kv_tokens));
  }
  CHECK(planned > 300);
}
