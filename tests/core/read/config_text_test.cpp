#include "read/config_text.hpp"

#include <catch2/catch_test_macros.hpp>
#include <catch2/generators/catch_generators.hpp>
#include <catch2/matchers/catch_matchers_string.hpp>

#include "read/document.hpp"
#include "read/layer_table.hpp"

using namespace kvcalc;
using Catch::Matchers::ContainsSubstring;

namespace {

// The document, or the refusal.
std::string outcome(std::string_view text) {
  const Result<Json> document = parse_config_text(text).and_then(document_of);
  return document ? document->dump() : document.error().message;
}

}  // namespace

TEST_CASE("text with one meaning reads as the clean config") {
  const std::string text = GENERATE(
      as<std::string>(), R"({"a": 36, "b": [true, null], "c": "x"})",
      "\xEF\xBB\xBF{\r\n\t\"a\": 36,\r\n\t\"b\": [true, null],\r\n\t\"c\": \"x\"\r\n}\r\n",
      "{\r\"a\": 36, // layers\r\"b\": [true, null],\r\"c\": \"x\"}",
      "Here's mine:\n```json\n{\"a\": 36, \"b\": [true, null], \"c\": \"x\"}\n```\nThanks!",
      "[INFO|configuration_utils.py:771] Model config Qwen2Config {\"a\": 36, \"b\": [true, null], \"c\": \"x\"}",
      "{/* a\nb */ \"a\": 36, # it's 36\n\"b\": [true, NaN,], \"c\": \"x\",}",
      "{'a': 3_6, 'b': (True, None), 'c': 'x'}", "{“a”:\u00a036，“b”： [true, -Infinity], ‘c’: “x”}",
      "\"a\": 36,\n\"b\": [true, null],\n\"c\": \"x\"", "a: 36\nb: [true, null]\nc: x\n",
      "{\"a\": 36\n\"b\": [true, null]\n\"c \": \"x\"}",
      R"({"a": 36, "b": [true, null], "c": "x", "a": 36, "b": [true, null]})");
  CAPTURE(text);
  CHECK(outcome(text) == R"({"a":36,"b":[true,null],"c":"x"})");
}

TEST_CASE("keys typed with capitals or spaces are found") {
  CHECK(outcome(R"({"Head Dim": 1, "num-layers": 2, "conv_L_cache": 3})") ==
        R"({"conv_L_cache":3,"head_dim":1,"num_layers":2})");
}

TEST_CASE("strings keep what would be syntax outside them") {
  CHECK(outcome(R"({"a": "https://x/#y “q” {NaN,} \" it's"})") == R"({"a":"https://x/#y “q” {NaN,} \" it's"})");
  CHECK(outcome(R"({'a': 'it\'s "so"', 'b': torch.float16})") == R"({"a":"it's \"so\"","b":"torch.float16"})");
}

TEST_CASE("text with no meaning, or several, is refused with the cause") {
  using namespace std::string_literals;
  const auto [text, cause] = GENERATE(table<std::string, std::string>({
      {" \n", "empty"},
      {"PK\3\4\0\0"s, "binary"},
      {"<!doctype html><style>a{}</style>", "web page"},
      {"{\\rtf1\\ansi \\{\\}}", "rich text"},
      {"version https://git-lfs.github.com/spec/v1\nsize 7", "Git LFS"},
      {"[{\"a\": 1}]", "list"},
      {"Entry not found", "\"Entry not found\" is not JSON"},
      {"{\"a\": 1,\n\"b\": [2", "ends too early, at line 2"},
      {"{\"a\": 1,\n\"vocab_size\": 151,936,\n\"b\": 2}", "line 2"},
      {"{\"a\": [1,024]}", "line 1"},
      {"{\"a\": 32.000}", "thousands separator"},
      {"{\"a_b\": 1, \"A b\": 2}", "two spellings"},
      {"{\"a\": 4 096}", "line 1"},
      {"{\"a\": 1,\n...\n\"b\": 2}", "line 2"},
      {"{\"a\": flase}", "flase"},
      {"{\"a\": 1, \"b\": 2, \"a\": 3}", "\"a\" appears twice"},
      {"{\"a\": {\"b\": 1}, \"a\": {\"b\": 2}}", "\"a\" appears twice"},
      {"{\"a\": 1}\n{\"a\": 2}", "one config at a time"},
      {"{\"a\": {\"b\": 1}},\n\"c\": 2}", "closes at line 1"},
      {"\"a\": 1,\n\"b\": 2,", "only a part"},
      {"\"a\": {\"b\": 1}\n}", "only a part"},
      {"{\"a\":" + std::string(64, '[') + std::string(64, ']') + "}", "64 levels"},
      {R"({"tokenizer_class": "X", "model_max_length": 8})", "tokenizer"},
      {R"({"temperature": 0.6})", "generation_config"},
      {R"({"peft_type": "LORA", "base_model_name_or_path": "a/b"})", "\"a/b\""},
      {R"({"metadata": {}, "weight_map": {}})", "index"},
  }));
  CAPTURE(text);
  CHECK_THAT(outcome(text), ContainsSubstring(cause));
}

TEST_CASE("a config may be as large as its limit and no larger") {
  std::string text = "{\"a\": 1}";
  text.resize(kLargestConfig, ' ');
  CHECK(outcome(text) == "{\"a\":1}");
  CHECK_THAT(outcome(text + " "), ContainsSubstring("16 MB"));
}

TEST_CASE("a document drops local paths and idle keys, and keeps unknown ones") {
  CHECK(
      outcome(R"({"_name_or_path": "/home/me/x", "model_type": "x", "text_config": {"rope_theta": 1, "novel": 2}})") ==
      R"({"model_type":"x","text_config":{"novel":2}})");
}

TEST_CASE("bulk that no size depends on stays out of a document, so that it fits a link") {
  const std::string bulk(2'000'000, 'x');
  CHECK(outcome(cat(R"({"model_type": "x", "chat_template": ")", bulk, "\"}")) == R"({"model_type":"x"})");
  CHECK(outcome(cat(R"({"model_type": "x", "licence": ")", bulk, "\"}")).size() < 20'000);
  std::string ones;
  for (int index = 0; index < 100'000; ++index) ones += "1,";
  CHECK(outcome(cat(R"({"model_type": "x", "table": [)", ones, "]}")).size() < 40'000);
}

TEST_CASE("a config with more keys than any has is refused") {
  Json keys;
  for (int key = 0; key <= 100'000; ++key) keys.set(digits(key), true);
  const Json config = Json::object({{"model_type", "llama"}, {"extra", std::move(keys)}});
  CHECK_THAT(document_of(Json(config.view())).error().message, ContainsSubstring("100,000 keys"));
}

TEST_CASE("a window may be typed as 4k") {
  Model model = read_model(*Json::parse(R"({"model_type": "mistral", "sliding_window": "2k"})")).value();
  CHECK(model.architecture.kinds[0].parts[0].span.value == 2048);
  REQUIRE(apply_layer_table(
      *Json::parse(R"([{"layers": 2, "parts": [{"holds": "latent", "heads": 1, "key_width": 8, "window": "4k"}]}])"),
      model));
  CHECK(model.architecture.kinds[0].parts[0].span.value == 4096);
}
