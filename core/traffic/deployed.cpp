#include "traffic/deployed.hpp"

#include <algorithm>
#include <cmath>

#include "speed/cache_work.hpp"

namespace kvcalc::traffic {

Server make_server(const Footprint& footprint, const Plan& plan, Count max_length) {
  const Batching& batching = plan.batching;
  Server server{.pool_bytes = std::max<std::int64_t>(batching.pool.value_or(plan.pool).value(), 0),
                .cache_bytes = {.fixed = batching.fixed.real()},
                .page_tokens = batching.page_tokens.value(),
                .max_length = max_length.value(),
                .step_tokens = batching.step_tokens.value(),
                .reserves_output = batching.reserves_output};
  if (batching.most_running > 0) {
    server.max_running = static_cast<std::uint32_t>(std::min<Count>(batching.most_running, server.max_running).value());
  }
  for (const auto& [bytes, until] : batching.ramps) server.cache_bytes.add(bytes, until > 0 ? until.value() : kEndless);
  if (batching.ramps.empty() && batching.fixed == Bytes()) server.cache_bytes = speed::held_bytes(footprint);
  return server;
}

// The replay takes a prompt in at once. Where the engine needs several steps for it, all of them are charged.
StepSeconds step_seconds_of(const speed::Pace& pace) {
  return [&pace](speed::Batch batch) {
    const double steps = std::ceil(batch.prompt_tokens / pace.work().step_tokens);
    if (steps <= 1) return pace.step_seconds(batch);
    batch.prompt_tokens /= steps;
    const speed::Batch prompt_alone{.prompt_tokens = batch.prompt_tokens, .prompt_depth = batch.prompt_depth};
    return pace.step_seconds(batch) + ((steps - 1) * pace.step_seconds(prompt_alone));
  };
}

}  // namespace kvcalc::traffic
