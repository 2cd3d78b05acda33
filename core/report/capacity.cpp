#include "report/capacity.hpp"

#include <algorithm>

#include "report/speed.hpp"

namespace kvcalc {
namespace {

Json memory_bar(const Deployment& deployment, const Plan& plan) {
  const Scenario& scenario = deployment.scenario;
  const Count pools = scenario.layout.pools();
  const Count held = std::max(plan.requests / pools, ceil_div(scenario.users, pools));
  const Bytes wanted =
      plan.allocated_cache ? *plan.allocated_cache + plan.allocated_state.value_or(Bytes()) : plan.cache_of(held);
  // A stated pool is taken whole, so one that overfills the device is drawn whole.
  const bool overfills = device_overflow(scenario, plan) > Bytes();
  const Bytes cache = overfills ? plan.pool : wanted;
  const Bytes room = overfills ? plan.memory - plan.weights : plan.pool;
  // What a measured pool leaves over, or an engine does not touch, is as lost to the cache as its activations are.
  const Bytes runtime = std::max(plan.memory - plan.weights - room, Bytes());
  const Bytes unused = room - cache;

  Bars bar("memory", scenario.layout.devices() > 1 ? "Memory of the fullest device" : "Memory");
  const auto add = [&](std::string_view tone, Bytes bytes, std::string_view label) {
    bar.segment(tone, bytes.real(), label, format_size(bytes, scenario.view.units));
  };
  bar.row();
  add("weights", plan.weights, "Weights");
  add("runtime", runtime, scenario.engine == nullptr && !scenario.kv_pool ? "Reserve" : "Runtime and margin");
  add("cache", cache,
      overfills              ? "Stated pool"
      : plan.allocated_cache ? "KV cache as allocated"
                             : cat("KV cache of ", plural(held, "request")));
  if (unused >= Bytes()) {
    add("unused", unused, "Unused");
  } else {
    bar.segment("over", 0, "Over by", format_size(Bytes() - unused, scenario.view.units));
    bar.limit((plan.weights + runtime + room).real(),
              cat("The device ends at ", format_size(plan.weights + runtime + room, scenario.view.units)));
  }
  return std::move(bar).finish();
}

std::string headline_of(const Deployment& deployment, const Plan& plan, Count context) {
  const Scenario& scenario = deployment.scenario;
  const std::string length = cat(" of ", describe_length(scenario, plan, context));
  if (!deployment.pool_known())
    return cat("One request", length, " takes ", format_size(plan.request, scenario.view.units));
  if (plan.requests == 0 && scenario.users == 1) return cat("Not one request of ", plural(context, "token"), " fits");
  if (plan.requests < scenario.users) return cat(scenario.users, " requests", length, " do not fit at once");
  return cat(plan.pool_low ? "About " : "At most ", plural(plan.requests, "request"), length,
             plan.requests == 1 ? " fits" : " fit", " at once");
}

std::string caption_of(const Deployment& deployment, const Plan& plan, Verdict verdict, bool gives_speed) {
  const Scenario& scenario = deployment.scenario;
  const Units units = scenario.view.units;
  if (verdict == Verdict::kUnknown) return "Its weights cannot be counted: state them to see how many requests fit.";
  if (verdict == Verdict::kTight) {
    return cat("It may not fit: the pool could be as small as ",
               format_size(std::max(plan.pool_low.value_or(plan.pool), Bytes()), units), ", which holds ",
               plural(sure_requests(plan), "request"), ".");
  }
  if (verdict == Verdict::kFits) {
    return cat("A memory limit", scenario.typical ? "" : " with every request at full length",
               gives_speed ? "." : ", not a promise of speed.");
  }
  const Bytes lacking = shortfall(deployment, plan);
  const std::string room = plan.requests > 0 ? cat("There is room for ", plan.requests, ". ") : "";
  const Lack lack = lack_of(deployment, plan);
  if (lack == Lack::kSystemMemory) {
    return cat("System memory is ", format_size(host_overflow(scenario, plan), units), " short, with ",
               format_size(plan.offloaded.total() * scenario.layout.replicas, units),
               " kept off the devices and room for the system.");
  }
  if (lack == Lack::kEngineLimit) return cat(room, "The engine's settings allow no more.");
  return cat(room, scenario.layout.devices() > 1 ? "The fullest device is " : "It is ", format_size(lacking, units),
             " short",
             plan.weights > plan.memory                  ? ", and the weights alone are too large."
             : device_overflow(scenario, plan) > Bytes() ? ": the stated pool does not fit beside the weights."
                                                         : ".");
}

}  // namespace

std::string describe_length(const Scenario& scenario, const Plan& plan, Count context) {
  const std::string shared = plan.shared_tokens > 0 ? cat("the first ", plan.shared_tokens, " shared") : "";
  if (scenario.typical.value_or(context) >= context)
    return cat(plural(context, "token"), shared.empty() ? "" : cat(" (", shared, ")"));
  return cat("typically ", plural(*scenario.typical, "token"), " (", context, " at most", shared.empty() ? "" : ", ",
             shared, ")");
}

Report start_capacity_report(const Deployment& deployment, const Plan& plan, Count context,
                             const std::optional<Speed>& speed, std::string_view more) {
  const Verdict verdict = verdict_of(deployment, plan);
  const bool runs = speed && verdict != Verdict::kShort;
  std::string caption = caption_of(deployment, plan, verdict, runs);
  if (verdict != Verdict::kShort && runs_from_host(plan) && !deployment.scenario.host.memory) {
    const Bytes kept = plan.offloaded.total() * deployment.scenario.layout.replicas;
    append_item(caption,
                cat("It also needs ", format_size(kept, deployment.scenario.view.units),
                    " of system memory: state yours (ram) to have that checked."),
                " ");
  }
  if (runs) append_item(caption, speed_sentence(speed->estimate), " ");
  if (!more.empty()) append_item(caption, more, " ");
  Report report(cat(headline_of(deployment, plan, context), ": ", describe_scenario(deployment), "."), caption,
                name_of(verdict));
  if (deployment.pool_known()) report.add(memory_bar(deployment, plan));
  note_plan(report, deployment, plan);
  if (runs) report.note("info", speed_basis(speed->pace, speed->estimate));
  return report;
}

void note_plan(Report& report, const Deployment& deployment, const Plan& plan) {
  for (const std::string& guess : plan.guesses) report.note("assumed", guess);
  for (const std::string& note : plan.notes) report.note("info", note);
  note_estimated_memory(report, deployment.scenario.device);
}

Json working_block(Working working, const Plan& plan, const std::optional<Speed>& speed) {
  if (speed && plan.requests > 0) explain_speed(speed->pace, speed->estimate, working);
  return steps_block(working);
}

void note_estimated_memory(Report& report, const Device& device) {
  if (!device.memory_estimated) return;
  report.note("warning", cat("The usable memory of ", device.name, " is estimated. Set memory to what yours reports."));
}

void note_levers(Report& report, const Scenario& scenario) {
  const auto note = [&](std::string_view lever, const std::vector<EngineName>& engines) {
    std::string offered;
    for (const EngineName& engine : engines) append_item(offered, engine.name);
    report.note("info", cat(lever, " is offered by ", offered.empty() ? "research code only" : offered,
                            ". Its quality has to be measured, not calculated."));
  };
  for (const CacheFormat* format : {scenario.key_format, scenario.value_format}) {
    if (format != nullptr && format->bits() < 16) note(cat("The ", format->name, " cache"), engines_offering(*format));
  }
  if (!scenario.eviction.method.empty()) note("Eviction", {});
}

void add_remedies(Report& report, const std::vector<Remedy>& remedies, Units units) {
  if (remedies.empty()) return;
  Json actions;
  for (const Remedy& remedy : remedies) {
    std::string detail = cat("room for ", remedy.requests);
    if (remedy.tokens_per_second) append_item(detail, cat("about ", about(*remedy.tokens_per_second), " tokens/s"));
    if (remedy.system_memory > Bytes())
      append_item(detail, cat("takes ", format_size(remedy.system_memory, units), " of RAM"));
    actions.push(action(remedy.label, detail, remedy.changes));
  }
  report.add(actions_block("remedies", "What would fit", std::move(actions)));
}

std::string row_note(const Model& model, const Scenario& scenario, Count context) {
  std::string note = describe_reach(reach_of(model, context));
  if (is_assumed(model, scenario)) append_item(note, "assumed", "; ");
  return note;
}

}  // namespace kvcalc
