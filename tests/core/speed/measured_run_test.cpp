#include "speed/measured_run.hpp"

#include <catch2/catch_test_macros.hpp>
#include <catch2/matchers/catch_matchers_floating_point.hpp>
#include <catch2/matchers/catch_matchers_string.hpp>
#include <fstream>
#include <iterator>

#include "ask.hpp"

using namespace kvcalc;
using namespace kvcalc::testing;
using Catch::Matchers::ContainsSubstring;
using Catch::Matchers::WithinRel;

namespace {

std::string sample(const std::string& name) {
  std::ifstream file("fuzz/seeds/measured_run/" + name);
  return {std::istreambuf_iterator<char>(file), {}};
}

std::string replaced(std::string text, std::string_view from, std::string_view to) {
  for (std::size_t at = text.find(from); at != std::string::npos; at = text.find(from, at + to.size())) {
    text.replace(at, from.size(), to);
  }
  return text;
}

// The short form, or why there is none.
std::string short_form(std::string_view text) {
  const Result<speed::MeasuredRun> run = speed::read_measured_run(text);
  return run ? speed::measured_run_text(*run) : run.error().message;
}

double number(const Json& fit, std::string_view name) { return fit["speed"][name].number().value_or(0); }

}  // namespace

TEST_CASE("every form of a serving benchmark gives the same run") {
  for (const char* name : {"vllm", "vllm-json", "sglang", "short"}) {
    INFO(name);
    const std::string expected = "users=16 prompt=1024 output=256 ttft=180.500 tpot=11.000";
    CHECK(short_form(sample(name)) == expected);
    CHECK(short_form(replaced(sample(name), "\n", "\r\n")) == expected);
    CHECK(short_form(replaced(sample(name), "\n", " ")) == expected);  // pasted into a field of one line
  }
}

TEST_CASE("every form of llama-bench gives its shallowest tests") {
  for (const char* name : {"llama-bench", "llama-bench-csv", "llama-bench-jsonl"}) {
    INFO(name);
    const std::string expected = "users=1 prompt=512 output=128 depth=0 ttft=128.000 tpot=8.000";
    CHECK(short_form(sample(name)) == expected);
    CHECK(short_form(replaced(sample(name), "\n", "\r\n")) == expected);
    CHECK(short_form("ggml_cuda_init: found 1 CUDA devices:\n" + sample(name) + "\nbuild: 1a2b3c4 (9222)\n") ==
          expected);
  }
  CHECK(short_form(replaced(sample("llama-bench"), "\n", " ")) == short_form(sample("llama-bench")));
  CHECK(short_form("| m | pp512 @ d1024 | 2048,00 ± 1,00 |") ==
        "users=1 prompt=1536 output=1 cached=1024 ttft=250.000");
}

TEST_CASE("llama-bench's CSV is read as a spreadsheet saves it") {
  const std::string expected = "users=1 prompt=512 output=1 ttft=128.000";
  CHECK(short_form("avg_ts;n_gen;n_prompt\r4000,0;0;512\r;;\r") == expected);
  CHECK(short_form("\"n_prompt\"\t\"n_gen\"\t\"avg_ts\"\n512\t0\t4.00E+03\n") == expected);
  CHECK(short_form("n_prompt,n_gen,n_depth,avg_ts\n512,0,0.28,4000\n") == expected);
  CHECK_THAT(short_form("n_prompt,n_gen,avg_ts\n512,0,#N/A\n0,128,125\n"), ContainsSubstring("no readable t/s"));
}

TEST_CASE("users are those in flight, where no limit held them") {
  // 160 requests of 2.9855 s in 120 s are 4 at once.
  CHECK(short_form(replaced(sample("vllm"), "30.10", "120")).starts_with("users=4 "));
}

TEST_CASE("a result that is ambiguous, partial or too long is refused with its cause") {
  CHECK_THAT(short_form(sample("vllm") + sample("vllm")), ContainsSubstring("several benchmarks"));
  CHECK_THAT(short_form(sample("llama-bench") + replaced(sample("llama-bench"), "Q4_K", "Q8_0")),
             ContainsSubstring("several models"));
  CHECK_THAT(short_form(replaced(sample("vllm"), " 160\n", " 0\n")), ContainsSubstring("Successful requests"));
  CHECK_THAT(short_form("| m | pp512+tg128 | 500 |"), ContainsSubstring("no pp or tg row"));
  CHECK_THAT(short_form("tpot=12"), ContainsSubstring("prompt is missing"));
  CHECK_THAT(short_form("fast"), ContainsSubstring("vllm bench serve"));
  CHECK_THAT(short_form(std::string(std::size_t{17} << 20U, 'x')), ContainsSubstring("16 MiB"));
}

TEST_CASE("a measured run is given back at its own load, and narrows the range") {
  Pairs settings = {{"engine", "vllm"}, {"device", "h100-sxm"}, {"users", "16"},
                    {"prompt", "1024"}, {"output", "256"},      {"context", "2048"}};
  const Json fitted = data_of("fit", "Qwen/Qwen3-8B", settings);
  settings.emplace_back("measured-speed", sample("vllm"));
  const Json scaled = data_of("fit", "Qwen/Qwen3-8B", settings);
  CHECK(scaled["speed"]["basis"].text() == "calibrated");
  CHECK_THAT(number(scaled, "next_token_seconds"), WithinRel(0.011, 0.01));
  CHECK_THAT(number(scaled, "first_token_seconds"), WithinRel(0.1805, 0.01));
  const auto spread = [](const Json& fit) {
    return number(fit, "next_token_high_seconds") / number(fit, "next_token_seconds");
  };
  CHECK(spread(scaled) < spread(fitted));
}

TEST_CASE("llama-bench scales the prompt and decoding apart") {
  const auto speed_at = [](const char* prompt) {
    return data_of("fit", "Qwen/Qwen3-8B",
                   {{"engine", "llama.cpp"},
                    {"device", "rtx-3090"},
                    {"weight-dtype", "q4_k_m"},
                    {"prompt", prompt},
                    {"output", "128"},
                    {"context", "4096"},
                    {"measured-speed", sample("llama-bench")}});
  };
  CHECK_THAT(number(speed_at("1"), "next_token_seconds"), WithinRel(0.008, 0.01));
  CHECK_THAT(number(speed_at("512"), "first_token_seconds"), WithinRel(0.128, 0.01));
}

TEST_CASE("a run that the hardware could not have made is not used") {
  // 15 GB of weights take 15 ms to read at 1,008 GB/s.
  const Json fit = data_of("fit", "Qwen/Qwen3-8B",
                           {{"device", "rtx-4090"}, {"context", "4096"}, {"measured-speed", sample("llama-bench")}});
  CHECK(fit["speed"]["basis"].text() == "fitted");
  CHECK(fit["speed"]["measured_run_rejected"].dump() == "true");
}
