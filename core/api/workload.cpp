#include "report/workload.hpp"

#include "api/handlers.hpp"
#include "api/trace_session.hpp"
#include "report/answer.hpp"

namespace kvcalc {
namespace {

Result<Json> answer_with(const Request& request, const traffic::LoadedTrace* loaded) {
  const Question question = KVCALC_TRY(read_question(request, "traffic"));
  const Workload workload = KVCALC_TRY(answer_workload(question, loaded));
  Json data = workload_data(workload);
  const std::string csv = workload_csv(data);
  return finish_answer(question, std::move(data), workload_report(workload), csv);
}

Refusal no_open_trace() { return refuse("The trace was closed before it was read to its end. Open it again."); }

}  // namespace

Result<Json> ask_workload(const Request& request) { return answer_with(request, nullptr); }

Result<Json> ask_workload_presets(const Request& /*request*/) {
  Json list = Json::array();
  for (const traffic::Preset& preset : traffic::presets())
    list.push(Json::object({{"id", preset.id}, {"name", preset.name}}));
  return list;
}

std::string TraceSession::open() {
  loaded_.reset();
  reader_.emplace();
  return response_text(Json(true));
}

std::string TraceSession::feed(std::string_view bytes) {
  const Result<> fed = reader_ ? reader_->feed(bytes) : no_open_trace();
  if (fed) return response_text(Json(true));
  reader_.reset();
  return response_text(Refusal(fed.error()));
}

std::string TraceSession::close() {
  Result<traffic::Trace> trace = reader_ ? std::move(*reader_).finish() : no_open_trace();
  reader_.reset();
  if (!trace) return response_text(Refusal(trace.error()));
  loaded_ = traffic::load(*std::move(trace));
  return response_text(Json(traffic::summary_text(loaded_->summary)));
}

std::string TraceSession::answer(std::string_view request) const {
  const Result<Json> body = Json::parse(request, kRequestLevels);
  if (!body) return response_text(Refusal(body.error()));
  return response_text(answer_with({*body, {}, all_parts()}, loaded_ ? &*loaded_ : nullptr));
}

}  // namespace kvcalc
