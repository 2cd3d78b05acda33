#include "answer/runnable.hpp"

#include <algorithm>
#include <utility>

#include "answer/home_machine.hpp"
#include "answer/load.hpp"
#include "answer/remedies.hpp"
#include "answer/variants.hpp"

namespace kvcalc {
namespace {

constexpr Count kContextStep = 1024;
constexpr double kCoarseBelowBits = 4;

// One precision, to be tried on every model.
struct Rung {
  Settings changes;
  Scenario scenario;
};

Result<std::vector<Rung>> ladder_of(const Question& question, Count context) {
  Settings base;
  base.set("context", digits(context));
  std::vector<Rung> ladder{{base, KVCALC_TRY(question.scenario_for({}, base))}};
  const Scenario own = ladder.front().scenario;
  if (!own.weight_format.empty()) return ladder;
  const bool has_ladder = own.engine != nullptr && !own.engine->weight_ladder.empty();
  for (const std::string_view format : has_ladder ? split(own.engine->weight_ladder, ' ') : smaller_weights(own)) {
    base.set("weight-dtype", format);
    ladder.push_back({base, KVCALC_TRY(question.scenario_for({}, base))});
  }
  return ladder;
}

class Placer {
 public:
  Placer(const Question& question, const Load& load, Count context, const Model& model)
      : question_(question), load_(load), context_(context), model_(model) {}

  // The finest precision that the devices hold wins, down to 4 bits. Then system memory is tried, before coarser ones.
  std::optional<Runnable> place(const std::vector<Rung>& ladder) {
    std::vector<std::pair<const Rung*, Deployment>> for_offload;
    const auto offload = [&]() -> std::optional<Runnable> {
      for (const auto& [rung, deployment] : std::exchange(for_offload, {})) {
        if (std::optional<Runnable> run = with_proposal(*rung, deployment)) return run;
      }
      return std::nullopt;
    };
    Bytes as_stored;
    for (const Rung& rung : ladder) {
      Result<Deployment> deployment = deploy(model_, rung.scenario);
      if (!deployment || !deployment->footprint.weights_known) continue;
      const Bytes weights = deployment->weights.total;
      if (as_stored > Bytes() && !is_worth_quantising(as_stored, weights)) continue;
      if (as_stored == Bytes()) as_stored = weights;
      const double bits = deployment->weights.bits_each();
      if (std::optional<Runnable> run = bits < kCoarseBelowBits ? offload() : std::nullopt) return run;
      if (weights > all_memory(rung.scenario)) {
        was_sized = true;
        continue;
      }
      const Result<Plan> plan = deployment->plan(context_);
      was_sized |= plan.has_value();
      if (!plan) continue;
      if (sure_requests(*plan) >= load_.users) {
        if (std::optional<Runnable> run = if_fast_enough(rung.changes, *deployment, *plan)) return run;
      } else if (bits < kOffloadBelowBits || ladder.size() == 1) {
        for_offload.emplace_back(&rung, *std::move(deployment));
      }
    }
    return offload();
  }

  bool was_sized = false;
  bool has_fitted = false;

 private:
  // No engine holds more weights than this; the margin is for towers that it leaves out.
  [[nodiscard]] static Bytes all_memory(const Scenario& scenario) {
    Bytes memory = scenario.unlike_devices.empty() ? scenario.device.memory * scenario.layout.devices() : Bytes();
    for (const Device& device : scenario.unlike_devices) memory += device.memory;
    return scaled(std::max(memory, scenario.device.shared) + scenario.host.memory.value_or(Bytes()), 1.25);
  }

  std::optional<Runnable> with_proposal(const Rung& rung, const Deployment& deployment) {
    const bool may_offload = rung.scenario.host.memory.has_value();
    const std::optional<Trial> trial = best_proposal(question_, rung.changes, deployment, context_, may_offload);
    if (!trial) return std::nullopt;
    Settings changes = rung.changes;
    changes.merge(trial->remedy.changes);
    std::optional<Runnable> run = if_fast_enough(changes, trial->deployment, trial->plan);
    if (run && trial->remedy.is_free) run->step_needed = trial->remedy.label;
    return run;
  }

  std::optional<Runnable> if_fast_enough(const Settings& changes, const Deployment& deployment, const Plan& plan) {
    has_fitted = true;
    Served served = load_.serve(deployment, plan);
    if (served.service == Service::kMissed) return std::nullopt;
    const Count own = std::max(model_.longest_context(), context_);
    const Count longest = longest_context(deployment, {.sure = true, .most = own, .step = kContextStep});
    using enum Runnable::Tier;
    const Runnable::Tier tier = deployment.weights.bits_each() < kCoarseBelowBits ? kCoarse
                                : runs_from_host(plan)                            ? kOffloaded
                                                                                  : kOnDevice;
    Settings choice = differences(question_.settings, changes);
    if (const Engine* engine = deployment.scenario.engine) choice.set("engine", engine->id);  // it may be ours
    return Runnable{.model = &model_,
                    .parameters = count_parameters(model_),
                    .changes = std::move(choice),
                    .weight_format = deployment.footprint.resolved.weight_format,
                    .cache_format = deployment.footprint.key_format,
                    .weights = deployment.weights.total,
                    .offloaded = plan.offloaded,
                    .estimate = served.speed ? std::optional(std::move(served.speed->estimate)) : std::nullopt,
                    .longest_context = std::max(longest, context_),
                    .tier = tier,
                    .reach = reach_of(model_, context_),
                    .is_assumed = is_assumed(model_, deployment.scenario) || !plan.guesses.empty()};
  }

  const Question& question_;
  const Load& load_;
  Count context_;
  const Model& model_;
};

void sort_runs(std::vector<Runnable>& runs, std::string_view order) {
  std::ranges::stable_sort(runs, std::greater(), [](const Runnable& run) { return run.parameters.total; });
  if (order == "date") {
    std::ranges::stable_sort(runs, std::greater(),
                             [](const Runnable& run) { return std::string_view(run.model->released); });
  } else if (order == "speed") {
    std::ranges::stable_sort(runs, std::greater(), [](const Runnable& run) {
      return run.estimate ? run.estimate->user_tokens_per_second() : 0;
    });
  }
}

}  // namespace

Result<RunnableList> list_runnable(const Question& question, std::span<const Model> models) {
  const Count context = question.context();
  const std::vector<Rung> ladder = KVCALC_TRY(ladder_of(question, context));
  Load load = KVCALC_TRY(load_of(question, context));
  load.rate = 0;  // even a trace's own
  RunnableList list{.scenario = ladder.front().scenario, .context = context};
  for (const Model& model : models) {
    if (reach_of(model, context).is == Reach::Is::kPastLongest) {
      list.too_short += 1;
      continue;
    }
    Placer placer(question, load, context, model);
    if (std::optional<Runnable> run = placer.place(ladder)) {
      list.runs.push_back(*std::move(run));
    } else {
      (placer.has_fitted ? list.too_slow : placer.was_sized ? list.too_large : list.refused) += 1;
    }
  }
  // A setting that no model can run under is the user's to mend, and the first model's refusal says how.
  if (!models.empty() && list.refused + list.too_short == count_of(models) && list.refused > 0)
    KVCALC_TRY(KVCALC_TRY(deploy(models.front(), list.scenario)).plan(context));
  sort_runs(list.runs, question.scenario.options<ListOrder>().by);
  return list;
}

}  // namespace kvcalc
