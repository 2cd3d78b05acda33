#include "answer/remedies.hpp"

#include <algorithm>

#include "answer/home_machine.hpp"
#include "answer/speed.hpp"
#include "answer/variants.hpp"
#include "size/layout.hpp"

namespace kvcalc {
namespace {

constexpr Count kContextStep = 256;

class RemedyFinder {
 public:
  RemedyFinder(const Question& question, const Settings& variant, const Model& model, Count context)
      : question_(question), variant_(variant), model_(model), context_(context) {}

  // Nothing unless the users then surely fit.
  [[nodiscard]] std::optional<Trial> run(std::string label, const Settings& wanted) const {
    Settings all = question_.settings_for(model_);
    all.merge(variant_);
    Settings changes = differences(all, wanted);
    // A change to a setting that the variant itself sets would not reach its row.
    for (const Settings::Entry& entry : changes.entries()) {
      if (!variant_[entry.name].empty()) return std::nullopt;
    }
    all = variant_;
    all.merge(changes);
    const Result<Scenario> scenario = question_.scenario_for(model_, all);
    if (!scenario || changes.entries().empty()) return std::nullopt;
    Result<Deployment> deployment = deploy(model_, *scenario);
    if (!deployment) return std::nullopt;
    Result<Plan> plan = deployment->plan(wanted["context"].empty() ? context_ : scenario->contexts.front());
    if (!plan || sure_requests(*plan) < scenario->users) return std::nullopt;
    if (variant_.entries().empty()) changes.merge(question_.lapses_in(*scenario));
    return Trial{{std::move(label), changes, plan->requests}, *std::move(deployment), *std::move(plan)};
  }

  bool consider(std::string label, const Settings& wanted) {
    std::optional<Trial> trial = run(std::move(label), wanted);
    if (trial) remedies.push_back(std::move(trial->remedy));
    return trial.has_value();
  }

  std::vector<Remedy> remedies;

 private:
  const Question& question_;
  const Settings& variant_;
  const Model& model_;
  Count context_;
};

// A pipeline answers more slowly, so the smallest layout without one is offered before it.
void consider_more_devices(RemedyFinder& finder, const Setup& smallest, const Deployment& deployment, Count context) {
  const auto consider = [&](const Layout& layout) {
    const std::string described = describe_layout(layout);
    finder.consider(cat("Use ", plural(layout.devices(), "device"), described.empty() ? "" : cat(" (", described, ")")),
                    layout_settings(layout).set("kv-pool", ""));
  };
  if (smallest.layout.pp > 1) {
    Deployment unstaged = deployment;
    unstaged.scenario.search_pipelines = false;
    if (const std::optional<Setup> setup = smallest_setup(unstaged, context)) consider(setup->layout);
  }
  consider(smallest.layout);
}

// Tries the mildest loss of precision first.
void consider_formats(RemedyFinder& finder, const Scenario& scenario) {
  const std::string_view cache = eight_bit_cache(scenario);
  const bool cache_is_enough =
      finder.consider(cat("Use ", cache == "fp8" ? "an " : "a ", cache, " cache"), Settings().set("kv-dtype", cache));
  if (scenario.weights || scenario.kv_pool) return;
  for (const std::string_view weights : smaller_weights(scenario)) {
    Settings changes;
    changes.set("weight-dtype", weights);
    if (finder.consider(cat("Use ", weights, " weights"), changes)) return;
    if (!cache_is_enough &&
        finder.consider(cat("Use ", weights, " weights and ", cache, " cache"), changes.set("kv-dtype", cache)))
      return;
  }
}

void consider_larger_device(RemedyFinder& finder, const Scenario& scenario) {
  if (scenario.kv_pool || scenario.device.id.empty() || !scenario.unlike_devices.empty()) return;
  for (Bytes tried = scenario.device.memory;;) {
    const Device* next = nullptr;
    for (const Device& device : devices()) {
      const bool alike = device.vendor == scenario.device.vendor && device.per_machine >= scenario.layout.tp &&
                         device.bandwidth >= scenario.device.bandwidth && !device.memory_estimated;
      if (alike && device.memory > tried && (next == nullptr || device.memory < next->memory)) next = &device;
    }
    if (next == nullptr ||
        finder.consider(cat("Move to ", next->name), Settings().set("device", next->id).set("memory", "")))
      return;
    tried = next->memory;
  }
}

void consider_shorter_requests(RemedyFinder& finder, const Deployment& deployment, Count context) {
  const Count longest = longest_context(deployment, {.sure = true, .most = context, .step = kContextStep});
  if (longest == 0 || longest >= context) return;
  Settings changes;
  const Engine* engine = deployment.scenario.engine;
  if (engine != nullptr && !engine->allocation_setting.empty()) changes.set(engine->allocation_setting, "");
  finder.consider(cat("Limit requests to ", longest, " tokens"), changes.set("context", digits(longest)));
}

// Plain arithmetic has no system memory, but the owner of one card should hear of it before buying another.
Result<std::optional<Remedy>> offload_at_home(const Question& question, const Settings& variant,
                                              const Deployment& deployment, Count context) {
  const Scenario& scenario = deployment.scenario;
  const bool is_too_large = deployment.footprint.stages.front().weights > scenario.device.memory;
  if (scenario.engine != nullptr || scenario.kv_pool || !is_too_large || !is_home_machine(scenario))
    return std::nullopt;
  const Engine* engine = offloading_engine(question.engines);
  if (engine == nullptr) return refuse_setting("engine", "This module has no engines.");

  const Model& model = deployment.model();
  Settings changes;
  changes.set("engine", engine->id).set("context", digits(context));
  if (!scenario.weights && deployment.weights.bits_each() >= kOffloadBelowBits) {
    for (const std::string_view format : split(engine->weight_ladder, ' ')) {
      changes.set("weight-dtype", format);
      if (serve_weights(model, format, {}).bits_each() < kOffloadBelowBits) break;
    }
  }
  Settings all = variant;
  all.merge(changes);
  const Result<Scenario> changed = question.scenario_for(model, all);
  const Result<Deployment> moved = changed ? deploy(model, *changed) : Refusal(changed.error());
  std::optional<Trial> trial = moved ? best_proposal(question, all, *moved, context) : std::nullopt;
  if (!trial || !runs_from_host(trial->plan)) return std::nullopt;
  Remedy& remedy = trial->remedy;
  const std::string_view format = changes["weight-dtype"];
  remedy.label = cat(remedy.label, ", under ", engine->name, format.empty() ? "" : cat(" with ", format, " weights"));
  remedy.changes.merge(changes);
  return std::move(remedy);
}

}  // namespace

Settings layout_settings(const Layout& layout) {
  Settings settings;
  settings.set("tp", digits(layout.tp)).set("pp", digits(layout.pp)).set("dp", digits(layout.dp));
  return settings.set("dcp", digits(layout.dcp)).set("replicas", digits(layout.replicas)).set("pp-layers", "");
}

Settings differences(const Settings& current, const Settings& wanted) {
  const Settings unset = layout_settings({});
  Settings changes;
  for (const auto& [name, text] : wanted.entries()) {
    if (text != (current[name].empty() ? unset[name] : current[name])) changes.set(name, text);
  }
  return changes;
}

std::optional<Trial> best_proposal(const Question& question, const Settings& variant, const Deployment& deployment,
                                   Count context, bool may_cost_speed) {
  const Engine* engine = deployment.scenario.engine;
  if (engine == nullptr || engine->propose == nullptr) return std::nullopt;
  const RemedyFinder finder(question, variant, deployment.model(), context);
  const Result<traffic::Demand> demand = demand_of(deployment.scenario, context);
  std::optional<Trial> fastest;
  for (const Proposal& proposal : engine->propose(deployment, context)) {
    const bool is_free = proposal.costs == Proposal::Costs::kNothing;
    std::optional<Trial> trial =
        is_free || may_cost_speed ? finder.run(proposal.label, proposal.changes) : std::nullopt;
    if (!trial) continue;
    Remedy& remedy = trial->remedy;
    remedy.is_free = is_free;
    if (is_free) return trial;
    remedy.system_memory = trial->plan.offloaded.total() * deployment.scenario.layout.replicas;
    if (const std::optional<Speed> speed = demand ? speed_of(trial->deployment, trial->plan, *demand) : std::nullopt)
      remedy.tokens_per_second = speed->estimate.user_tokens_per_second();
    if (!fastest || remedy.tokens_per_second > fastest->remedy.tokens_per_second) fastest = std::move(trial);
  }
  return fastest;
}

Result<std::vector<Remedy>> find_remedies(const Question& question, const Settings& variant,
                                          const Deployment& deployment, Count context,
                                          const std::optional<Setup>& smallest) {
  const Scenario& scenario = deployment.scenario;
  RemedyFinder finder(question, variant, deployment.model(), context);
  std::optional<Trial> proposed = best_proposal(question, variant, deployment, context);
  if (proposed && proposed->remedy.is_free) return std::vector{std::move(proposed->remedy)};
  // System memory is the usual way out in an engine that is built for it, and a last resort in the others.
  if (proposed && scenario.engine->offloads) finder.remedies.push_back(proposed->remedy);
  if (std::optional<Remedy> at_home = KVCALC_TRY(offload_at_home(question, variant, deployment, context)))
    finder.remedies.push_back(*std::move(at_home));
  if (scenario.kv_pool) finder.consider("Let the pool take the memory that is left", Settings().set("kv-pool", ""));
  if (smallest) consider_more_devices(finder, *smallest, deployment, context);
  consider_formats(finder, scenario);
  consider_larger_device(finder, scenario);
  consider_shorter_requests(finder, deployment, context);
  if (proposed && !scenario.engine->offloads) finder.remedies.push_back(proposed->remedy);
  return std::move(finder.remedies);
}

}  // namespace kvcalc
