#include "answer/load.hpp"

#include <algorithm>
#include <cmath>

namespace kvcalc {
namespace {

// Of full load. Past it, queues grow steeply, and a small error in the estimate would mean not keeping up at all.
constexpr double kBusiest = 0.8;

// Of the part of the load that `own` replicas of `all` take.
std::optional<speed::Estimate> estimate_part(const Load& load, const speed::Pace& pace, const speed::Lengths& lengths,
                                             Count own, Count all) {
  if (load.rate > 0) return speed::estimate_rate(pace, lengths, load.rate * own.real() / all.real());
  const Count users = all == own ? load.users : ceil_div(load.users, all) * own;
  return speed::estimate_users(pace, lengths, users.real());
}

Service service_of(const Targets& targets, const std::optional<speed::Estimate>& estimate) {
  if (!estimate) return Service::kOverloaded;
  const auto meets = [&](double first_token, double next_token) {
    return first_token <= targets.first_token_seconds.value_or(first_token) &&
           next_token * targets.tokens_per_second.value_or(0) <= 1;
  };
  if (!meets(estimate->first_token.value, estimate->next_token.value)) return Service::kMissed;
  return meets(estimate->first_token.high, estimate->next_token.high) ? Service::kMet : Service::kMarginal;
}

}  // namespace

Served Load::serve(const Deployment& deployment, const Plan& plan) const {
  std::optional<speed::Pace> pace = speed::pace_of(deployment, plan);
  if (!pace) return {};
  std::optional<speed::Estimate> estimate = estimate_part(*this, *pace, lengths_of(deployment, plan, demand), 1, 1);
  Served served{service_of(targets, estimate)};
  if (estimate) served.speed = {*std::move(pace), *std::move(estimate)};
  return served;
}

std::optional<Count> Load::replicas_for_speed(const Deployment& deployment, const Plan& plan, Count most) const {
  const std::optional<speed::Pace> pace = speed::pace_of(deployment, plan);
  if (!pace) return std::nullopt;
  const speed::Lengths lengths = lengths_of(deployment, plan, demand);
  const Count own = deployment.scenario.layout.replicas;
  const double most_rate = rate > 0 ? speed::most_requests_per_second(*pace, lengths) * kBusiest / own.real() : 0;
  const auto suffice = [&](Count replicas) {
    if (rate > most_rate * replicas.real()) return false;
    return Served{service_of(targets, estimate_part(*this, *pace, lengths, own, replicas))}.is_enough();
  };
  if (suffice(own)) return own;
  Count enough = rate > 0 ? most : std::min(most, users);
  if (enough <= own || !suffice(enough)) return std::nullopt;
  const Count overloaded = rate > 0 ? Count(checked::truncate(std::ceil(rate / most_rate))) - 1 : own;
  for (Count too_few = std::max(own, overloaded); enough - too_few > 1;) {
    const Count middle = too_few == overloaded ? too_few + 1 : std::min(too_few * 2, (too_few + enough) / 2);
    (suffice(middle) ? enough : too_few) = middle;
  }
  return enough;
}

Result<Load> load_of(const Question& question, Count context) {
  const Scenario& scenario = question.scenario;
  Load load{.demand = KVCALC_TRY(demand_of(scenario, context)),
            .users = scenario.users,
            .targets = scenario.options<Targets>()};
  if (question.settings["users"].empty() || !question.settings["rate"].empty()) load.rate = load.demand.rate;
  return load;
}

}  // namespace kvcalc
