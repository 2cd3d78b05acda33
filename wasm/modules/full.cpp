// The whole core. The module holds the one trace, so JavaScript has no C++ object to delete.
#include <emscripten/bind.h>

#include <string>

#include "api/trace_session.hpp"
#include "kvcalc.hpp"

namespace {

kvcalc::TraceSession session;

std::string respond(const std::string& request, const std::string& bytes) { return kvcalc::respond(request, bytes); }
std::string open_trace() { return session.open(); }
std::string feed_trace(const std::string& bytes) { return session.feed(bytes); }
std::string close_trace() { return session.close(); }
std::string answer_workload(const std::string& request) { return session.answer(request); }

}  // namespace

EMSCRIPTEN_BINDINGS(full) {
  emscripten::function("respond", &respond);
  emscripten::function("openTrace", &open_trace);
  emscripten::function("feedTrace", &feed_trace);
  emscripten::function("closeTrace", &close_trace);
  emscripten::function("answerWorkload", &answer_workload);
}
