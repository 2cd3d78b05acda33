#include "engine/llamacpp/plan.hpp"

#include "engine/deployment.hpp"
#include "engine/llamacpp/offload.hpp"
#include "engine/ollama/options.hpp"
#include "engine/ollama/row.hpp"
#include "engine/ollama/runner.hpp"
#include "engine/ollama/source.hpp"
#include "engine/wired_limit.hpp"

namespace kvcalc::ollama {
namespace {

constexpr std::string_view kCheckedVersions = "0.24.0 0.40.4";

void add_notes(const Started& started, Count context, Plan& plan) {
  const llamacpp::Server& server = started.server;
  const Scenario& scenario = server.scenario;
  const Model& model = *server.footprint.model;
  if (context > started.slot_context) {
    const bool at_own = started.slot_context == model.context.value;
    plan.notes.push_back(cat("Ollama gives a request ", started.slot_context, " tokens, and cuts a longer one short. ",
                             at_own ? "It never goes past the model's own context." : "Raise OLLAMA_CONTEXT_LENGTH."));
  }
  if (serves_one_request(model)) {
    plan.notes.emplace_back("Ollama serves this family one request at a time, whatever OLLAMA_NUM_PARALLEL says.");
  } else if (server.options.slots) {
    plan.notes.push_back(
        cat("Ollama is started with ", plural(*server.options.slots, "slot"), " (OLLAMA_NUM_PARALLEL)."));
  }
  if (scenario.key_format != nullptr && scenario.key_format != server.footprint.key_format) {
    plan.notes.push_back(cat("This version ignores a ", scenario.key_format->name,
                             " cache unless flash attention is turned on and the model has it."));
  }
  if (!server.options.gpu_layers && !server.devices_hold(server.cells_for_users(started.slot_context), false)) {
    plan.notes.emplace_back(
        "Ollama would start all the same, with part of the model in system memory, and run more slowly.");
  }
  if (!has_word(kCheckedVersions, server.footprint.resolved.version)) {
    plan.notes.push_back(cat("This version was not checked. It is sized by the rules of ",
                             started.runner == Runner::kLlamaServer ? kEngine.newest_version : "0.24.0", "."));
  }
}

}  // namespace

Result<Resolved> resolve(const Model& model, const Scenario& scenario, Resolved resolved) {
  const Runner runner = KVCALC_TRY(runner_of(model, resolved.version));
  if (runner != Runner::kLlamaServer && scenario.options<LlamaCppOptions>().cpu_expert_layers > 0) {
    return refuse_setting("cpu-moe-layers", "Before 0.30, Ollama moves only whole layers. Set gpu-layers instead.");
  }
  if (resolved.key_format != nullptr) KVCALC_TRY(check_offered(kEngine, "kv-dtype", *resolved.key_format));
  if (resolved.key_format == nullptr || !takes_quantised_cache(model, scenario, runner)) {
    resolved.key_format = find_cache_format("fp16");
  }
  if (scenario.value_format != nullptr && scenario.value_format != resolved.key_format) {
    return refuse_setting("v-dtype", "Ollama keeps keys and values in one type. Set kv-dtype alone.");
  }
  if (!scenario.eviction.method.empty()) {
    return refuse_setting("evict", "Ollama allocates its whole cache. Size eviction without an engine.");
  }
  resolved.weight_format = KVCALC_TRY(served_format(model, resolved.weight_format, scenario.options<Options>().model));
  return resolved;
}

Count default_context(const Model& model, const Scenario& scenario) {
  const Count stated = scenario.options<Options>().slot_context.value_or(0);
  if (stated > 0) return model.context.value > 0 ? std::min(stated, model.context.value) : stated;
  return context_by_memory(model, scenario,
                           scenario.engine_version.empty() ? kEngine.newest_version : scenario.engine_version);
}

Result<Plan> plan(const Footprint& footprint, const Scenario& scenario, Count context, Working* working) {
  const Started started = KVCALC_TRY(start(footprint, scenario, context));
  Plan made = llamacpp::plan_server(started.server, started.slot_context, working);
  if (context > started.slot_context) {
    made.requests = 0;
    made.requests_low.reset();
  }
  if (started.runner == Runner::kOwn && made.batching.fixed > Bytes()) {
    made.guesses.emplace_back("Before 0.30, Ollama also keeps checkpoints of recurrent state, which are left out.");
  }
  if (working != nullptr) add_notes(started, context, made);
  return made;
}

std::vector<Proposal> propose(const Deployment& deployment, Count context) {
  Scenario scenario = deployment.scenario;
  std::optional<Count>& slots = scenario.options<LlamaCppOptions>().slots;
  std::optional<Count>& slot_context = scenario.options<Options>().slot_context;
  std::vector<Proposal> proposals;

  // Every placement has the context and slots that the users need, and no more.
  Settings needed;
  if (slot_context || slots.value_or(scenario.users) != scenario.users) {
    slot_context.reset();
    slots = scenario.users;
    needed.set("num-ctx", "auto").set("slots", digits(scenario.users)).set("context", digits(context));
    proposals.push_back({"Give Ollama the context and slots that they need", needed});
  }
  const Result<Started> started = start(deployment.footprint, scenario, context);
  if (!started || started->slot_context < context) return proposals;

  if (std::optional<Proposal> raised = raise_wired_limit(scenario, needed)) proposals.push_back(*std::move(raised));
  const llamacpp::Levers levers{
      .experts = started->runner == Runner::kLlamaServer, .mlps = false, .split = false, .cache_place = false};
  for (Proposal& proposal :
       llamacpp::offload_proposals(started->server, context, levers, *find_cache_format(kEngine.small_cache), needed)) {
    proposals.push_back(std::move(proposal));
  }
  return proposals;
}

}  // namespace kvcalc::ollama
