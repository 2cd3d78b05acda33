#include "report/answer.hpp"

namespace kvcalc {

Json finish_answer(const Question& question, Json data, Report report, const std::string& csv) {
  const Scenario& scenario = question.scenario;
  for (const Model& model : question.models) {
    const std::string about = question.models.size() > 1 ? cat(model.name, ": ") : "";
    for (const std::string& guess : model.cache_guesses) report.note("assumed", cat(about, guess));
    if (question.settings_for(model)["weights"].empty()) {
      for (const std::string& guess : model.weight_guesses) report.note("assumed", cat(about, guess));
    }
    if (!model.cache_scheme.empty() && scenario.engine == nullptr && scenario.key_format == nullptr) {
      report.note("info", cat(about, "The checkpoint asks engines for a cache in ", model.cache_scheme,
                              ". Choose an engine, or that cache type, to count it so."));
    }
    for (const std::string& note : model.notes) report.note("info", cat(about, note));
  }
  for (const std::string& note : question.notes) report.note("info", note);
  for (const std::string& warning : question.warnings) report.note("warning", warning);
  Json warnings = report.notes_of("warning");
  for (const std::string& guess : question.guesses) {
    report.note("assumed", guess);
    warnings.push(guess);
  }

  Json guesses = report.notes_of("assumed");
  data.set("confidence", guesses.view().size() > 0 ? "assumed" : "exact").set("assumptions", std::move(guesses));
  data.set("warnings", std::move(warnings));
  return Json::object({{"data", std::move(data)}, {"report", std::move(report).finish()}, {"csv", csv}});
}

}  // namespace kvcalc
