#include <bit>
#include <catch2/catch_test_macros.hpp>
#include <catch2/matchers/catch_matchers_string.hpp>

#include "read/document.hpp"
#include "read/gguf/document.hpp"
#include "read/gguf/header.hpp"
#include "size/served_weights.hpp"

using namespace kvcalc;
using Catch::Matchers::ContainsSubstring;
using Holds = CachePart::Holds;

namespace {

constexpr int kF32 = 0;
constexpr int kQ8 = 8;    // 34 bytes for 32
constexpr int kQ4K = 12;  // 144 bytes for 256

std::string little(std::uint64_t value, int size) {
  std::string bytes;
  for (int index = 0; index < size; ++index) bytes += static_cast<char>(value >> (8 * index));
  return bytes;
}

std::string text(std::string_view value) { return little(value.size(), 8) + std::string(value); }

class File {
 public:
  File& raw(std::string_view key, int type, const std::string& value) {
    keys_ += text(key) + little(type, 4) + value;
    ++key_count_;
    return *this;
  }
  File& number(std::string_view key, int value) { return raw(key, 4, little(value, 4)); }
  File& word(std::string_view key, std::string_view value) { return raw(key, 8, text(value)); }
  File& tensor(std::string_view name, const std::vector<std::uint64_t>& shape, int type, std::uint64_t offset = 0) {
    tensors_ += text(name) + little(shape.size(), 4);
    for (const std::uint64_t size : shape) tensors_ += little(size, 8);
    tensors_ += little(type, 4) + little(offset, 8);
    ++tensor_count_;
    return *this;
  }
  [[nodiscard]] std::string bytes() const {
    return "GGUF" + little(3, 4) + little(tensor_count_, 8) + little(key_count_, 8) + keys_ + tensors_;
  }

 private:
  std::string keys_;
  std::string tensors_;
  int key_count_ = 0;
  int tensor_count_ = 0;
};

File small_llama() {
  File file;
  file.word("general.architecture", "llama").number("general.file_type", 15).number("llama.block_count", 2);
  file.number("llama.embedding_length", 256).number("llama.attention.head_count", 4);
  return file.number("llama.attention.head_count_kv", 2).tensor("token_embd.weight", {256, 1000}, kQ4K);
}

Model model_of(const std::string& headers) { return read_model(gguf_document(headers).value()).value(); }

std::string why_refused(const std::string& headers) {
  const Result<Json> document = gguf_document(headers);
  return document ? "" : document.error().message;
}

Result<Model> model_with(std::string_view architecture, std::string_view keys) {
  return read_model(Json::parse(cat(R"({"model_type": ")", architecture, R"(", "kvcalc_gguf": {"block_count": 8, )",
                                    R"("embedding_length": 512, "attention.head_count": 8, )", keys, "}}"))
                        .value());
}

// A letter a layer: Full, Window, Latent, Recurrent, Both attention and state, or - for no cache.
std::string pattern_of(std::string_view architecture, std::string_view keys) {
  const Model model = model_with(architecture, keys).value();
  std::string pattern;
  for (const std::size_t kind : model.architecture.layers) {
    const std::vector<CachePart>& parts = model.architecture.kinds[kind].parts;
    pattern += parts.empty()                           ? '-'
               : parts.front().is_state()              ? 'R'
               : parts.back().is_state()               ? 'B'
               : parts.front().span.value > 0          ? 'W'
               : parts.front().holds == Holds::kLatent ? 'L'
                                                       : 'F';
  }
  return pattern;
}

}  // namespace

TEST_CASE("a GGUF header gives shapes and exact weights") {
  File file = small_llama();
  file.tensor("blk.0.attn_k.weight", {256, 128}, kQ8).tensor("blk.1.attn_norm.weight", {256}, kF32);
  const Model model = model_of(file.bytes());
  CHECK(model.architecture.kinds.at(0).parts.at(0).entry_elements() == 2LL * (64 + 64));
  CHECK(model.architecture.vocabulary == 1000);
  CHECK(model.weights.format == "GGUF Q4_K_M");
  CHECK(model.weights.tied_head);
  CHECK(count_parameters(model).total == 256'000 + 32'768 + 256);
  CHECK(count_parameters(model).stored.value() == 1000 * 144 + 1024 * 34 + 256 * 4);
  CHECK(model.cache_guesses.size() + model.weight_guesses.size() == 0);
}

TEST_CASE("a tokenizer changes nothing, and every shorter start of a header asks for more") {
  std::string tokens = little(8, 4) + little(300, 8);
  for (int index = 0; index < 300; ++index) tokens += text("\xff" + std::to_string(index));
  const std::string bytes = small_llama().raw("tokenizer.ggml.tokens", 9, tokens).bytes();
  CHECK(gguf_document(bytes)->dump() == gguf_document(small_llama().bytes())->dump());
  CHECK(read_gguf_header(bytes + "the weights").value()->size == bytes.size());
  std::size_t waiting = 0;
  for (std::size_t size = 0; size < bytes.size(); ++size) waiting += !read_gguf_header(bytes.substr(0, size)).value();
  CHECK(waiting == bytes.size());
  CHECK_THAT(why_refused(bytes.substr(0, 500)), ContainsSubstring("cut off"));
}

TEST_CASE("the parts of a split file add up in any order, and a missing one is never counted as nothing") {
  const std::string first = small_llama().number("split.no", 0).number("split.count", 2).bytes();
  const std::string second =
      File().number("split.no", 1).number("split.count", 2).tensor("output.weight", {256, 1000}, kQ8).bytes();
  CHECK(count_parameters(model_of(second + first)).stored.value() == 1000 * 144 + 8000 * 34);
  CHECK(gguf_document(first + second)->dump() == gguf_document(second + first)->dump());
  CHECK(model_of(first).weights.tensors.empty());
  CHECK_THAT(model_of(first).weight_guesses.at(0), ContainsSubstring("lacks 1 part"));
  CHECK_THAT(why_refused(second), ContainsSubstring("first part"));
  CHECK_THAT(why_refused(first + first), ContainsSubstring("twice"));
  CHECK_THAT(why_refused(small_llama().bytes() + second), ContainsSubstring("one model"));
}

TEST_CASE("an mmproj file adds its encoders to the model that it is given with") {
  const std::string model = small_llama().bytes();
  const std::string encoders = File().word("general.architecture", "clip").tensor("resampler.w", {256, 8}, kQ8).bytes();
  CHECK(serve_weights(model_of(encoders + model), "", std::nullopt).towers == Bytes(34) * 64);
  CHECK(gguf_document(model + encoders)->dump() == gguf_document(encoders + model)->dump());
  CHECK_THAT(why_refused(encoders), ContainsSubstring("projector"));
}

TEST_CASE("layers for multi-token prediction are kept apart") {
  File file = small_llama().number("llama.nextn_predict_layers", 1);
  const Model model = model_of(file.tensor("blk.1.nextn.eh_proj.weight", {512, 256}, kF32).bytes());
  CHECK(model.architecture.layers.size() == 1);
  CHECK(count_parameters(model).stored.value() == 144'000);
  CHECK(model.gguf.draft_weights.value() == 512LL * 256 * 4);
}

TEST_CASE("a tensor type of a fork is sized by its offsets") {
  File file = small_llama();
  file.tensor("blk.0.ffn_up.weight", {256, 64}, 140, 144'000).tensor("blk.1.ffn_up.weight", {256, 32}, 140, 152'000);
  CHECK(count_parameters(model_of(file.bytes())).stored.value() == 144'000 + 8000 + 4000);
  CHECK_THAT(why_refused(small_llama().tensor("output.weight", {256, 8}, 140).bytes()), ContainsSubstring("type 140"));
}

TEST_CASE("a count stored as a float is read") {
  const std::string one = little(std::bit_cast<std::uint32_t>(1.0F), 4);
  const Model model = model_of(small_llama().raw("llama.attention.shared_kv_layers", 6, one).bytes());
  CHECK(model.architecture.kinds.at(model.architecture.layers.at(1)).name == "shared cache");
}

TEST_CASE("a bad or other GGUF file is refused with the cause") {
  const std::string counts = little(0, 8) + little(0, 8);
  const std::vector<std::pair<std::string, std::string>> cases{
      {"<!doctype html>", "not a GGUF"},
      {"version https://git-lfs.github.com/spec/v1", "LFS pointer"},
      {"GGUF" + little(1, 4) + counts, "version 1"},
      {"GGUF" + little(3 << 24, 4) + counts, "big-endian"},
      {"GGUF" + little(3, 4) + little(1ULL << 40, 8) + little(0, 8), "65,536"},
      {small_llama().raw("tokenizer.ggml.tokens", 9, little(8, 4) + little(1ULL << 61, 8)).bytes(), "64 MiB"},
      {small_llama().number("llama.block_count", 3).bytes(), "twice"},
      {small_llama().raw("odd", 13, "").bytes(), "unknown type"},
      {small_llama().tensor("output.weight", {1ULL << 40, 1ULL << 40}, kF32).bytes(), "impossibly large"},
      {small_llama().tensor("output.weight", {100, 8}, kQ8).bytes(), "whole blocks"},
      {small_llama().tensor("blk.2.attn_norm.weight", {256}, kF32).bytes(), "past its block_count"},
      {small_llama().raw("llama.attention.key_length", 5, little(-64, 4)).bytes(), "llama.attention.key_length"},
      {small_llama().word("general.type", "adapter").bytes(), "adapter"},
      {File().word("general.architecture", "clip").bytes(), "projector"},
      {File().word("general.architecture", "bert").bytes(), "no KV cache"},
      {File().word("general.architecture", "flux").bytes(), "flux.block_count"},
  };
  for (const auto& [bytes, cause] : cases) CHECK_THAT(why_refused(bytes), ContainsSubstring(cause));
  CHECK_THAT(model_with("lfm2", R"("attention.head_count_kv": [8, 8])").error().message,
             ContainsSubstring("fewer entries"));
  CHECK_THAT(model_with("gemma4", R"("attention.sliding_window": 9)").error().message, ContainsSubstring("pattern"));
}

TEST_CASE("each architecture has its own layers") {
  const std::string window = R"("attention.sliding_window": 100)";
  const std::string state = R"("ssm.state_size": 16, "ssm.inner_size": 64, "ssm.conv_kernel": 4)";
  const std::string some_heads = R"(, "attention.head_count_kv": [0, 0, 2, 0, 0, 2, 0, 0])";
  CHECK(pattern_of("llama", window) == "WWWWWWWW");
  CHECK(pattern_of("gemma2", R"("vocab_size": 9)") == "WFWFWFWF");
  CHECK(pattern_of("gemma3", window) == "WWWWWFWW");
  CHECK(pattern_of("gemma3", R"("vocab_size": 9)") == "FFFFFFFF");
  CHECK(pattern_of("olmo2", window + R"(, "attention.sliding_window_pattern": 3)") == "WWFWWFWW");
  CHECK(pattern_of("smallthinker", window) == "FWWWFWWW");
  CHECK(pattern_of("llama4", R"("attention.sliding_window": 0)") == "FFFFFFFF");
  CHECK(pattern_of("gemma4", window + R"(, "attention.shared_kv_layers": 2,
                   "attention.sliding_window_pattern": [1, 1, 0, 1, 1, 0, 1, 0])") == "WWFWWF--");
  CHECK(pattern_of("deepseek2", R"("attention.kv_lora_rank": 512, "rope.dimension_count": 64)") == "LLLLLLLL");
  CHECK(pattern_of("qwen35", state) == "RRRFRRRF");
  CHECK(pattern_of("falcon-h1", state) == "BBBBBBBB");
  CHECK(pattern_of("jamba", state + some_heads) == "RRFRRFRR");
  CHECK(pattern_of("nemotron_h", state + some_heads + R"(, "feed_forward_length": [0, 9, 0, 9, 0, 0, 9, 0])") ==
        "R-F-RF-R");
  CHECK(pattern_of("rwkv7", R"("wkv.head_size": 64)") == "RRRRRRRR");
}

TEST_CASE("an unknown architecture is assumed, and its window counts only where it says which layers slide") {
  CHECK(pattern_of("novel", R"("attention.sliding_window": 100)") == "FFFFFFFF");
  CHECK(pattern_of("novel", R"("attention.sliding_window": 100, "attention.sliding_window_pattern": 4)") == "WWWFWWWF");
  CHECK_THAT(model_with("novel", R"("vocab_size": 9)")->cache_guesses.at(0), ContainsSubstring("novel"));
}
