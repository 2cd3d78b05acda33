#include "api/handlers.hpp"
#include "report/fit_report.hpp"
#include "report/model_report.hpp"
#include "report/plan_report.hpp"

namespace kvcalc {
namespace {

bool has_log(const Request& request) {
  return request.parts.answer_log != nullptr && !request.body["settings"]["log"].text().empty();
}

}  // namespace

Result<Json> ask_inspect(const Request& request) { return report_models(KVCALC_TRY(read_question(request, "model"))); }

Result<Json> ask_fit(const Request& request) {
  if (has_log(request)) return request.parts.answer_log(request);
  const Question question = KVCALC_TRY(read_question(request, "fit"));
  return report_fit(question, KVCALC_TRY(make_fit(question)));
}

Result<Json> ask_plan(const Request& request) {
  if (has_log(request)) return request.parts.answer_log(request);
  const Question question = KVCALC_TRY(read_question(request, "plan"));
  return report_plan(question, KVCALC_TRY(make_planning(question)));
}

}  // namespace kvcalc
