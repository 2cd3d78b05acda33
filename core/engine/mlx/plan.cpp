#include <algorithm>

#include "engine/deployment.hpp"
#include "engine/mlx/families.hpp"
#include "engine/mlx/folder.hpp"
#include "engine/mlx/memory.hpp"
#include "engine/mlx/options.hpp"
#include "engine/mlx/row.hpp"
#include "engine/wired_limit.hpp"

namespace kvcalc::mlx {
namespace {

// A judgement: the working memory was fitted on two models and one prompt length.
constexpr double kLeastWorking = 0.5;
constexpr double kMostWorking = 1.3;

constexpr Count kGroup = 64;  // of a quantised cache
constexpr Count kSmallPromptStep = 512;

Result<> check_machine(const Scenario& scenario) {
  const Device& device = scenario.device;
  if (!device.vendor.empty() && !has_word(kEngine.vendors, device.vendor)) {
    return refuse_setting("device", "mlx-lm is sized on Apple chips only. Name a Mac, or choose llama.cpp.");
  }
  if (scenario.layout.devices() == scenario.layout.replicas) return {};
  return refuse_setting(scenario.layout.pp > 1 ? "pp" : "tp", "mlx-lm is sized on one Mac. Set tp, pp and dp to 1.");
}

Result<> check_cache(const Model& model, const Scenario& scenario, const CacheFormat& format) {
  KVCALC_TRY(check_offered(kEngine, "kv-dtype", format));
  if (scenario.value_format != nullptr && scenario.value_format != &format) {
    return refuse_setting("v-dtype", "mlx-lm keeps keys and values in one type. Set kv-dtype alone.");
  }
  if (!scenario.eviction.method.empty()) {
    return refuse_setting("evict", "mlx-lm's server evicts nothing from a request. Size eviction without an engine.");
  }
  if (format.block_elements == 1) return {};
  bool whole_groups = true;
  for (const LayerKind& kind : model.architecture.kinds) {
    for (const CachePart& part : kind.parts) {
      if (part.holds == CachePart::Holds::kKeysAndValues) whole_groups &= part.key_width.value % kGroup == 0;
    }
  }
  if (whole_groups && can_quantise_cache(model)) return {};
  return refuse_setting("kv-dtype", "mlx-lm cannot quantise this model's cache. It does so only for plain attention ",
                        "with no window, and heads of a multiple of 64. Use ", model.dtype, ".");
}

// The weights and one request's cache of the draft model.
Result<std::pair<Bytes, Bytes>> draft_memory(const Footprint& footprint, const Options& options, Count context) {
  const Model* draft = footprint.model->draft.get();
  if (draft == nullptr || options.draft.empty()) return {};
  if (!draft->draft_method.empty()) {
    return refuse_setting("draft-model", "mlx-lm drafts with a small whole model, not with a draft head.");
  }
  const ServedWeights weights = serve_weights(*draft, KVCALC_TRY(served_format(*draft, "", "")), std::nullopt);
  const Footprint own = KVCALC_TRY(make_footprint(*draft, {}, {.key_format = footprint.key_format}, weights));
  const Held held = held_by_request(own, context, options.prompt_step, nullptr);
  return std::pair(weights.total - weights.towers, held.cache + held.state);
}

// The most requests that fit in `room`, when each of the first `prompts` needs `working` too.
Count most_requests(Bytes room, Bytes request, Bytes working, Count prompts) {
  const Count all_working = std::max<Count>(room / std::max(request + working, Bytes(1)), 0);
  return all_working < prompts ? all_working : (room - working * prompts) / std::max(request, Bytes(1));
}

void add_notes(const Footprint& footprint, const Held& held, bool batches, const Working& working, Plan& plan) {
  if (!batches)
    plan.notes.emplace_back("With a quantised cache or a draft model, mlx-lm serves one request at a time.");
  if (held.scores > Bytes()) {
    plan.notes.push_back(cat("No fused kernel takes in this prompt, so a step holds ", working.size(held.scores),
                             " of attention scores. Fewer batch-tokens lower that."));
  }
  if (footprint.served.towers > Bytes()) {
    plan.notes.push_back(
        cat("mlx-lm does not load the vision and audio encoders (", working.size(footprint.served.towers), ")."));
  }
  plan.notes.emplace_back(
      "mlx-lm's server also keeps the caches of finished requests, ten unless --prompt-cache-size is lower.");
  if (footprint.resolved.version != kEngine.newest_version) {
    plan.notes.push_back(
        cat("This version was not checked. It is sized by the rules of ", kEngine.newest_version, "."));
  }
}

}  // namespace

Result<Resolved> resolve(const Model& model, const Scenario& scenario, Resolved resolved) {
  KVCALC_TRY(check_machine(scenario));
  if (!model.gguf_architecture.empty()) {
    return refuse_setting("engine", "mlx-lm does not load GGUF files. Give the model's config.json, or use llama.cpp.");
  }
  if (!is_loaded(model) && model.cache_guesses.empty()) {
    return refuse_setting("engine", "mlx-lm ", kEngine.newest_version, " does not load ", in_quotes(model.model_type),
                          " models. Try llama.cpp, or size it without an engine.");
  }
  if (resolved.key_format == nullptr) resolved.key_format = find_cache_format(model.dtype);
  KVCALC_TRY(check_cache(model, scenario, *resolved.key_format));
  resolved.weight_format = KVCALC_TRY(served_format(model, resolved.weight_format, options_of(scenario).folder));
  return resolved;
}

Result<Plan> plan(const Footprint& footprint, const Scenario& scenario, Count context, Working* working) {
  KVCALC_TRY(check_machine(scenario));
  const Options options = options_of(scenario);
  const Count step = std::min(options.prompt_step, context);
  const Held held = held_by_request(footprint, context, step, working);
  const auto [draft_weights, draft_cache] = KVCALC_TRY(draft_memory(footprint, options, context));

  const bool batches = footprint.key_format->block_elements == 1 && options.draft.empty();
  const Count limit = batches ? std::max(options.most_requests, options.most_prompts) : 1;
  const Count running = std::min(ceil_div(scenario.users, footprint.layout.pools()), limit);
  const Count prompts = std::min(options.most_prompts, running);
  const Bytes each_prompt = activations(footprint.architecture, step) + held.scores + held.overhang;
  const Bytes kept = scenario.reserve.value_or(Bytes()) + footprint.stages.front().overhead;

  Plan plan{.memory = scenario.device.memory,
            .weights = footprint.weights - footprint.served.towers + draft_weights,
            .runtime = each_prompt * prompts + kept,
            .request = held.cache + held.state + draft_cache,
            .allocated_cache = (held.cache + draft_cache) * running,
            .allocated_state = held.state * running,
            .batching = held.batching};
  const Bytes room = plan.memory - plan.weights - kept;
  const auto requests_with = [&](Bytes needed) {
    const Count most = scenario.kv_pool ? most_requests(*scenario.kv_pool, plan.request, {}, 0)
                                        : most_requests(room, plan.request, needed, options.most_prompts);
    return std::min(most, limit) * footprint.layout.pools();
  };
  plan.pool = scenario.kv_pool.value_or(room - each_prompt * prompts);
  plan.requests = requests_with(each_prompt);
  if (!scenario.kv_pool) {
    plan.pool_low = room - scaled(each_prompt, kMostWorking) * prompts;
    plan.pool_high = room - scaled(each_prompt, kLeastWorking) * prompts;
    plan.requests_low = requests_with(scaled(each_prompt, kMostWorking));
  }
  plan.batching.page_tokens = 1;
  plan.batching.most_running = limit;
  plan.batching.step_tokens = options.prompt_step;
  plan.batching.draft_tokens = options.draft.empty() ? 0 : options.draft_tokens;
  plan.batching.fixed = held.state;

  if (std::string guess = guess_about_type(footprint, scenario, options.folder); !guess.empty()) {
    plan.guesses.push_back(std::move(guess));
  }
  if (!options.draft.empty() && !footprint.model->draft) {
    plan.guesses.emplace_back(
        "The draft model is left out, as it is not known. Give its config or preset as draft-model.");
  }
  if (working == nullptr) return plan;
  if (footprint.weights_known && !scenario.kv_pool) {
    working->add(cat(working->size(plan.memory), " − ", working->size(plan.weights), " of weights − ",
                     working->size(each_prompt * prompts), " to take in ", plural(prompts, "prompt"), " in steps of ",
                     step, kept > Bytes() ? cat(" − ", working->size(kept), " of reserve and overhead") : "", " = ",
                     working->exact(plan.pool), " for the cache"));
  }
  add_notes(footprint, held, batches, *working, plan);
  return plan;
}

std::vector<Proposal> propose(const Deployment& deployment, Count /*context*/) {
  const Scenario& scenario = deployment.scenario;
  const Options options = options_of(scenario);
  const Count users = ceil_div(scenario.users, scenario.layout.pools());
  std::vector<Proposal> proposals;
  Settings changes;
  if (options.most_requests < users) {
    proposals.push_back({cat("Let mlx-lm run ", plural(users, "request")), changes.set("max-requests", digits(users))});
  }
  if (users > 1 && options.most_prompts > 1) {
    proposals.push_back({"Take in one prompt at a time", changes.set("max-prompts", "1")});
  }
  if (options.prompt_step > kSmallPromptStep) {
    proposals.push_back(
        {cat("Take in ", users > 1 ? "one prompt at a time," : "prompts", " in steps of ", kSmallPromptStep),
         changes.set("batch-tokens", digits(kSmallPromptStep))});
  }
  if (std::optional<Proposal> raised = raise_wired_limit(scenario, changes)) proposals.push_back(*std::move(raised));
  return proposals;
}

}  // namespace kvcalc::mlx
