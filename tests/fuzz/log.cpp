// Any log is refused with a message, or explained. Its telling lines are read too.
#include <cstddef>
#include <cstdint>
#include <cstdlib>

#include "base/json.hpp"
#include "engine/log/startup_log.hpp"
#include "kvcalc.hpp"

extern "C" int LLVMFuzzerTestOneInput(const std::uint8_t* data, std::size_t size) {
  using namespace kvcalc;
  const std::string_view text(reinterpret_cast<const char*>(data), size);
  const Result<StartupLog> log = read_log(text);
  if (log ? log->figures.empty() && !log->failure : log.error().message.empty()) std::abort();
  if (!log) return 0;
  const Json response = *Json::parse(respond(R"({"ask": "log", "models": ["Qwen/Qwen3.5-0.8B"]})", text));
  if (!response["result"]["report"] && response["error"]["message"].text().empty()) std::abort();
  if (log->failure && response["result"] && response["result"]["data"]["verdict"].text() != "short") std::abort();
  if (size % 16 == 0 && !read_log(telling_lines_of(text))) std::abort();
  return 0;
}
