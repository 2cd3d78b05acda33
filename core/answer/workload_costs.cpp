#include "answer/workload_costs.hpp"

#include <algorithm>

#include "size/cache.hpp"
#include "speed/bound.hpp"

namespace kvcalc {
namespace {

constexpr double kSecondsInHour = 3600;
constexpr double kMillion = 1e6;

}  // namespace

void add_waste(Workload& workload) {
  const traffic::MeanBytes& mean = workload.mean_bytes = traffic::mean_bytes(workload.source.summary, workload.server);
  const auto waste = [&](double taken) { return taken > mean.used ? 1 - (mean.used / taken) : 0; };
  const double full = workload.server.cache_bytes.at(workload.full_length.value() + (workload.server.page_tokens / 2));
  workload.waste = {waste(full), waste(mean.reserved), waste(mean.paged)};
}

void add_lengths(Workload& workload, const std::vector<Count>& lengths) {
  const Deployment& deployment = workload.deployment;
  const auto held = [&](Count tokens) { return std::max(workload.server.cache_bytes.at(tokens.value()), 1.0); };
  for (const Count tokens : lengths) {
    LengthCosts costs{tokens, whole_cache(deployment.footprint, tokens).bytes, held(tokens) / held(lengths.front())};
    costs.transfer_seconds = costs.cache.real() / deployment.scenario.traffic.network_link.real();
    if (workload.pace) {
      const speed::Work& work = workload.pace->work();
      costs.speed = speed::estimate_users(*workload.pace, {.prompt = tokens.real(), .output = 1}, 1);
      costs.least_token_seconds = speed::least_token_seconds(work, tokens.real());
      if (work.hardware.flops_known) costs.least_first_token_seconds = speed::least_prompt_seconds(work, tokens.real());
    }
    workload.lengths.push_back(costs);
  }
}

void add_costs(Workload& workload) {
  const Scenario& scenario = workload.deployment.scenario;
  double price = scenario.traffic.price;
  for (const Price& listed : scenario.prices) {
    if (price == 0 && listed.device == scenario.device.id) price = listed.hourly;
  }
  workload.hourly_price = price * scenario.layout.devices().real();
  if (price == 0 || !workload.full_speed) return;
  const speed::Lengths& served = workload.full->admission.served;
  const auto add = [&](Cost::Load load, double rate) {
    const double per_request = workload.hourly_price / kSecondsInHour / rate;
    Cost cost{load, rate, per_request, per_request * kMillion / std::max(served.prompt + served.output, 1.0)};
    if (served.output > 0) cost.per_million_output_tokens = per_request * kMillion / served.output;
    workload.costs.push_back(cost);
  };
  if (workload.at_rate && !workload.is_overloaded()) add(Cost::Load::kRate, workload.served_rate());
  add(Cost::Load::kFull, workload.full->rate);
}

}  // namespace kvcalc
