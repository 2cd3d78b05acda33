#include "model/written_model.hpp"

#include <catch2/catch_test_macros.hpp>
#include <memory>
#include <string>

#include "preset.hpp"

using namespace kvcalc;

TEST_CASE("a model that is written down and read back is the same model") {
  for (const char* id : {"Qwen/Qwen3-8B", "deepseek-ai/DeepSeek-V3", "google/gemma-3-27b-it", "openai/gpt-oss-20b"}) {
    INFO(id);
    Model model = testing::preset(id);
    model.draft = std::make_shared<const Model>(testing::preset("Qwen/Qwen3-0.6B"));
    const Model again = read_written_model(Json::parse(write_model(model).dump()).value()).value();

    CHECK(again.name == model.name);
    CHECK(again.context == model.context);
    CHECK(again.architecture.kinds == model.architecture.kinds);
    CHECK(again.architecture.layers == model.architecture.layers);
    CHECK(again.draft->architecture.kinds == model.draft->architecture.kinds);
    REQUIRE(again.weights.tensors.size() == model.weights.tensors.size());
    bool same = true;
    for (std::size_t index = 0; index < model.weights.tensors.size(); ++index) {
      const Tensor& was = model.weights.tensors[index];
      const Tensor& is = again.weights.tensors[index];
      same = same && is.module == was.module && is.role == was.role && is.layer == was.layer &&
             is.parameters() == was.parameters() && is.linear == was.linear && is.stored == was.stored;
    }
    CHECK(same);
  }
}

TEST_CASE("what is no written model is refused") {
  for (const char* text : {"null", "[]", "{}", R"(["name", 1, 2])"}) CHECK(!read_written_model(*Json::parse(text)));

  Model model = testing::preset("Qwen/Qwen3-8B");
  model.architecture.layers.back() = model.architecture.kinds.size();
  CHECK(!read_written_model(write_model(model)));

  model = testing::preset("Qwen/Qwen3-8B");
  model.architecture.layers.pop_back();
  CHECK(!read_written_model(write_model(model)));
}
