#include "speed/estimate.hpp"

#include <algorithm>
#include <array>
#include <catch2/catch_test_macros.hpp>
#include <catch2/matchers/catch_matchers_floating_point.hpp>
#include <cmath>
#include <random>

#include "preset.hpp"
#include "scenario/settings.hpp"
#include "speed/bound.hpp"

using namespace kvcalc;
using namespace kvcalc::speed;
using Catch::Matchers::WithinRel;

namespace {

constexpr double kRounding = 1.005;  // of three digits
constexpr std::string_view kLlama = "meta-llama/Llama-3.1-8B-Instruct";

struct SetUp {
  std::string_view model;
  std::string_view settings;
};

constexpr auto kSetUps = std::to_array<SetUp>({
    {kLlama, "device=a100-80"},
    {kLlama, "engine=vllm device=l40s pp=2 graphs=off"},
    {"Qwen/Qwen3-32B-AWQ", "engine=vllm device=rtx-4090 tp=2 kv-dtype=fp8"},
    {"openai/gpt-oss-120b", "engine=trtllm device=b200 tp=2"},
    {"deepseek-ai/DeepSeek-R1", "engine=sglang device=h200 tp=8 draft-tokens=3"},
    {"deepseek-ai/DeepSeek-V3.2", "engine=vllm device=b200 dp=8 expert-parallel=on"},
    {"Qwen/Qwen3.6-35B-A3B", "engine=vllm device=mi300x replicas=3"},
    {"meta-llama/Llama-3.1-405B", "engine=vllm device=h100-sxm tp=16"},
    {"google/gemma-3-27b-it", "engine=llama.cpp device=rtx-3090+rtx-3060 weight-dtype=q4_k_m"},
    {"openai/gpt-oss-120b", "engine=llama.cpp device=rtx-4090 cpu-moe-layers=26"},
    {"Qwen/Qwen3-32B", "engine=llama.cpp device=rtx-4070 weight-dtype=q4_0 gpu-layers=30 kv-dtype=q8_0"},
    {"Qwen/Qwen3-30B-A3B", "engine=mlx device=m4-max-64 weight-dtype=mlx4"},
});

Pace pace_for(std::string_view model, std::string_view text) {
  Settings settings;
  for (std::string_view setting : split(text, ' ')) {
    const std::string_view name = take_until(setting, '=');
    settings.set(name, setting);
  }
  const Deployment deployment = deploy(testing::preset(model), read_scenario(settings).value()).value();
  const std::optional<Pace> pace = pace_of(deployment, deployment.plan(4096).value());
  if (!pace) std::abort();
  return *pace;
}

double next_token(std::string_view model, std::string_view settings, double users = 1) {
  return estimate_users(pace_for(model, settings), {512, 128}, users).next_token.value;
}

// Calls `check` with random loads on each set-up. Memory is no limit, as a full pool changes who runs.
void for_random_loads(const auto& check) {
  constexpr int kLoads = 40;
  std::mt19937 random(12);  // NOLINT(cert-msc32-c, cert-msc51-cpp)
  const auto draw = [&](double least, double most) {
    return std::round(least * std::pow(most / least, static_cast<double>(random()) / std::mt19937::max()));
  };
  for (const auto& [model, settings] : kSetUps) {
    const Pace planned = pace_for(model, settings);
    Work work = planned.work();
    work.room = {};
    const Pace pace(work, planned.terms());
    for (int load = 0; load < kLoads; ++load) {
      const Lengths lengths{draw(1, 100'000), draw(16, 8000)};
      const double users = draw(1, 500);
      INFO(model << ", " << settings << ": " << users << " users, " << lengths.prompt << " + " << lengths.output);
      check(pace, lengths, users);
    }
  }
}

bool doubts(const Estimate& estimate, Doubt doubt) { return std::ranges::contains(estimate.doubts, doubt); }
double width(const Range& range) { return range.high / range.value; }

}  // namespace

TEST_CASE("more users and deeper contexts are never faster") {
  for_random_loads([](const Pace& pace, const Lengths& lengths, double users) {
    const Estimate estimate = estimate_users(pace, lengths, users);
    for (const Estimate& heavier : {estimate_users(pace, lengths, users + 1), estimate_users(pace, lengths, 2 * users),
                                    estimate_users(pace, {2 * lengths.prompt, lengths.output}, users)}) {
      // Where prompts fill every step, more of them lengthen the queue and leave fewer requests decoding.
      const bool overloaded = heavier.first_token.value > lengths.output * heavier.next_token.value;
      CHECK((overloaded || estimate.next_token.value <= heavier.next_token.value * kRounding));
      CHECK(estimate.first_token.value <= heavier.first_token.value * kRounding);
    }
  });
}

TEST_CASE("faster memory and arithmetic are never slower") {
  for_random_loads([](const Pace& pace, const Lengths& lengths, double users) {
    const Estimate estimate = estimate_users(pace, lengths, users);
    for (const auto rate : {&Hardware::bandwidth, &Hardware::flops}) {
      Work work = pace.work();
      work.hardware.*rate *= 1.5;
      const Estimate faster = estimate_users(Pace(work, pace.terms()), lengths, users);
      CHECK(faster.next_token.value <= estimate.next_token.value * kRounding);
      CHECK(faster.requests_per_second * kRounding >= estimate.requests_per_second);
    }
  });
}

TEST_CASE("no load is served faster than its prompts could be") {
  for_random_loads([](const Pace& pace, const Lengths& lengths, double users) {
    const Pace at_peak = Pace::at_share_of_peak(pace.work(), 1);
    const double most = pace.work().pools / least_prompt_seconds(pace.work(), lengths.prompt);
    if (lengths.prompt >= pace.work().step_tokens) {
      CHECK(estimate_users(at_peak, lengths, users).requests_per_second <= most * kRounding);
    }
  });
}

TEST_CASE("no range reaches below the physical bound") {
  for_random_loads([](const Pace& pace, const Lengths& lengths, double users) {
    const Work& work = pace.work();
    for (const Pace& rule : {pace, Pace::at_share_of_peak(work, 1)}) {
      const Estimate estimate = estimate_users(rule, lengths, users);
      const double least = least_token_seconds(work, lengths.prompt) / (1 + work.drafting.tokens);
      CHECK(least <= estimate.next_token.low * kRounding);
      CHECK(least_prompt_seconds(work, lengths.prompt) <= estimate.first_token.low * kRounding);
      CHECK(estimate.next_token.low <= estimate.next_token.value);
      CHECK(std::isfinite(estimate.first_token.high));
    }
  });
}

TEST_CASE("efficiency is that share of the peaks and nothing else") {
  // Of 8,030,261,248 weights, the embedding's 128,256 × 4,096 are looked up. The mean cache is 576 × 131,072 B.
  const double bytes = (2 * (8'030'261'248.0 - (128'256.0 * 4096))) + (576.0 * 131'072);
  CHECK_THAT(next_token(kLlama, "device=h100-sxm efficiency=50%"), WithinRel(bytes / (0.5 * 3350e9), 1e-4));
}

TEST_CASE("GLM-5 on eight B200s serves about what InferenceX measured") {
  const Pace pace = pace_for("zai-org/GLM-5-FP8", "engine=sglang device=b200 tp=8 kv-dtype=fp8 users=128");
  CHECK_THAT(estimate_users(pace, {8192, 1024}, 128).requests_per_second, WithinRel(1.48, 0.25));
}

TEST_CASE("unlike cards take the time of their own layers") {
  const auto on = [](std::string_view cards) {
    return next_token(kLlama, cat("engine=llama.cpp weight-dtype=q8_0 device=", cards));
  };
  CHECK(on("rtx-3090") < on("rtx-3090+rtx-3060"));
  CHECK(on("rtx-3090+rtx-3060") < on("rtx-3060"));
}

TEST_CASE("each layer in system memory costs time, and slower memory more") {
  const auto with = [](std::string_view more) {
    return next_token("openai/gpt-oss-20b", cat("engine=llama.cpp device=rtx-4090 ", more));
  };
  CHECK(with("cpu-moe-layers=0") < with("cpu-moe-layers=4"));
  CHECK(with("cpu-moe-layers=4") < with("cpu-moe-layers=20"));
  CHECK(with("cpu-moe-layers=20") < with("cpu-moe-layers=20 ram-speed=ddr4"));
  CHECK(with("cpu-moe-layers=24") < with("gpu-layers=0"));
}

TEST_CASE("speculative decoding gains by its accepted length") {
  const auto with = [](std::string_view more) {
    return next_token("deepseek-ai/DeepSeek-R1", cat("engine=vllm device=h200 tp=8 ", more));
  };
  CHECK(with("draft-tokens=3 accepted-length=1") > with("draft-tokens=0"));
  CHECK_THAT(with("draft-tokens=3 accepted-length=3") * 3, WithinRel(with("draft-tokens=3 accepted-length=1"), 1e-6));
  CHECK(with("draft-tokens=3 accepted-length=3") < with("draft-tokens=0"));
}

TEST_CASE("a pipeline does not hasten one request, and PCIe slows a split") {
  CHECK(next_token(kLlama, "engine=vllm device=h100-sxm pp=2") > next_token(kLlama, "engine=vllm device=h100-sxm"));
  CHECK(next_token(kLlama, "engine=vllm device=h200-nvl tp=4", 64) >
        next_token(kLlama, "engine=vllm device=h200 tp=4", 64));
}

TEST_CASE("ranges widen where nothing was measured") {
  const Estimate measured = estimate_users(pace_for(kLlama, "device=h100-sxm"), {512, 128}, 4);
  CHECK(measured.doubts.empty());
  for (const auto& [settings, doubt] : {std::pair("device=tpu-v6e", Doubt::kDevice),
                                        {"bandwidth=3350GB", Doubt::kFlops},
                                        {"device=h100-sxm pp=2", Doubt::kPipeline},
                                        {"device=h100-sxm tp=16", Doubt::kNetwork}}) {
    const Estimate estimate = estimate_users(pace_for(kLlama, settings), {512, 128}, 4);
    CHECK(doubts(estimate, doubt));
    CHECK(width(estimate.next_token) > width(measured.next_token));
  }
}

TEST_CASE("a rate is served up to the most, and no further") {
  for (const auto& [model, settings] : kSetUps) {
    INFO(model << ", " << settings);
    const Pace pace = pace_for(model, settings);
    const Lengths lengths{1000, 300};
    const double most = most_requests_per_second(pace, lengths);
    CHECK_FALSE(estimate_rate(pace, lengths, 1.01 * most));
    const Estimate light = estimate_rate(pace, lengths, 0.1 * most).value_or(Estimate());
    const Estimate heavy = estimate_rate(pace, lengths, 0.9 * most).value_or(Estimate());
    CHECK(light.next_token.value > 0);
    CHECK(light.next_token.value <= heavy.next_token.value);
    CHECK(light.first_token.value < heavy.first_token.value);
  }
}
