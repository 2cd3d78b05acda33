#include <algorithm>

#include "engine/deployment.hpp"
#include "engine/llamacpp/offload.hpp"
#include "engine/llamacpp/row.hpp"
#include "engine/wired_limit.hpp"

namespace kvcalc::llamacpp {

std::vector<Proposal> propose(const Deployment& deployment, Count context) {
  const Scenario& scenario = deployment.scenario;
  LlamaCppOptions options = scenario.options<LlamaCppOptions>();
  std::vector<Proposal> proposals;

  // Every placement has the context and slots that the users need, and no more.
  Settings needed;
  if (options.total_context || options.slots.value_or(scenario.users) < scenario.users) {
    options.total_context.reset();
    options.slots = options.unified ? std::max(options.slots.value_or(1), scenario.users) : scenario.users;
    needed.set("ctx-size", "auto").set("slots", digits(*options.slots)).set("context", digits(context));
    proposals.push_back({"Give llama.cpp the context and slots that they need", needed});
  }
  const Result<Build> build = build_of(deployment.footprint.resolved.version);
  const Result<Server> server = start_server(deployment.footprint, scenario, options, build.value_or(Build{}), context);
  if (!server) return proposals;

  if (std::optional<Proposal> raised = raise_wired_limit(scenario, needed)) proposals.push_back(*std::move(raised));
  const Levers levers{.mlps = server->rules.build.moves_mlps};
  for (Proposal& proposal :
       offload_proposals(*server, context, levers, *find_cache_format(kEngine.small_cache), needed)) {
    proposals.push_back(std::move(proposal));
  }
  return proposals;
}

}  // namespace kvcalc::llamacpp
