// The answer sentence, what it rests on, and its notes.
#include "report/capacity.hpp"
#include "report/workload.hpp"

namespace kvcalc {
namespace {

using Kind = traffic::Source::Kind;

std::string headline(const Workload& workload) {
  const std::string setup =
      cat(workload.deployment.model().name, " on ", describe_hardware(workload.deployment.scenario));
  if (!workload.full) return cat("The weights are not known, so neither is how many requests fit: ", setup, ".");
  const Count typical = workload.full->typical;
  if (typical == 0) return cat("No request of this traffic fits: ", setup, ".");
  return cat("About ", plural(typical, "request"), " of this traffic ", typical == 1 ? "fits" : "fit",
             " at once, against ", workload.plan.requests, " at full length: ", setup, ".");
}

// Why the verdict is not simply that it fits.
std::string strain(const Workload& workload) {
  if (!workload.at_rate) return "";
  const std::string rate = cat(" At ", rounded(workload.rate), " a second, ");
  if (workload.is_overloaded()) return cat(rate, "it cannot keep up.");
  return workload.lacks_memory() ? cat(rate, "some requests wait for memory.") : "";
}

std::string caption(const Workload& workload) {
  const traffic::Source& source = workload.source;
  const traffic::Summary& summary = source.summary;
  const std::string requests = plural(summary.requests, "request");
  const std::string what = source.kind == Kind::kMix       ? "A typed mix"
                           : source.kind == Kind::kPreset  ? cat(source.preset.name, ", ", requests)
                           : source.kind == Kind::kSummary ? cat("The summary of a trace of ", requests)
                                                           : cat("A trace of ", requests);
  return cat(what, ": on average ", summary.mean_input(), " tokens in and ", summary.mean_output(),
             " out, and at most ", summary.longest, " together.", strain(workload));
}

std::string_view verdict(const Workload& workload) {
  if (!workload.full) return "unknown";
  if (workload.full->typical == 0 || workload.is_overloaded()) return "short";
  return workload.lacks_memory() || workload.full->too_long_share > 0 || workload.plan.requests == 0 ? "tight" : "fits";
}

void add_source_notes(Report& report, const traffic::Source& source) {
  if (source.kind == Kind::kTrace) {
    for (const std::string& note : source.loaded->trace.notes) report.note("info", note);
  } else if (source.kind != Kind::kMix) {
    report.note(
        "info",
        cat("This rests on a summary of the trace, not on its requests: the totals are exact, and the rest comes "
            "from requests drawn like its own.",
            source.kind == Kind::kPreset ? cat(" Source: ", source.preset.credit, ".") : ""));
  }
}

void add_notes(Report& report, const Workload& workload) {
  const Scenario& scenario = workload.deployment.scenario;
  const Model& model = workload.deployment.model();
  const traffic::Summary& summary = workload.source.summary;
  if (workload.full && workload.full->typical > 0 && workload.full->too_long_share > 0) {
    report.note("warning",
                cat(percent(workload.full->too_long_share),
                    " of the requests are too long for the whole pool. They are left out of the counts and times."));
  } else if (workload.full && workload.full->typical > 0 && workload.plan.requests == 0) {
    report.note("warning", cat("No request of ", workload.full_length,
                               " tokens fits, so the server has to turn the longest away."));
  }
  const bool is_set = scenario.contexts.size() == 1 && scenario.contexts.front() < summary.longest;
  if (const Count limit = is_set ? scenario.contexts.front() : model.context.value;
      limit > 0 && limit < summary.longest) {
    report.note("warning", cat("The longest request, of ", summary.longest, " tokens, is past ",
                               is_set ? "the context" : "the model's own context", " of ", limit,
                               ". It is sized as if the server allowed it."));
  }
  const bool has_prefixes = !summary.lru.rates.empty() || summary.shared_prefix > 0;
  if (has_prefixes && !workload.shares_prefixes && scenario.prefix_caching.value_or(true)) {
    report.note("info", scenario.eviction.method.empty()
                            ? "Reusing a prefix takes a copy of the recurrent state at its end, so requests share none "
                              "here. Turn prefix caching on if your engine keeps such copies."
                            : "Eviction keeps different tokens for each request, so they share no prefix.");
  }
  if (!has_prefixes && !scenario.traffic.cache_tokens.empty() && workload.source.kind != Kind::kMix) {
    report.note("warning", "The trace has no hash ids, so it gives no prefix hit rates.");
  }
  note_estimated_memory(report, scenario.device);
  add_source_notes(report, workload.source);
}

}  // namespace

std::string format_seconds(double seconds) {
  if (seconds < 1) return cat(rounded(seconds * 1000), "\u00A0ms");
  if (seconds < 120) return cat(rounded(seconds), "\u00A0s");
  return seconds < 7200 ? cat(rounded(seconds / 60), "\u00A0min") : cat(rounded(seconds / 3600), "\u00A0h");
}

Report workload_report(const Workload& workload) {
  Report report(headline(workload), caption(workload), verdict(workload));
  add_serving_blocks(report, workload);
  add_prefix_blocks(report, workload);
  add_cost_blocks(report, workload);
  add_working(report, workload);
  add_notes(report, workload);
  return report;
}

}  // namespace kvcalc
