// SGLang's rules in older releases. tests/node/judges.test.js compares the newest with SGLang's own code.
#include <algorithm>
#include <catch2/catch_approx.hpp>

#include "served.hpp"

using namespace kvcalc;
using namespace kvcalc::testing;
using Catch::Approx;

namespace {

bool says(const Plan& plan, std::string_view part) {
  return std::ranges::any_of(plan.notes, [&](const std::string& note) { return note.contains(part); });
}

}  // namespace

TEST_CASE("SGLang's default share follows its reserve") {
  const auto share = [](const char* device, const char* version) {
    const Plan plan = served("Qwen/Qwen3-8B", "sglang serve", {{"device", device}, {"engine-version", version}});
    return figure_in(plan.figures, "Memory share");
  };
  // 512 + 1.5 × chunk + 128 + 2 × batch + 8 × graphs, of nvidia-smi's MiB.
  CHECK(share("h100-sxm", "0.5.20") == Approx(1 - (13'904.0 / 81'559)).margin(0.001));
  CHECK(share("rtx-4090", "0.5.16") == Approx(1 - (4096.0 / 24'564)).margin(0.001));
  CHECK(share("rtx-4090", "0.5.20") == Approx(1 - (7280.0 / 24'564)).margin(0.001));
}

TEST_CASE("SGLang divides its pool once") {
  // kvcache-ai/ktransformers#1870: 7.42 GiB of state in 82 slots, and 8.30 GiB for 580,364 tokens.
  const std::string command = "sglang serve --tp 2 --context-length 8192";
  const Plan state = served("Qwen/Qwen3.5-397B-A17B", command, {{"kv-pool", "15.72GiB"}, {"engine-version", "0.5.9"}});
  CHECK(figure_in(state.figures, "State slots") == 82);
  CHECK(state.kv_tokens->real() == Approx(580'364).epsilon(0.002));
  CHECK(state.requests.value() == 82 / 3);
  CHECK(says(state, "state slots run out"));
  CHECK(served("Qwen/Qwen3.5-397B-A17B", command, {{"kv-pool", "15.72GiB"}}).requests.value() == 82 / 5);

  // sgl-project/sglang#18039.
  const Plan window = served("XiaomiMiMo/MiMo-V2-Flash", "sglang serve --tp 4 --page-size 64 --max-total-tokens 375360",
                             {{"kv-pool", "100GiB"}});
  CHECK(figure_in(window.figures, "Window tokens") == 300'288);
  CHECK(says(served("google/gemma-3-4b-it", "sglang serve", {{"device", "h200"}}), "at full length"));
}

TEST_CASE("SGLang's refusals name the way out") {
  const std::string model = "Qwen/Qwen3-8B";
  CHECK(refusal(model, "sglang serve --pp-size 2 --speculative-algorithm NGRAM").contains("Set pp to 1"));
  CHECK(refusal(model, "sglang serve --kv-cache-dtype mxfp8", {{"device", "h200"}}).contains("Use fp8"));
  CHECK(
      refusal(model, "sglang serve --speculative-algorithm DFLASH", {{"engine-version", "0.5.10"}}).contains("0.5.11"));
}

TEST_CASE("DeepSeek-V4's tokens under SGLang follow a public log") {
  const Plan plan = served("deepseek-ai/DeepSeek-V4-Flash", "sglang serve --tp 8 --disable-radix-cache",
                           {{"kv-pool", "45.78GiB"}, {"engine-version", "0.5.12"}});
  CHECK(plan.kv_tokens->real() == Approx(3'080'960).epsilon(0.005));
}
