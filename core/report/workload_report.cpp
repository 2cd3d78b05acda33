// The answer sentence and what it rests on.
#include "report/scenario_words.hpp"
#include "report/speed.hpp"
#include "report/workload.hpp"

namespace kvcalc {
namespace {

using Kind = traffic::Source::Kind;

std::string count_words(const Workload& workload) {
  const Count typical = workload.full->typical;
  return cat("About ", plural(typical, "request"), " of this traffic ", typical == 1 ? "fits" : "fit", " at once, or ",
             workload.plan.requests, " if each had ", plural(workload.full_length, "token"));
}

std::string headline(const Workload& workload) {
  const std::string setup = describe_scenario(workload.deployment);
  if (!workload.full) return cat("The weights are not known, so neither is how many requests fit: ", setup, ".");
  if (workload.full->typical == 0) return cat("No request of this traffic can be served: ", setup, ".");
  if (workload.is_overloaded())
    return cat("It cannot keep up with this traffic's ", rounded(workload.rate), " requests a second: ", setup, ".");
  return cat(count_words(workload), ": ", setup, ".");
}

std::string_view coping_words(Coping coping) {
  switch (coping) {
    case Coping::kKeepsUp:
      return "it keeps up";
    case Coping::kNearLimit:
      return "it is near its limit";
    case Coping::kWaitsForMemory:
      return "some requests wait for memory";
    case Coping::kStaysFull:
      return "its memory fills, and then it cannot keep up";
    case Coping::kOverloaded:
      return "it cannot keep up";
  }
  return "";
}

std::string source_words(const Workload& workload) {
  const traffic::Source& source = workload.source;
  const std::string requests = plural(source.summary.requests, "request");
  const Count turns = source.summary.sessions.turns;
  if (source.kind == Kind::kMix) return turns > 1 ? cat("Sessions of ", turns, " turns") : "A typed mix";
  if (source.kind == Kind::kPreset) return cat(source.preset.name, ", ", requests);
  return cat(workload.figures_for_link.empty() ? "The summary of a trace of " : "A trace of ", requests);
}

std::string caption(const Workload& workload) {
  const traffic::Summary& summary = workload.source.summary;
  std::string text = cat(source_words(workload), ": on average ", summary.mean_input(), " tokens in and ",
                         summary.mean_output(), " out, and at most ", summary.longest, " together.");
  if (workload.serves_any() && workload.full->admission.turned_away_share > 0) {
    text += cat(" ", about(workload.full->admission.turned_away_share * 100), "% are too long, and are turned away.");
  }
  if (workload.is_overloaded()) text += cat(" ", count_words(workload), ".");
  if (workload.at_rate && workload.at_rate->coping != Coping::kOverloaded) {
    text += cat(" At ", rounded(workload.rate), " a second, ", coping_words(workload.at_rate->coping), ".");
  }
  return text;
}

}  // namespace

Report workload_report(const Workload& workload) {
  Report report(headline(workload), caption(workload), name_of(workload.verdict));
  add_serving_blocks(report, workload);
  add_prefix_blocks(report, workload);
  add_cost_blocks(report, workload);
  add_working(report, workload);
  add_notes(report, workload);
  return report;
}

}  // namespace kvcalc
