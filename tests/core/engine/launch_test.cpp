// Launch commands and start-up logs, as people paste them.
#include <catch2/catch_approx.hpp>
#include <catch2/matchers/catch_matchers_string.hpp>
#include <fstream>
#include <iterator>

#include "engine/launch/shell.hpp"
#include "engine/log/startup_log.hpp"
#include "served.hpp"

using namespace kvcalc;
using namespace kvcalc::testing;
using Catch::Approx;
using Catch::Matchers::ContainsSubstring;

namespace {

std::string problem_in(const std::string& command) {
  const Result<Launch> launch = read_launch(command);
  return launch ? "" : launch.error().message;
}

std::string sample_log(const std::string& engine) {
  std::ifstream file("fuzz/seeds/log/" + engine);
  return {std::istreambuf_iterator<char>(file), {}};
}

}  // namespace

TEST_CASE("every way of pasting one command reads the same") {
  const char* const published_port =
      "docker run --name vllm --gpus '\"device=0,1\"' -p 80:80 vllm/vllm-openai:latest\\\n --model org/m -tp 2 "
      "--max-model-len 8192";
  for (const char* command : {
           "vllm serve org/m --tensor-parallel-size 2 --max-model-len 8192",
           "$ vllm serve org/m \\\n  -tp 2 \\ \r\n  --max-model-len=8K\r\n",
           "vllm serve org/m \\   --tensor_parallel_size 2 \\   --max_model_len 8192",
           "vllm serve org/m\n  --tensor-parallel 2\n\n  --max-model-len 8192",
           "vllm serve org/m `\n -tp 2 ^\n --max-model-len 8,192",
           "```bash\n# two cards\nvllm serve --trust-remote-code org/m -tp 2 --max-model-len 8192 # short\n```",
           "vllm serve \u201corg/m\u201d \u2013tensor-parallel-size\u00a02 \u2014max-model-len 8192",
           "pip install vllm && A=0,1 nohup /opt/bin/vllm serve org/m -tp 2 --max-model-len 8192 >a 2>&1 &",
           "TP=2; export M=org/m\nvllm serve \"$M\" -tp $TP --max-model-len ${LEN:-8192} | tee log",
           "python3 -m vllm.entrypoints.openai.api_server --model org/m -tp 2 --max-model-len 8192 --port 80",
           "docker run --name vllm --gpus '\"device=0,1\"' vllm/vllm-openai\\\n org/m -tp 2 --max-model-len 8K",
           published_port,
           "docker run rocm/vllm:latest bash -c 'vllm serve org/m -tp 2 --max-model-len 8192'",
           R"(["vllm", "serve", "org/m", "-tp", 2, "--max-model-len 8192"])",
           "vllm serve\n- org/m\n- -tp\n- \"2\"\n- --max-model-len=8192",
           "vllm serve org/m --served-model-name a b -tp 4 -tp 2 --max-model-len 8192",
       }) {
    INFO(command);
    const Scenario scenario = read_scenario(settings_for(command)).value();
    CHECK((scenario.engine->id == "vllm" && scenario.layout.tp == 2 && scenario.contexts == std::vector<Count>{8192}));
    CHECK(read_launch(command)->model == "org/m");
    CHECK(read_launch(command)->unmodelled.empty());
  }
}

TEST_CASE("flags mean what their engine means by them") {
  CHECK(settings_for("vllm serve --max-model-len 32k")["context"] == "32000");
  CHECK(settings_for("vllm serve --kv-cache-memory=2G")["kv-pool"] == "2147483648");
  CHECK(settings_for("vllm serve --no-enable-prefix-caching")["prefix-caching"] == "off");
  CHECK(settings_for("vllm serve --no-disable-hybrid-kv-cache-manager")["window-pool"] == "on");
  CHECK(settings_for(R"(vllm serve --limit-mm-per-prompt '{"image": 0, "video": 0}')")["no-media"] == "image,video");
  CHECK(settings_for(R"(vllm serve --limit-mm-per-prompt '{"image": 2, "audio": 0}')")["no-media"] == "audio");
  CHECK(settings_for("docker run -e VLLM_PP_LAYER_PARTITION=30,2 vllm/vllm-openai m -pp 2")["pp-layers"] == "30,2");
  CHECK(settings_for("docker run vllm/vllm-openai:v0.19.0-cu130 m")["engine-version"] == "0.19.0");
  CHECK(settings_for("python -m sglang.launch_server --tp 2 --dp 4")["replicas"] == "4");

  const Settings ranks = settings_for("sglang serve --tp 8 --dp 4 --enable-dp-attention --max-running-requests 64");
  CHECK((ranks["tp"] == "2" && ranks["dp"] == "4" && ranks["max-requests"] == "16" && ranks["replicas"].empty()));
}

TEST_CASE("a flag that is not modelled, or not known, is named") {
  const auto named = [](const char* command) { return read_launch(command).value().unmodelled; };
  CHECK(named("vllm serve m --enable-eplb --enable-dbo") == Words{"--enable-eplb", "--enable-dbo"});
  CHECK(named("vllm serve m --cpu-offload-gb 0").empty());
  CHECK(named("trtllm-serve m --extra_llm_api_options a.yaml") == Words{"--extra_llm_api_options"});
  CHECK_THAT(named("vllm serve m --tensor-paralel-size 2").at(0), ContainsSubstring("--tensor-parallel-size"));
}

TEST_CASE("a command that cannot be read says why") {
  CHECK_THAT(problem_in("ls -l"), ContainsSubstring("starts no engine"));
  CHECK_THAT(problem_in("vllm serve 'm"), ContainsSubstring("never closes"));
  CHECK_THAT(problem_in("vllm serve m -tp $GPUS"), ContainsSubstring("$GPUS"));
  CHECK_THAT(problem_in("vllm serve m -tp"), ContainsSubstring("has no value"));
  CHECK_THAT(problem_in("vllm serve m --gpu-memory-utilization 90"), ContainsSubstring("In the launch command"));
  CHECK_THAT(problem_in("vllm serve a &\nvllm serve b"), ContainsSubstring("more than one"));
  CHECK_THAT(problem_in("sglang serve --tp 8 --dp 3 --enable-dp-attention"), ContainsSubstring("multiple"));
  CHECK_THAT(problem_in(std::string(300'000, 'a')), ContainsSubstring("256 KiB"));
  std::string doubling = "A=aaaaaaaa";
  for (int step = 0; step < 60; ++step) doubling += " A=$A$A";
  CHECK_THAT(problem_in(doubling), ContainsSubstring("too long"));
}

TEST_CASE("a model's name stays one word of a written command") {
  CHECK(shell_quote("Qwen/Qwen3-8B") == "Qwen/Qwen3-8B");
  CHECK(shell_quote("it's $(x); `y`") == R"('it'\''s $(x); `y`')");
  CHECK(CommandLine("vllm serve").model("\n--help").text() == "vllm serve ./--help");
  CHECK(CommandLine("vllm serve").model("\t").text() == "vllm serve MODEL");
  CHECK(CommandLine("run").comment("a\nb").text() == "# ab\nrun");
}

TEST_CASE("vLLM's log gives its flags and figures") {
  const StartupLog log = read_log(sample_log("vllm")).value();
  const Settings& settings = log.launch.settings;
  CHECK(log.launch.model == "Qwen/Qwen3-8B");
  CHECK((settings["engine-version"] == "0.19.0" && settings["context"] == "8192" && settings["memory"] == "79.19GiB"));
  CHECK(settings["prefix-caching"] == "off");
  CHECK(log.measured["kv-pool"] == "57.50GiB");
  CHECK(figure_in(log.figures, "Tokens") == 418'688);
  CHECK(figure_in(log.figures, "Maximum concurrency") == Approx(51.11));
  CHECK(figure_in(log.figures, "Peak activations") == Approx(2.21));
}

TEST_CASE("vLLM's newer wording is taken apart") {
  const StartupLog log =
      read_log(
          "Model loading took 15.0 GiB memory\r\n\x1b[36mGPU KV cache size: 451,056 tokens, Maximum concurrency for "
          "4,096 tokens per request: \x1b[0m110.12x\r\n0.45 GiB (actual), 0.9 GiB (estimated)\r\nFree memory on device "
          "(78.66/79.17 GiB) on startup. Actual usage is 15.81 GiB for consumed memory (weights + non-torch), 1.97 "
          "GiB for peak activation")
          .value();
  CHECK(log.launch.settings["context"] == "4096");
  CHECK(figure_in(log.figures, "Maximum concurrency") == Approx(110.12));
  CHECK(figure_in(log.figures, "Peak activations") == Approx(1.07));
  CHECK(figure_in(log.figures, "Outside PyTorch") == Approx(0.81));
}

TEST_CASE("of several starts in one log, the last that loaded is read, and nothing of the others") {
  const std::string failed = "non-default args: {'model': 'other', 'tensor_parallel_size': 4}\n";
  const std::string earlier = failed + "Model loading took 1 GiB\nAvailable KV cache memory: 2 GiB\n";
  const StartupLog log = read_log(earlier + sample_log("vllm") + failed).value();
  CHECK((log.launch.model == "Qwen/Qwen3-8B" && log.launch.settings["tp"].empty()));
  CHECK(log.measured["kv-pool"] == "57.50GiB");
}

TEST_CASE("SGLang's pools are added up, each rank's once") {
  const StartupLog log = read_log(sample_log("sglang")).value();
  CHECK((log.measured["kv-pool"] == "15.72GiB" && log.measured["state-slots"] == "82"));
  CHECK((log.launch.settings["tp"] == "2" && log.launch.settings["memory-share"] == "0.85"));
  CHECK(log.launch.unmodelled.empty());
}

TEST_CASE("TensorRT-LLM's trial cache is passed over") {
  const StartupLog log = read_log(sample_log("trtllm")).value();
  CHECK((log.measured["kv-pool"] == "5.95GiB" && log.launch.settings["engine-version"] == "1.2.0"));
  CHECK(figure_in(log.figures, "Tokens") == 86'720);
}

TEST_CASE("TensorRT-LLM's newer cache manager gives its pool as a quota, after the trial's") {
  const StartupLog log = read_log(
                             "[TRT-LLM] [I] [_torch] KV cache manager v2 device quota set to 4.75GiB\n"
                             "[TRT-LLM] [I] [_torch] KV cache manager v2 device quota set to 11.125GiB\n")
                             .value();
  CHECK(figure_in(log.figures, "Cache pool") == 11.125);
}

TEST_CASE("a log without figures is refused") {
  CHECK_THAT(read_log("hello").error().message, ContainsSubstring("no figures"));
  CHECK_THAT(read_log("\xff\xfeI").error().message, ContainsSubstring("UTF-16"));
}
