#include "report/launch.hpp"

#include <algorithm>
#include <utility>

#include "deploy_file/write/written.hpp"

namespace kvcalc {
namespace {

std::optional<WrittenLaunch> written_for(const Question& question, const Settings& changes) {
  if (question.write_out == nullptr || question.scenario.engine == nullptr || question.models.empty())
    return std::nullopt;
  Result<WrittenLaunch> written = question.write_out(question, changes);
  return written ? std::optional(*std::move(written)) : std::nullopt;
}

Json diff_block(std::string_view id, std::string_view title, std::string_view diff) {
  return std::move(code_block(id, title, diff).set("language", "diff"));
}

}  // namespace

void add_launch(Report& report, const Question& question, const Fit& fit) {
  const std::optional<WrittenLaunch> written = written_for(question, {});
  if (!written) return;
  const std::string_view form = written->form;
  const std::string_view kind = form == "command"   ? "Launch command"
                                : form == "compose" ? "Compose file"
                                : form == "own"     ? (written->diff.empty() ? "Your launch" : "Your launch, changed")
                                                    : "Kubernetes manifest";
  if (!written->diff.empty()) report.add(diff_block("diff", "Changes to your launch", written->diff));
  const std::string title = cat(kind, fit.verdict == Verdict::kShort ? ", which does not fit as it stands" : "");
  Json block = code_block("launch", title, written->text);
  if (form == "compose" || form == "kubernetes") block.set("language", "yaml");
  form == "own" ? report.add_folded(std::move(block)) : report.add(std::move(block));
  for (const std::string& note : written->notes) report.note("warning", note);
}

void add_diff(Report& report, const Question& question, std::string_view label, const Settings& changes,
              bool& is_first) {
  const std::optional<WrittenLaunch> written = question.file ? written_for(question, changes) : std::nullopt;
  if (!written || written->diff.empty()) return;
  std::string title = cat("In your launch: ", lowercase(label.substr(0, 1)), label.substr(1));
  for (const std::string& note : written->notes) title += cat(title.ends_with('.') ? " " : ". ", note);
  Json block = diff_block("remedy-diff", title, written->diff);
  // A change that only a comment can say is not the one to show first.
  const bool changes_flags = std::ranges::any_of(split(written->diff, '\n'), [](std::string_view line) {
    return line.find_first_of("+-") == 0 && !line.contains("kvcalc:");
  });
  changes_flags&& std::exchange(is_first, false) ? report.add(std::move(block)) : report.add_folded(std::move(block));
}

void add_remedy_diffs(Report& report, const Question& question, const Fit& fit) {
  bool is_first = true;
  for (const Remedy& remedy : fit.remedies) add_diff(report, question, remedy.label, remedy.changes, is_first);
}

Json launch_data(const Question& question, const Settings& changes) {
  const std::optional<WrittenLaunch> written = written_for(question, changes);
  if (!written) return {};
  Json notes = Json::array();
  for (const std::string& note : written->notes) notes.push(note);
  return Json::object(
      {{"form", written->form}, {"text", written->text}, {"diff", written->diff}, {"notes", std::move(notes)}});
}

Json diff_data(const Question& question, const Settings& changes) {
  const std::optional<WrittenLaunch> written = question.file ? written_for(question, changes) : std::nullopt;
  return written && !written->diff.empty() ? Json(written->diff) : Json();
}

}  // namespace kvcalc
