#include "engine/serving/serving.hpp"

#include <algorithm>

#include "engine/deployment.hpp"
#include "size/layout.hpp"

namespace kvcalc {
namespace {

using Holds = CachePart::Holds;

constexpr std::string_view kWayOut = " Set engine to none for plain arithmetic.";

// Whether tensor parallelism would cut through the blocks of a matrix that share a scale.
bool cuts_scale_blocks(const Serving& serving, Count width, Count tp) {
  const Count block = serving.footprint.model->weights.scale_block;
  const bool as_stored = serving.weight_format().empty();
  return block > 0 && as_stored && tp > 1 && width % block == 0 && width % (block * tp) != 0;
}

Result<> check_weights(const Serving& serving, std::string_view engine) {
  const Architecture& architecture = serving.architecture();
  const bool has_experts = architecture.experts > 0;
  const Count width = has_experts ? architecture.expert_width : architecture.mlp_width;
  const Count tp = serving.layout().tp;
  if (serving.spreads_whole_experts() || !cuts_scale_blocks(serving, width, tp)) return {};
  std::string valid;
  for (const Count size : valid_tp_sizes(architecture)) {
    if (!cuts_scale_blocks(serving, width, size)) append_item(valid, digits(size));
  }
  return refuse_setting("tp", engine, " cannot split ", width, " MLP channels over tp ", tp,
                        ": it would cut the FP8 blocks of ", serving.footprint.model->weights.scale_block,
                        ". Valid sizes are ", valid, has_experts ? "; or turn expert-parallel on." : ".");
}

Result<> check_device(const Serving& serving, std::string_view engine) {
  const Device& device = serving.device();
  if (device.vendor.empty() || has_word(serving.scenario.engine->vendors, device.vendor) || serving.scenario.kv_pool)
    return {};
  return refuse_setting("engine", "There is no rule for ", engine, " on the ", device.name,
                        ". Give kv-pool from its log, or set engine to none for plain arithmetic.");
}

Result<> check_cache(const Serving& serving, std::string_view engine) {
  const Footprint& footprint = serving.footprint;
  const CacheFormat& format = *footprint.key_format;
  KVCALC_TRY(check_offered(*serving.scenario.engine, "kv-dtype", format));
  if (footprint.value_format != &format) {
    return refuse_setting("v-dtype", engine, " stores keys and values alike. Leave v-dtype out.");
  }
  if (format.name == "fp32" && serving.weight_format() != "fp32") {
    return refuse_setting("kv-dtype", engine, " keeps an fp32 cache only with weight-dtype fp32.");
  }
  const Device& device = serving.device();
  const bool needs_fp8 = format.name == "fp8" && serving.scenario.engine->id == "trtllm";
  if (!device.id.empty() && (format.name == "nvfp4" ? !device.fp4 : needs_fp8 && !device.fp8)) {
    return refuse_setting("kv-dtype", engine, " has no ", format.name, " cache on the ", device.name, ".");
  }
  if (!footprint.eviction.method.empty()) return refuse_setting("evict", engine, " evicts no tokens.", kWayOut);
  return {};
}

Result<> check_layers(const Serving& serving, std::string_view engine) {
  if (has_compressed_rule(*serving.footprint.model, *serving.scenario.engine, serving.facts().release) &&
      !serving.scenario.window) {
    if (serving.footprint.key_format->name == "fp8") return {};
    return refuse_setting("kv-dtype", "The rule for this model in ", engine,
                          " is for its fp8 cache. Leave kv-dtype out.");
  }
  bool caches = false;
  for (const LayerKind& kind : serving.architecture().kinds) {
    for (const CachePart& part : kind.parts) {
      caches = true;
      if (part.stride == 1 && !(part.is_attention() && part.is_state())) continue;
      return refuse_setting("engine", "There is no rule yet for how ", engine, " pages this model's ", kind.name,
                            " layers.", kWayOut);
    }
  }
  if (caches) return {};
  return refuse_setting("engine", "This model caches nothing, so ", engine, " makes no pool for it.", kWayOut);
}

void note_version(const Serving& serving, Plan& plan) {
  const Scenario& scenario = serving.scenario;
  const std::string_view newest = scenario.engine->newest_version;
  // Two numbers stand for every patch of that release.
  const int slack = std::ranges::count(newest, '.') == 1 ? 999 : 0;
  if (serving.facts().release > release_of(newest).value_or(0) + slack) {
    plan.notes.push_back(
        cat("These are the rules of ", scenario.engine->name, " ", newest, ", the newest version that was checked."));
  }
}

}  // namespace

const CachePart* Serving::find_part(Holds holds) const {
  for (const LayerKind& kind : architecture().kinds) {
    for (const CachePart& part : kind.parts) {
      if (part.holds == holds) return &part;
    }
  }
  return nullptr;
}

bool Serving::has_state() const { return find_part(Holds::kState) || find_part(Holds::kConvolution); }

Count Serving::draft_layers() const {
  if (options().draft_tokens == 0 || scenario.engine->id == "trtllm") return 0;
  return options().draft_layers.value_or(std::max<Count>(architecture().draft_layers, 1));
}

bool Serving::spreads_whole_experts() const {
  if (architecture().experts == 0) return false;
  return layout().dp > 1 ||
         options().expert_parallel.value_or(cuts_scale_blocks(*this, architecture().expert_width, layout().tp));
}

bool is_unquantised(const Model& model) { return has_word("bf16 fp16 fp32", model.weights.format); }

bool has_compressed_rule(const Model& model, const Engine& engine, int release) {
  return model.family == "deepseek_v4" && has_rule(engine, release, Rule::kTokensFromConcurrency);
}

bool is_switched(const Device& device) {
  return device.id.empty() ? device.memory >= kGiB * 70 : device.bandwidth >= 3e12;
}

bool is_server_blackwell(const Device& device) {
  return device.vendor == "nvidia" && device.fp4 && is_switched(device);
}

Result<Resolved> resolve_serving(const Model& model, const Scenario& scenario, Resolved resolved) {
  const Engine& engine = *scenario.engine;
  const std::optional<int> release = release_of(resolved.version);
  if (!release) {
    return refuse_setting("engine-version", "engine-version cannot be ", in_quotes(resolved.version),
                          ". It takes a release, such as ", engine.newest_version, ".");
  }
  if (!has_rule(engine, *release, Rule::kChecked)) {
    return refuse_setting("engine-version", "There are no rules for ", engine.name, " ", in_quotes(resolved.version),
                          ", which is too old. Leave engine-version out.");
  }
  ServingFacts facts{.release = *release, .expert_input = model.architecture.hidden_size};
  for (const Tensor& tensor : model.weights.tensors) {
    facts.has_encoders |= tensor.role == Tensor::Role::kTower;
    if (tensor.role != Tensor::Role::kExpert || !tensor.linear || tensor.rows != model.architecture.expert_width)
      continue;
    facts.expert_input = std::min(facts.expert_input, tensor.columns);
  }
  resolved.derived.get<ServingFacts>() = facts;
  if (resolved.weight_format.empty() && is_unquantised(model))
    resolved.weight_format = scenario.options<EngineOptions>().load_format;
  if (resolved.key_format == nullptr && has_compressed_rule(model, engine, *release))
    resolved.key_format = find_cache_format("fp8");
  if (resolved.key_format == nullptr) {
    resolved.key_format = find_cache_format(resolved.weight_format == "fp32" ? "fp32" : model.cache_scheme);
  }
  return resolved;
}

std::vector<Proposal> propose_serving(const Deployment& deployment, Count context) {
  const Scenario& scenario = deployment.scenario;
  const auto& options = scenario.options<EngineOptions>();
  const Count wanted = ceil_div(scenario.users, scenario.layout.pools());
  std::vector<Proposal> proposals;
  Settings lifted;
  lifted.set("max-requests", digits(std::max(wanted, options.max_requests.value_or(0))));
  proposals.push_back(
      {cat("Let ", plural(wanted, "request"), " run at once"), Settings().set("max-requests", digits(wanted))});
  if (options.pool_tokens && *options.pool_tokens < wanted * context)
    proposals.push_back({"Lift the limit on the pool's tokens", Settings(lifted).set("pool-tokens", "")});
  if (options.memory_share)
    proposals.push_back(
        {cat("Use ", scenario.engine->name, "'s default share of memory"), lifted.set("memory-share", "")});
  return proposals;
}

Result<Plan> plan_fullest_stage(const Serving& serving, const StagePlanner& planner, Working* working) {
  for (const auto check : {check_device, check_layers, check_cache, check_weights}) {
    KVCALC_TRY(check(serving, serving.scenario.engine->name));
  }
  const std::vector<Stage>& stages = serving.footprint.stages;
  std::size_t fullest = 0;
  Plan plan = planner(serving, stages.front(), stages.size() == 1 ? working : nullptr);
  for (std::size_t index = 1; index < stages.size(); ++index) {
    if (repeats_earlier_stage(stages, index)) continue;
    Plan other = planner(serving, stages[index], nullptr);
    if (std::pair(other.max_concurrency, other.pool) >= std::pair(plan.max_concurrency, plan.pool)) continue;
    plan = std::move(other);
    fullest = index;
  }
  if (working == nullptr) return plan;
  if (stages.size() > 1) {
    working->add(
        cat("Stage ", static_cast<int>(fullest) + 1, " of ", count_of(stages), " is the fullest, and decides."));
    plan = planner(serving, stages[fullest], working);
  }
  note_version(serving, plan);
  return plan;
}

void note_kept_windows(const Serving& serving, bool frees_windows, Plan& plan) {
  const bool has_windows = std::ranges::any_of(serving.architecture().kinds, [](const LayerKind& kind) {
    return std::ranges::any_of(kind.parts, [](const CachePart& part) { return part.span.value > 0; });
  });
  if (!has_windows || frees_windows) return;
  plan.notes.push_back(cat(serving.scenario.engine->name, " caches this model's window layers at full length."));
}

void count_requests(const Serving& serving, Count by_memory, Count at_lowest, Count most_running, Plan& plan,
                    Working* working) {
  const Count pools = serving.layout().pools();
  const auto running = [&](Count held) { return std::clamp<Count>(held, 0, std::max<Count>(most_running, 0)) * pools; };
  plan.requests = running(by_memory);
  if (plan.pool_low) plan.requests_low = running(std::min(at_lowest, by_memory));
  plan.batching.most_running = most_running;
  plan.batching.draft_tokens = serving.options().draft_tokens;
  plan.batching.spreads_experts = serving.spreads_whole_experts();
  plan.batching.graphs = serving.options().graphs;
  if (working == nullptr) return;
  if (by_memory > most_running) {
    plan.notes.push_back(cat("Memory would hold ", by_memory, " requests in a pool, but ",
                             serving.scenario.engine->name, " runs at most ", most_running,
                             " at once. The setting max-requests changes that."));
    working->add(cat("At most ", most_running, " run at once"));
  }
  if (pools > 1) working->add(cat(plan.requests / pools, " in each of ", pools, " pools = ", plan.requests));
}

}  // namespace kvcalc
