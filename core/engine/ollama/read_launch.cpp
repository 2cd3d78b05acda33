// Ollama's environment, commands and Modelfile. A Modelfile's lines reach the table as flags of the same names.
#include <array>

#include "engine/launch/dialect.hpp"
#include "engine/ollama/row.hpp"

namespace kvcalc::ollama {
namespace {

using enum Flag::Takes;

constexpr std::string_view kFrom = ".from";
constexpr std::string_view kOwnContext = ".context";
constexpr std::string_view kMultiline = R"(""")";
constexpr std::string_view kSizingParameters = "num_ctx num_gpu num_batch main_gpu draft_num_predict";
constexpr int kPort = 11434;

// Ollama would ignore 32k and use its default, so nothing but digits is taken.
bool read_whole(const Flag& flag, std::string_view value, Launch& launch) {
  launch.settings.set(flag.setting, value);
  return value.find_first_not_of("0123456789") == std::string_view::npos;
}

bool read_whole_or_zero(const Flag& flag, std::string_view value, Launch& launch) {
  return read_whole(flag, value == "0" ? "" : value, launch);
}

bool read_layers(const Flag& flag, std::string_view value, Launch& launch) {
  return read_whole(flag, value == "-1" ? "" : value, launch);
}

bool read_bytes(const Flag& flag, std::string_view value, Launch& launch) {
  const bool is_whole = read_whole_or_zero(flag, value, launch);
  if (value != "0") launch.settings.set(flag.setting, cat(value, "B"));
  return is_whole;
}

bool read_devices(const Flag& flag, std::string_view value, Launch& launch) {
  launch.settings.set(value == "-1" ? "gpu-layers" : flag.setting,
                      value == "-1" ? "0" : digits(count_of(split(value, ','))));
  return true;
}

// A second FROM names the encoders' file.
bool read_from(const Flag& flag, std::string_view value, Launch& launch) {
  if (launch.settings[flag.setting].empty()) {
    launch.settings.set(flag.setting, value);
  } else {
    launch.unmodelled.emplace_back("a second FROM");
  }
  return true;
}

constexpr auto kFlags = std::to_array<Flag>({
    {"OLLAMA_CONTEXT_LENGTH", "num-ctx", kValue, read_whole_or_zero},
    {"OLLAMA_NUM_PARALLEL", "slots", kValue, read_whole_or_zero},
    {"OLLAMA_KV_CACHE_TYPE", "kv-dtype"},
    {"OLLAMA_FLASH_ATTENTION", "flash-attn", kSetsOn},
    {"OLLAMA_GPU_OVERHEAD", "reserve", kValue, read_bytes},
    {"LLAMA_ARG_N_CPU_MOE", "cpu-moe-layers", kValue, read_whole},
    {"CUDA_VISIBLE_DEVICES HIP_VISIBLE_DEVICES ROCR_VISIBLE_DEVICES", "pp", kValue, read_devices},
    {"--from", kFrom, kValue, read_from},
    {"--num-ctx", kOwnContext, kValue, read_whole_or_zero},
    {"--num-gpu", "gpu-layers", kValue, read_layers},
    {"--num-batch", "ubatch", kValue, read_whole},
});

// The model's own parameters win over the environment.
Result<> finish(Launch& launch) {
  Settings& settings = launch.settings;
  if (!settings[kFrom].empty()) launch.model = settings[kFrom];
  if (!launch.model.starts_with('$')) settings.set("ollama-model", launch.model);
  const std::string context(settings[settings[kOwnContext].empty() ? "num-ctx" : kOwnContext]);
  settings.set("num-ctx", context.empty() ? "default" : context);
  const std::string slots(settings["slots"]);
  if (slots.empty()) settings.set("slots", "1");
  if (!slots.empty() && slots != "1") settings.set("users", slots);
  return {};
}

std::string_view take_word(std::string_view& line) {
  const std::string_view word = line.substr(0, line.find_first_of(" \t"));
  line = trim(line.substr(word.size()));
  return word;
}

std::string unquoted(std::string_view value) {
  const bool is_quoted = value.size() > 1 && value.starts_with('"') && value.ends_with('"');
  return std::string(is_quoted ? value.substr(1, value.size() - 2) : value);
}

// A Dockerfile starts with FROM too, and has other instructions.
std::vector<Argument> read_modelfile(std::string_view text) {
  std::vector<Argument> arguments;
  bool has_from = false;
  for (bool in_text = false; !text.empty();) {
    std::string_view line = trim(take_until(text, '\n'));
    const bool was_in_text = in_text;
    if (line.contains(kMultiline) && line.find(kMultiline) == line.rfind(kMultiline)) in_text = !in_text;
    if (was_in_text) continue;
    const std::string_view written = take_word(line);
    if (has_word("RUN CMD ENTRYPOINT COPY ENV WORKDIR EXPOSE ARG", written)) return {};
    const std::string instruction = lowercase(written);
    if (instruction == "from" && !line.empty() && !line.contains(" import ")) {
      has_from = true;
      arguments.push_back({"--from", unquoted(line)});
    } else if (has_word("adapter draft", instruction)) {
      arguments.push_back({cat("--", instruction), unquoted(line)});
    } else if (instruction == "parameter") {
      const std::string name = lowercase(take_word(line));
      if (has_word(kSizingParameters, name)) arguments.push_back({cat("--", name), unquoted(line)});
    }
  }
  return has_from ? arguments : std::vector<Argument>();
}

}  // namespace

const Dialect kDialect{
    .engine = "ollama",
    .programs = "ollama:serve ollama:start ollama:run",
    .images = "ollama/ollama",
    .flags = kFlags,
    .unmodelled =
        "--adapter --draft --draft-num-predict --main-gpu LLAMA_ARG_CPU_MOE LLAMA_ARG_OVERRIDE_TENSOR "
        "LLAMA_ARG_TENSOR_SPLIT GGML_CUDA_ENABLE_UNIFIED_MEMORY OLLAMA_NEW_ENGINE",
    .harmless =
        "--verbose --keepalive --format --think --hidethinking --nowordwrap --insecure --experimental "
        "OLLAMA_AUTH OLLAMA_CREATE_REMOTE OLLAMA_DEBUG OLLAMA_DEBUG_LOG_REQUESTS OLLAMA_EDITOR "
        "OLLAMA_GO_TEMPLATE OLLAMA_HOST OLLAMA_IGPU_ENABLE OLLAMA_KEEP_ALIVE OLLAMA_LLM_LIBRARY "
        "OLLAMA_LOAD_TIMEOUT OLLAMA_MAX_LOADED_MODELS OLLAMA_MAX_QUEUE OLLAMA_MAX_TRANSFER_STREAMS "
        "OLLAMA_MODELS OLLAMA_MULTIUSER_CACHE OLLAMA_NOHISTORY OLLAMA_NOPRUNE OLLAMA_NO_CLOUD OLLAMA_ORIGINS "
        "OLLAMA_REMOTES OLLAMA_SCHED_SPREAD OLLAMA_VULKAN",
    .switches = "--verbose --think --hidethinking --nowordwrap --insecure --experimental",
    .finish = finish,
    .merges_commands = true,
    .read_own_file = read_modelfile,
    .image = "ollama/ollama:{}",
    .port = kPort};

}  // namespace kvcalc::ollama
