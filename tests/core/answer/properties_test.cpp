// What must hold for any model and scenario, on seeded draws.
#include <random>

#include "ask.hpp"
#include "read/presets.hpp"

using namespace kvcalc;
using namespace kvcalc::testing;

namespace {

class Draws {
 public:
  std::string preset() {
    const Preset& drawn = presets()[random_() % presets().size()];
    return drawn.draft_for.empty() ? std::string(drawn.id) : preset();
  }
  std::string number(unsigned least, unsigned most) {
    return digits(least + static_cast<unsigned>(random_() % (most - least + 1)));
  }
  std::string one_of(std::string_view words) {
    const std::vector<std::string_view> choices = split(words, ' ');
    return std::string(choices[random_() % choices.size()]);
  }

 private:
  std::mt19937 random_{7};
};

Pairs with(Pairs settings, JsonView changes) {
  for (const auto& [name, value] : changes.members()) settings.emplace_back(name, value.text());
  return settings;
}

}  // namespace

TEST_CASE("a longer request is never cheaper") {
  Draws draws;
  for (int round = 0; round < 40; ++round) {
    const std::string model = draws.preset();
    const std::string contexts =
        cat("1, ", draws.number(2, 200), ", ", draws.number(200, 9000), ", ", draws.number(9000, 900'000));
    const Json data =
        data_of("inspect", model, {{"context", contexts}, {"kv-dtype", draws.one_of("bf16 fp8 q4_0 kivi2 kvquant3")}});
    INFO(model << " at " << contexts);
    for (std::size_t index = 1; index < 4; ++index) {
      CHECK(whole(data["cache"].at(index)["bytes"]) >= whole(data["cache"].at(index - 1)["bytes"]));
    }
  }
}

TEST_CASE("the count fits and one more does not") {
  Draws draws;
  for (int round = 0; round < 40; ++round) {
    const std::string model = draws.preset();
    const Json fit = data_of("fit", model,
                             {{"context", draws.number(1, 200'000)},
                              {"memory", cat(draws.number(2000, 4000), "GB")},
                              {"pp", draws.number(1, 3)}});
    if (!fit["weight_bytes"]) continue;
    INFO(model);
    const JsonView device = fit["per_device"];
    const std::int64_t free =
        whole(device["memory_bytes"]) - whole(device["weight_bytes"]) - whole(device["runtime_bytes"]);
    const std::int64_t count = whole(fit["concurrent_requests"]);
    CHECK(count * whole(device["kv_bytes_per_request"]) <= std::max<std::int64_t>(free, 0));
    CHECK((count + 1) * whole(device["kv_bytes_per_request"]) > free);
  }
}

TEST_CASE("every remedy and every ranked set-up does fit once applied") {
  Draws draws;
  int applied = 0;
  for (int round = 0; round < 12; ++round) {
    const std::string model = draws.preset();
    const Pairs settings{{"context", draws.number(1000, 60'000)},
                         {"users", draws.number(20, 300)},
                         {"device", draws.one_of("h100-sxm rtx-4090 l40s")},
                         {"devices", "h200,a100-80"},
                         {"engine", draws.one_of("none vllm sglang")}};
    const Json response = ask("plan", model, settings);
    const JsonView plan = response["result"]["data"];
    for (const JsonView offers : {plan["current"]["remedies"], plan["setups"]}) {
      for (const JsonView offer : offers.items()) {
        INFO(model << " with " << offer.dump());
        CHECK(data_of("fit", model, with(settings, offer["settings"]))["verdict"].text() == "fits");
        ++applied;
      }
    }
  }
  CHECK(applied > 30);
}
