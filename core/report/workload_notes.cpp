// What the reader should know beside a workload's figures.
#include "report/capacity.hpp"
#include "report/scenario_words.hpp"
#include "report/speed.hpp"
#include "report/workload.hpp"

namespace kvcalc {
namespace {

using Kind = traffic::Source::Kind;

void note_turned_away(Report& report, const Workload& workload) {
  const Count limit = workload.context_limit;
  const Count longest = workload.source.summary.longest;
  if (limit > 0 && longest > limit) {
    report.note("warning", cat("The server accepts requests of up to ", limit,
                               " tokens and turns longer ones away, so they are in no count, time or cost here. To "
                               "serve them all, set the tokens per request (context) to ",
                               digits(longest), "."));
  }
  const Deployment& deployment = workload.deployment;
  const std::string reach = describe_reach(reach_of(deployment.model(), workload.full_length));
  if (!reach.empty() && deployment.scenario.contexts.size() == 1) {
    report.note("warning", cat("A request of ", workload.full_length, " tokens is ", reach, "."));
  }
  if (!workload.full) return;
  const traffic::Admission& admission = workload.full->admission;
  const double too_large = admission.turned_away_share - admission.past_context_share;
  if (workload.serves_any() && too_large > 0) {
    report.note("warning", cat(about(too_large * 100),
                               "% of the requests need more KV cache than there is, even alone. They are turned away, "
                               "and are in no count, time or cost here."));
  } else if (workload.serves_any() && workload.plan.requests == 0) {
    report.note("warning", cat("No request of ", workload.full_length,
                               " tokens fits, so the server has to turn the longest away."));
  }
}

std::string_view why_no_reuse(const Workload& workload) {
  switch (workload.reuse) {
    case PrefixReuse::kNoPrefixes:
      return workload.source.kind == Kind::kMix ? "the prompts share no prefix; set shared-prefix or turns"
                                                : "the trace has no hash_ids to say which prompts share a prefix";
    case PrefixReuse::kSwitchedOff:
      return "prefix caching is off";
    case PrefixReuse::kEvicted:
      return "eviction keeps different tokens for each request, so none can reuse another's prefix";
    case PrefixReuse::kRecurrentState:
      return "reusing a prefix takes a copy of this model's recurrent state; turn prefix-caching on if your engine "
             "keeps such copies";
    case PrefixReuse::kShared:
      break;
  }
  return "";
}

std::string_view why_idle(const Workload& workload, IdleTrafficSetting::Why why) {
  using enum IdleTrafficSetting::Why;
  switch (why) {
    case kNoReuse:
      return why_no_reuse(workload);
    case kNoCpuOrSsdCache:
      return "there is no cpu-cache or ssd-cache";
    case kNoSsdCache:
      return "there is no ssd-cache";
    case kOneTurn:
      return "it needs sessions of several turns";
    case kNoSpeed:
      return "the speed is not known";
  }
  return "";
}

void note_source(Report& report, const Workload& workload) {
  const traffic::Source& source = workload.source;
  const TrafficOptions& options = workload.deployment.scenario.traffic;
  if (source.kind == Kind::kTrace) {
    for (const std::string& note : source.loaded->trace.notes) report.note("info", note);
  } else if (source.kind == Kind::kMix) {
    if (options.prompt.empty()) report.note("info", "No prompt length is set, so one was chosen. Set prompt to yours.");
    if (options.output.empty()) report.note("info", "No output length is set, so one was chosen. Set output to yours.");
  } else if (workload.replayed == Replayed::kByAuthor) {
    report.note("info",
                "These figures came with the link, from a replay of the whole trace. After an edit that changes them, "
                "they are estimated from its summary.");
  } else if (workload.replayed == Replayed::kLapsed) {
    report.note(
        "warning",
        "The link's own figures were for other settings or another version of kvcalc, so these are estimated from the "
        "trace's summary, and may differ from a replay of the whole trace. Open the trace to replay it.");
  } else {
    report.note("info", cat("This rests on a summary of the trace: the totals are exact, and the rest comes from "
                            "requests drawn to match it.",
                            source.kind == Kind::kPreset ? cat(" Source: ", source.preset.credit, ".") : ""));
  }
}

}  // namespace

void add_notes(Report& report, const Workload& workload) {
  note_turned_away(report, workload);
  for (const auto& [name, why] : workload.idle_settings) {
    report.note("warning", cat(name, " has no effect here: ", why_idle(workload, why), "."));
  }
  if (workload.reuse == PrefixReuse::kEvicted || workload.reuse == PrefixReuse::kRecurrentState) {
    report.note("info", cat("The prefix cache is not used: ", why_no_reuse(workload), "."));
  }
  note_estimated_memory(report, workload.deployment.scenario.device);
  note_source(report, workload);
}

}  // namespace kvcalc
