#include "engine/log/startup_log.hpp"

#include <algorithm>

#include "base/units.hpp"
#include "engine/engine.hpp"
#include "engine/log/plain_log.hpp"
#include "engine/log/scan.hpp"

namespace kvcalc {
namespace {

constexpr std::size_t kMostBytesReread = 64 << 20;

bool is_marked(std::string_view plain, const Engine& engine) {
  return first_of(plain, engine.log_marks) != std::string_view::npos;
}

Result<StartupLog> read_plain(std::string_view plain, std::string_view named) {
  for (const bool by_name : {false, true}) {
    for (const Engine* engine : engines()) {
      if (engine->read_log == nullptr || !(by_name ? engine->id == named : is_marked(plain, *engine))) continue;
      StartupLog log = KVCALC_TRY(engine->read_log(plain));
      if (log.failure && log.failure->total && log.launch.settings["memory"].empty()) {
        log.launch.settings.set("memory", cat(decimal(*log.failure->total / kGiB.real(), 2), "GiB"));
      }
      if (!log.figures.empty() || log.failure) return log;
    }
  }
  if (std::optional<Failure> failure = read_failure(plain, {})) return StartupLog{.failure = std::move(failure)};
  return refuse(
      "This log has no figures of memory from vLLM, SGLang, TensorRT-LLM or llama.cpp, and no failure for lack of it. "
      "Paste it from its first line to the one that gives the size of the KV cache, or to its error.");
}

bool say_the_same(const StartupLog& one, const StartupLog& other) {
  const auto is_same = [](const Figure& left, const Figure& right) {
    return left.label == right.label && left.value == right.value;
  };
  const auto facts = [](const StartupLog& log) {
    std::string text = cat(log.launch.model, log.launch.settings.to_json().dump(), log.measured.to_json().dump());
    for (const std::string& flag : log.launch.unmodelled) text += flag;
    return text;
  };
  return one.failure == other.failure && std::ranges::equal(one.figures, other.figures, is_same) &&
         facts(one) == facts(other);
}

}  // namespace

Result<StartupLog> read_log(std::string_view text, std::string_view engine) {
  if (text.size() > kLongestLog) return refuse("A log can be at most 32 MiB. Keep only the lines of its start-up.");
  if (text.starts_with("\xff\xfe") || text.starts_with("\xfe\xff")) {
    return refuse("This log is saved as UTF-16. Save it as UTF-8, or paste its text.");
  }
  return read_plain(plain_log(text), engine);
}

bool is_log(std::string_view text) {
  const std::string plain = plain_log(text.substr(0, kLongestLog));
  return read_failure(plain, {}) ||
         std::ranges::any_of(engines(), [&](const Engine* engine) { return is_marked(plain, *engine); });
}

// Drops ever smaller runs of lines, wherever the rest still reads the same. So no reader need list its phrases.
std::string telling_lines_of(std::string_view text, std::string_view engine) {
  std::string kept = plain_log(text);
  const Result<StartupLog> whole = read_plain(kept, engine);
  std::size_t reread = 0;
  for (std::size_t run = kept.size() / 2; whole && run > 0; run /= 4) {
    const bool is_last = run < 64;
    for (std::size_t at = 0; at < kept.size() && reread < kMostBytesReread;) {
      const std::size_t end = std::min(kept.find('\n', is_last ? at : at + run), kept.size() - 1) + 1;
      std::string rest = kept.substr(0, at).append(kept, end);
      reread += rest.size();
      // A short rest could pass for a wrapped log, so it is read as it will be later.
      const Result<StartupLog> read = read_log(rest, engine);
      read&& say_the_same(*read, *whole) ? void(kept = std::move(rest)) : void(at = end);
    }
    if (is_last) break;
  }
  return kept;
}

}  // namespace kvcalc
