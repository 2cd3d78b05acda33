// The typed answers. Each reads its question as respond() does, so the two cannot disagree.
#include "api/handlers.hpp"
#include "api/model_entry.hpp"
#include "kvcalc.hpp"
#include "read/gguf/document.hpp"
#include "read/gguf/header.hpp"
#include "report/fit_report.hpp"
#include "report/grid_report.hpp"
#include "report/plan_report.hpp"

namespace kvcalc {
namespace {

Result<Json> entry_of(std::string_view source, std::string_view name) {
  if (source.starts_with("GGUF")) {
    const std::optional<GgufHeader> header = KVCALC_TRY(read_gguf_header(source));
    if (header) source = source.substr(0, header->size);
    return Json::object({{"name", name}, {"config", KVCALC_TRY(gguf_document(source))}});
  }
  if (source.find_first_of("{=\n") == std::string_view::npos) return Json::object({{"name", name}, {"preset", source}});
  return Json::object({{"name", name}, {"config", KVCALC_TRY(reduce_config(Json(source).view()))}});
}

std::vector<std::string> texts_of(JsonView list) {
  std::vector<std::string> texts;
  for (const JsonView item : list.items()) texts.emplace_back(item.text());
  return texts;
}

template <auto kMake, auto kReport, typename Figures = decltype(kMake(std::declval<Question>()))::value_type>
Result<Answer<Figures>> answer(std::span<const KnownModel> models, const Settings& settings, std::string_view view) {
  Json entries = Json::array();
  for (const KnownModel& model : models) entries.push(Json(model.entry()));
  const Json body = Json::object({{"models", std::move(entries)}, {"settings", settings.to_json()}});
  auto question = std::make_shared<const Question>(KVCALC_TRY(read_question(body, view)));
  Figures figures = KVCALC_TRY(kMake(*question));
  const Json worded = KVCALC_TRY(exact_or_refused(kReport(*question, figures)));
  return Answer<Figures>{std::move(figures), std::string(worded["report"]["headline"].text()),
                         texts_of(worded["data"]["assumptions"]), texts_of(worded["data"]["warnings"]),
                         std::move(question)};
}

}  // namespace

Result<KnownModel> read(std::string_view source, std::string_view name) {
  auto entry = std::make_shared<const Json>(KVCALC_TRY(entry_of(source, name)));
  Model model = KVCALC_TRY(read_model_entry(*entry, {}));
  if (!name.empty()) model.name = name.substr(0, kLongestName);
  return KnownModel(std::move(model), std::move(entry));
}

Result<Answer<Grid>> grid(const std::vector<KnownModel>& models, const Settings& settings) {
  return answer<make_grid, report_grid>(models, settings, "capacity");
}

Result<Answer<Fit>> fit(const KnownModel& model, const Settings& settings) {
  return answer<make_fit, report_fit>({&model, 1}, settings, "fit");
}

Result<Answer<Planning>> plan(const KnownModel& model, const Settings& settings) {
  return answer<make_planning, report_plan>({&model, 1}, settings, "plan");
}

}  // namespace kvcalc
