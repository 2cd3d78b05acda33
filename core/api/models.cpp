#include "api/handlers.hpp"
#include "read/presets.hpp"
#include "report/runnable_report.hpp"

namespace kvcalc {
namespace {

// A quantised copy would only repeat its original's row.
Result<std::vector<Model>> read_servable_presets(const Parts& parts) {
  std::vector<Model> models;
  for (const Preset& preset : presets()) {
    if (preset.quantised_from.empty() && preset.draft_for.empty())
      models.push_back(KVCALC_TRY(parts.read_model(Json(preset.id), {})));
  }
  return models;
}

}  // namespace

Result<Json> ask_models(const Request& request) {
  if (request.body["models"].size() > 0) return refuse("The list of models that run takes no model. Ask for its plan.");
  const Question question = KVCALC_TRY(read_question(request, "models"));
  static const Result<std::vector<Model>> servable = read_servable_presets(request.parts);
  if (!servable) return Refusal(servable.error());
  return report_runnable(question, KVCALC_TRY(list_runnable(question, *servable)));
}

}  // namespace kvcalc
