// A trace, a summary or a typed mix, and then the replay of whatever was accepted.
#include <cstdlib>

#include "traffic/mix.hpp"
#include "traffic/replay.hpp"
#include "traffic/summary.hpp"
#include "traffic/trace_reader.hpp"

using namespace kvcalc;
using namespace kvcalc::traffic;

namespace {

Result<Trace> read_in_pieces(std::string_view text, std::size_t piece) {
  TraceReader reader;
  for (std::size_t at = 0; at < text.size(); at += piece) KVCALC_TRY(reader.feed(text.substr(at, piece)));
  return std::move(reader).finish();
}

void serve(Trace trace) {
  const Server server{.pool_bytes = 3000, .cache_bytes = {10, {{2}, {1, 100}}}};
  std::erase_if(trace.requests, [&](const Request& request) { return !server.can_hold(request); });
  const auto step_seconds = [](const speed::Batch& batch) { return (1 + batch.context + batch.prompt_tokens) / 1e3; };
  const Replay served = replay(trace.requests, trace.prefixes, server, step_seconds);
  if (served.first_token_seconds.size() != trace.requests.size()) std::abort();
}

}  // namespace

extern "C" int LLVMFuzzerTestOneInput(const std::uint8_t* data, std::size_t size) {
  const std::string_view text(reinterpret_cast<const char*>(data), size);
  auto trace = read_in_pieces(text, size + 1);
  const auto pieced = read_in_pieces(text, 5);
  if (trace.has_value() != pieced.has_value()) std::abort();
  if (trace) {
    if (trace->requests.size() != pieced->requests.size()) std::abort();
    serve(*trace);
    if (!read_summary(summary_text(load(*std::move(trace)).summary))) std::abort();
  }
  if (const auto summary = read_summary(text)) serve(draw_trace(*summary, 20));
  if (const auto lengths = read_lengths("prompt", text)) serve(draw_trace(summarise_mix(*lengths, *lengths, 0), 20));
  return 0;
}
