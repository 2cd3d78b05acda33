#include "answer/diagnosis.hpp"

#include <algorithm>
#include <cmath>

#include "answer/fit.hpp"
#include "scenario/setting.hpp"

namespace kvcalc {
namespace {

using enum Failure::Kind;
using enum Fix::Basis;

constexpr double kPrintedWithin = 0.005 * (1 << 30);  // engines print GiB to two places
constexpr Count kContextStep = 256;
// Chosen, not measured. Shares are in hundredths.
constexpr int kUsualShare = 90;
constexpr int kHighestShare = 95;
constexpr int kShareStep = 5;
constexpr Count kUsualRequests = 256;
constexpr Count kSmallStep = 2048;
constexpr Count kUsualMicroBatch = 512;
constexpr double kRequestTolerance = 0.1;

int hundredths(double share) { return static_cast<int>(std::floor(std::clamp(share, 0.0, 2.0) * 100 + 1e-6)); }
Count whole(std::optional<double> number) { return checked::truncate(number.value_or(0)); }

class Doctor {
 public:
  Doctor(const Failure& failure, const Question& question, const Settings& measured)
      : failure_(failure), question_(question), measured_(measured) {}

  Diagnosis run() && {
    const std::optional<Plan> plan = plan_with(measured_);
    if (failure_.kind == kLengthPastPool && failure_.needed && plan) {
      found_.is_another_model = std::abs(plan->request.real() / *failure_.needed - 1) > kRequestTolerance;
    }
    found_.is_unforeseen = starts({}).value_or(false);
    add_direct();
    const bool has_other_cause = failure_.kind == kSystemMemory || failure_.kind == kNotMemory;
    if (!has_other_cause && failure_.kind != kLengthPastModel && !found_.is_another_model) add_planned();
    std::ranges::stable_sort(found_.fixes, {}, [](const Fix& fix) { return fix.basis == kUsual; });
    return std::move(found_);
  }

 private:
  void add_direct() {
    switch (failure_.kind) {
      case kLengthPastPool:
        return fit_length();
      case kLengthPastModel:
        return limit_length(whole(failure_.limit), false);
      case kMemoryInUse:
        return leave_room();
      case kStateBlocks:
        return add(cat("Run at most ", plural(whole(failure_.limit), "request"), " at once"), "max-requests",
                   whole(failure_.limit), kLogged);
      case kStateSlots:
        return add(cat("Keep ", plural(whole(failure_.asked) * users(), "state slot")), "state-slots",
                   whole(failure_.asked) * users(), kLogged);
      case kNoPool:
        raise_share();
        return shrink_step();
      case kProfiling:
        return shrink_step();
      case kGraphs:
        lower_share();
        return try_out("Capture no CUDA graphs, which is slower", Settings().set("graphs", "off"));
      case kSampler:
        halve_requests();
        return lower_share();
      case kCache:
      case kServing:
      case kSomewhere:
        lower_share();
        return failure_.kind == kCache ? halve_allocation() : shrink_step();
      default:
        return;
    }
  }

  void fit_length() {
    const double pool = failure_.available.value_or(0);
    // The pool is printed rounded, and varies a little from one start to the next.
    const double sure = pool > 0 ? 1 - (kPrintedWithin / pool) : 1;
    const Count longest = scaled(whole(failure_.limit), sure);
    limit_length(longest < kContextStep ? longest : longest / kContextStep * kContextStep, true);
    const std::optional<double> share = parse_share(question_.settings["memory-share"]);
    if (!share || !failure_.needed || !knows_device()) return;
    const double lacking = *failure_.needed - pool + (2 * kPrintedWithin);
    const int enough = hundredths(*share + (lacking / question_.scenario.device.memory.real())) + 1;
    if (enough <= kHighestShare) found_.fixes.insert(found_.fixes.begin(), share_fix("Raise", enough, kLogged));
  }

  void limit_length(Count tokens, bool keeps_pool) {
    if (tokens <= 0) return;
    found_.fixes.push_back({cat("Limit requests to ", plural(tokens, "token")),
                            Settings().set("context", digits(tokens)), kLogged, keeps_pool});
  }

  void leave_room() {
    if (!failure_.available || failure_.total.value_or(0) <= 0) return;
    const int free = hundredths((*failure_.available - kPrintedWithin) / *failure_.total);
    Fix fix = share_fix("Lower", free, kLogged);
    const std::optional<bool> is_enough = starts(fix.changes);
    if (!is_enough) fix.basis = kUsual;
    if (free > 0 && is_enough.value_or(true)) found_.fixes.push_back(std::move(fix));
  }

  [[nodiscard]] int share() const {
    const std::optional<double> stated = parse_share(question_.settings["memory-share"]);
    return stated ? hundredths(*stated) : kUsualShare;
  }

  static Fix share_fix(std::string_view verb, int share, Fix::Basis basis) {
    const std::string text = decimal(share / 100.0, 2);
    return {cat(verb, " the memory share to ", text), Settings().set("memory-share", text), basis};
  }

  void raise_share() {
    const int least = std::max(failure_.limit ? hundredths(*failure_.limit) : share(), 1);
    const bool can_predict = starts({}).has_value() && !found_.is_unforeseen;
    int next = can_predict ? least + 1 : std::min(least + kShareStep, kHighestShare);
    for (; next > least && next <= kHighestShare; ++next) {
      const Fix fix = share_fix("Raise", next, kUsual);
      if (starts(fix.changes).value_or(true)) return try_out(fix.label, fix.changes);
    }
  }

  void lower_share() {
    const Fix fix = share_fix("Lower", share() - kShareStep, kUsual);
    if (share() > kShareStep) try_out(fix.label, fix.changes);
  }

  void shrink_step() {
    const Count stated = parse_tokens(question_.settings["batch-tokens"]).value_or(2 * kSmallStep);
    const Count step = std::max<Count>(stated / 2, 1);
    try_out(cat("Take in ", step, " tokens a step"), Settings().set("batch-tokens", digits(step)));
    const Count batch = std::max<Count>(parse_tokens(question_.settings["ubatch"]).value_or(kUsualMicroBatch) / 2, 1);
    try_out(cat("Compute ", batch, " tokens together"), Settings().set("ubatch", digits(batch)));
  }

  void halve_requests() {
    const Count running = failure_.asked ? whole(failure_.asked)
                                         : parse_tokens(question_.settings["max-requests"]).value_or(kUsualRequests);
    const Count fewer = std::max(running / 2, users());
    if (fewer >= running) return;
    try_out(cat("Run at most ", plural(fewer, "request"), " at once"), Settings().set("max-requests", digits(fewer)));
  }

  void halve_allocation() {
    const Engine* engine = question_.scenario.engine;
    const std::string_view setting = engine == nullptr ? "" : engine->allocation_setting;
    const Count half = parse_tokens(question_.settings[setting]).value_or(0) / 2;
    if (half == 0) return;
    try_out(cat("Allocate a cache of ", half, " tokens"), Settings().set(setting, digits(half)).set("context", ""));
  }

  void add(std::string label, std::string_view setting, Count value, Fix::Basis basis) {
    if (value > 0) found_.fixes.push_back({std::move(label), Settings().set(setting, digits(value)), basis});
  }

  // Offers a change to a setting that the engine has, unless it is predicted to fail too.
  void try_out(std::string label, const Settings& changes) {
    const Engine* engine = question_.scenario.engine;
    if (engine == nullptr || find_engine_setting(*engine, changes.entries().front().name) == nullptr) return;
    // A pool of a stated size does not follow the share.
    if (!changes["memory-share"].empty() && !question_.settings["kv-pool"].empty()) return;
    const std::optional<bool> is_enough = starts(changes);
    if (!is_enough.value_or(true)) return;
    found_.fixes.push_back({std::move(label), changes, is_enough && !found_.is_unforeseen ? kPredicted : kUsual});
  }

  // What the Plan view would offer, from the log's pool where there is one.
  void add_planned() {
    Question asked = question_;
    if (asked.models.empty() || (!knows_device() && measured_["kv-pool"].empty())) return;
    asked.settings.merge(measured_);
    const Result<Scenario> scenario = read_scenario(asked.settings, asked.engines);
    if (scenario) asked.scenario = *scenario;
    Result<Fit> fit = make_fit(asked);
    if (!scenario || !fit || fit->plan.requests > 0) return;
    for (Remedy& remedy : fit->remedies) {
      const auto clears_pool = [](const Settings::Entry& entry) { return entry.name == "kv-pool"; };
      const auto is_offered = [&](const Fix& fix) { return !fix.changes["context"].empty(); };
      const bool keeps_pool = scenario->kv_pool && std::ranges::none_of(remedy.changes.entries(), clears_pool);
      if (!remedy.changes["context"].empty() && std::ranges::any_of(found_.fixes, is_offered)) continue;
      if (keeps_pool || knows_device()) {
        found_.fixes.push_back({std::move(remedy.label), std::move(remedy.changes), kPredicted, keeps_pool});
      }
    }
  }

  [[nodiscard]] Count users() const { return question_.scenario.users; }
  [[nodiscard]] bool knows_device() const {
    return !question_.settings["device"].empty() || !question_.settings["memory"].empty();
  }

  [[nodiscard]] std::optional<Plan> plan_with(const Settings& changes) const {
    if (question_.models.empty()) return std::nullopt;
    Question changed = question_;
    const Result<Scenario> scenario = question_.scenario_for(question_.models.front(), changes);
    if (!scenario) return std::nullopt;
    changed.scenario = *scenario;
    const Result<Deployment> deployment = deploy(question_.models.front(), *scenario);
    if (!deployment || !deployment->pool_known()) return std::nullopt;
    Result<Plan> plan = deployment->plan(changed.context());
    return plan ? std::optional(*std::move(plan)) : std::nullopt;
  }

  // Nothing where it cannot be predicted.
  [[nodiscard]] std::optional<bool> starts(const Settings& changes) const {
    if (!knows_device() || found_.is_another_model) return std::nullopt;
    return plan_with(changes).transform([](const Plan& plan) { return plan.requests > 0; });
  }

  const Failure& failure_;
  const Question& question_;
  const Settings& measured_;
  Diagnosis found_;
};

}  // namespace

Diagnosis diagnose(const Failure& failure, const Question& question, const Settings& measured) {
  return Doctor(failure, question, measured).run();
}

}  // namespace kvcalc
