#include <algorithm>
#include <array>

#include "engine/llamacpp/llamacpp.hpp"
#include "engine/log/scan.hpp"

namespace kvcalc::llamacpp {
namespace {

using enum Failure::Kind;

// From src/llama-kv-cache.cpp, llama-memory-recurrent.cpp, llama-context.cpp and llama-model.cpp.
constexpr auto kMessages = std::to_array<Sign>({
    {"unable to allocate CPU|failed to allocate CPU buffer", kSystemMemory},
    {"failed to allocate buffer for kv cache|failed to allocate buffer for rs cache", kCache},
    {"failed to allocate compute pp buffers|failed to allocate compute tg buffers", kProfiling},
    {"error loading model: unable to allocate", kLoading},
});
constexpr auto kStages = std::to_array<Sign>({
    {"loading model tensors", kLoading},
    {"constructing llama_context", kCache},
    {"KV buffer size", kProfiling},
});
constexpr Signs kSigns{kMessages, kStages, ": model loaded|server is listening on",
                       "exiting due to model loading error"};
// It goes on after this, with smaller buffers.
constexpr std::string_view kRetry = "retrying without pipeline parallelism";

constexpr std::size_t kMostLines = 20'000;
constexpr std::size_t kMostBuffers = 64;

// What one device, or one kind of system memory, was given. In MiB.
struct Buffer {
  std::string_view name;  // "CUDA0", "CPU", "CUDA_Host"
  double model = 0;
  double cache = 0;
  double state = 0;
  double compute = 0;

  [[nodiscard]] bool on_device() const { return !name.starts_with("CPU") && !name.ends_with("Host") && name != "AMX"; }
};

// The lines of one start: a model is loaded, and one context is made for it.
struct Start {
  std::string_view text;
  std::vector<Buffer> buffers;

  [[nodiscard]] double sum(double Buffer::* size, bool devices_only) const {
    double total = 0;
    for (const Buffer& buffer : buffers) total += !devices_only || buffer.on_device() ? buffer.*size : 0;
    return total;
  }
};

// "load_tensors:   CUDA0 model buffer size =  4403.49 MiB"
void read_buffer(std::string_view line, std::vector<Buffer>& buffers) {
  const std::size_t at = line.find(" buffer size =");
  if (at == std::string_view::npos) return;
  std::string_view before = line.substr(0, at);
  const auto take_last_word = [&] {
    before = trim(before);
    const std::string_view word = before.substr(before.rfind(' ') + 1);
    before.remove_suffix(word.size());
    return word;
  };
  // Early builds leave the word "model" out.
  const bool unnamed = before.contains("load_tensors:") && !before.ends_with(" model");
  const std::string_view kind = unnamed ? "model" : take_last_word();
  if (!has_word("model KV RS state compute", kind)) return;
  std::string_view name = take_last_word();
  while (kind == "state" && has_word("DSV4 csa hca lid", name)) name = take_last_word();
  if (name.ends_with("_Mapped")) name.remove_suffix(7);

  auto buffer = std::ranges::find(buffers, name, &Buffer::name);
  if (buffer == buffers.end() && buffers.size() == kMostBuffers) return;
  if (buffer == buffers.end()) buffer = buffers.insert(buffer, {name});
  const double size = std::max(number_after(line, "size =").value_or(0), 0.0);
  if (kind == "compute") {
    buffer->compute = size;  // printed again whenever the graph is reserved again
  } else {
    (kind == "model" ? buffer->model : kind == "KV" ? buffer->cache : buffer->state) += size;
  }
}

// --fit first makes dry runs, which allocate only recurrent state, and a draft model is loaded after the main one.
Start real_start(std::string_view log) {
  Start start{.text = log};
  bool has_context = false;
  std::size_t lines = 0;
  for (std::string_view rest = log; !rest.empty() && lines < kMostLines;) {
    const std::string_view from_here = rest;
    const std::string_view line = take_until(rest, '\n');
    const bool loads = line.contains("loaded meta data with");
    const bool makes_context = line.contains("constructing llama_context");
    if (has_context && (loads || makes_context)) {
      if (start.sum(&Buffer::model, false) + start.sum(&Buffer::cache, false) > 0) {
        start.text.remove_suffix(from_here.size());
        break;
      }
      start = {.text = from_here};
      has_context = false;
    }
    has_context |= makes_context;
    lines += line.contains(" buffer size =") ? 1 : 0;
    read_buffer(line, start.buffers);
  }
  return start;
}

// "llama_context: n_ctx         = 16384"
std::string_view parameter(std::string_view text, std::string_view name) {
  for (std::string_view line : all_after(text, cat(": ", name, " "))) {
    if (trim(take_until(line, '=')).empty()) return trim(line);
  }
  return "";
}

std::string_view word_after(std::string_view text, std::string_view phrase, char end) {
  std::string_view rest = last_after(text, phrase);
  return take_until(rest, end);
}

std::vector<Argument> arguments_in(const Start& start) {
  const std::string_view text = start.text;
  std::vector<Argument> arguments;
  const auto add = [&](std::string_view flag, std::string_view value) {
    if (!value.empty()) arguments.push_back({std::string(flag), std::string(value)});
  };
  const std::string_view loaded = last_after(text, " tensors from ");
  add("-m", loaded.substr(0, loaded.rfind(" (version")));
  add("-c", parameter(text, "n_ctx"));
  add("-np", parameter(text, "n_seq_max").empty() ? "1" : parameter(text, "n_seq_max"));
  add("-b", parameter(text, "n_batch"));
  add("-ub", parameter(text, "n_ubatch"));
  // Builds that do not print it have only the unified cache.
  add("-kvu", parameter(text, "kv_unified") == "false" ? "off" : "on");
  add("-fa", text.contains("was auto, set to disabled") ? "off" : parameter(text, "flash_attn"));
  add("-ctk", word_after(text, ", K (", ')'));
  add("-ctv", word_after(text, ", V (", ')'));
  if (text.contains("using full-size SWA cache")) add("--swa-full", "on");

  std::string devices;
  for (const Buffer& buffer : start.buffers) {
    if (buffer.on_device() && buffer.model + buffer.cache > 0) append_item(devices, buffer.name, ",");
  }
  if (start.sum(&Buffer::model, false) > 0) add("-dev", devices.empty() ? "none" : devices);
  if (!devices.empty()) add("-ngl", word_after(text, ": offloaded ", '/'));
  return arguments;
}

void read_machine(std::string_view log, Settings& settings) {
  for (const std::string_view phrase : split("build: |build = |build: b|build_info: b|: build ", '|')) {
    const double build = number_after(log, phrase).value_or(0);
    if (build >= 1000) settings.set("engine-version", decimal(build, 0));
  }
  const double memory = number_after(log, ", VRAM: ").value_or(0);
  if (memory >= 1) settings.set("memory", cat(decimal(memory, 0), "MiB"));
}

// "using device CUDA0 (NVIDIA GeForce RTX 3090) (0000:01:00.0) - 23332 MiB free". A name may stand for cards of several
// sizes, so it counts only if most of the listed card's memory was free.
std::string cards_in_use(std::string_view text) {
  constexpr double kLeastFreeShare = 0.7;
  std::string cards;
  for (std::string_view line : all_after(text, "using device ")) {
    const double free = number_before(line, " MiB free").value_or(0) * kMiB.real();
    take_until(line, '(');
    const Device* card = find_device(take_until(line, ')'));
    if (card == nullptr || free > card->memory.real() || free < card->memory.real() * kLeastFreeShare) return "";
    append_item(cards, card->id, "+");
  }
  return cards;
}

// What the fullest device had free, less what went to anything but the cache.
std::optional<double> measured_pool(const Start& start) {
  std::optional<double> pool;
  for (const Buffer& buffer : start.buffers) {
    const std::string_view line = last_after(start.text, cat("using device ", buffer.name, " "));
    const std::optional<double> free = number_before(line, " MiB free");
    if (!free || buffer.compute == 0) continue;
    pool = std::min(pool.value_or(*free), std::max(*free - buffer.model - buffer.compute, buffer.cache + buffer.state));
  }
  return pool;
}

}  // namespace

Result<StartupLog> read_log(std::string_view text) {
  const Start start = real_start(text);
  StartupLog log{.launch = KVCALC_TRY(read_arguments(kDialect, arguments_in(start))),
                 .failure = read_failure(text.substr(last_of(text, kRetry) + 1), kSigns)};
  // Without its n_ctx line, the defaults that were filled in are not the log's.
  if (log.failure && parameter(start.text, "n_ctx").empty()) {
    const Settings all = std::exchange(log.launch.settings, {});
    for (const std::string_view name : {"engine", "gguf-file"}) log.launch.settings.set(name, all[name]);
    log.has_all_flags = false;
  }
  read_machine(text, log.launch.settings);
  // With no pool to go by, a remedy needs the cards.
  if (const std::string cards = cards_in_use(start.text); log.failure && !cards.empty()) {
    log.launch.settings.set("device", cards);
    for (const std::string_view implied : {"pp", "memory"}) {
      if (!log.launch.settings[implied].empty()) log.launch.settings.set(implied, "");
    }
  }
  if (const std::optional<double> pool = measured_pool(start); pool && !log.failure)
    log.measured.set("kv-pool", cat(decimal(*pool, 2), "MiB"));

  const auto add = [&](std::string_view label, double mebibytes) {
    if (mebibytes > 0) log.figures.push_back({label, Figure::Unit::kBytes, mebibytes * kMiB.real()});
  };
  double compute = 0;
  for (const Buffer& buffer : start.buffers) compute = std::max(compute, buffer.on_device() ? buffer.compute : 0);
  add(kWeightsFigure, start.sum(&Buffer::model, true));
  add(kComputeFigure, compute);
  const std::optional<double> context = parse_number(parameter(start.text, "n_ctx"));
  if (context) log.figures.push_back({kContextFigure, Figure::Unit::kCount, *context});
  add(kStateFigure, start.sum(&Buffer::state, false));
  add(kCacheFigure, start.sum(&Buffer::cache, false));
  if (!context && !log.figures.empty() && !log.failure) {
    return refuse(
        "This llama.cpp log lacks its n_ctx line. Paste it from its first line; recent builds print it with -lv 4.");
  }
  return log;
}

}  // namespace kvcalc::llamacpp
