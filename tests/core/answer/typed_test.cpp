#include <catch2/catch_test_macros.hpp>

#include "kvcalc.hpp"

using kvcalc::Bytes;
using kvcalc::Settings;

// 2 × 24 layers × 4 KV heads × 64 × 2 B = 24,576 B a token.
constexpr const char* kConfig = R"({"model_type": "llama", "num_hidden_layers": 24, "hidden_size": 1024,
  "num_attention_heads": 16, "num_key_value_heads": 4, "intermediate_size": 4096, "vocab_size": 32000})";

TEST_CASE("a typed answer outlives the model that it was asked about") {
  const auto grid = kvcalc::grid({kvcalc::read("qwen3-8b").value()}).value();
  CHECK(grid.rows[0].deployment.model().name == "Qwen/Qwen3-8B");
  CHECK(grid.rows[0].cells[2].plan.requests == 12);
  CHECK(grid.headline.contains("12 requests"));
  CHECK(grid.assumptions.empty());
}

TEST_CASE("typed answers take every setting, those of the reader too") {
  const kvcalc::KnownModel model = kvcalc::read(kConfig, "small").value();
  CHECK(model->name == "small");
  CHECK(model->architecture.layers.size() == 24);

  Settings settings = Settings().set("context", "1000").set("users", "3");
  CHECK(kvcalc::fit(model, settings).value().cache == Bytes(73'728'000));
  CHECK(kvcalc::plan(model, settings).value().fit.cache == Bytes(73'728'000));
  settings.set("hf-overrides", R"({"num_hidden_layers": 12})");
  CHECK(kvcalc::fit(model, settings).value().cache == Bytes(36'864'000));
}

TEST_CASE("typed answers list their guesses, and return their refusals") {
  const auto unknown = kvcalc::read(R"({"model_type": "unheard_of", "num_hidden_layers": 2, "hidden_size": 64,
    "num_attention_heads": 4, "max_position_embeddings": 1024})");
  CHECK(!kvcalc::fit(unknown.value()).value().assumptions.empty());

  CHECK(kvcalc::read("nobody/nothing").error().code == kvcalc::Error::Code::kUnknownModel);
  CHECK(kvcalc::fit(*unknown, Settings().set("users", "-1")).error().subject == "users");
}
