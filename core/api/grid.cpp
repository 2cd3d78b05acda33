#include "api/handlers.hpp"
#include "report/grid_report.hpp"

namespace kvcalc {

Result<Json> ask_grid(const Request& request) {
  const Question question = KVCALC_TRY(read_question(request, "capacity"));
  return report_grid(question, KVCALC_TRY(make_grid(question)));
}

}  // namespace kvcalc
