#include "engine/serving/facts.hpp"

#include <algorithm>

#include "engine/engine.hpp"
#include "scenario/setting.hpp"

namespace kvcalc {
namespace {

using Role = Tensor::Role;

constexpr Count kMxfp4Block = 32;
constexpr Count kMxfp4BlockBytes = 17;

Result<int> checked_release(const Engine& engine, std::string_view version, Release oldest) {
  const std::optional<int> release = release_of(version);
  if (!release) {
    return refuse_setting("engine-version", "engine-version cannot be ", in_quotes(version),
                          ". It takes a release, such as ", engine.newest_version, ".");
  }
  if (*release >= oldest.number()) return *release;
  return refuse_setting("engine-version", "There are no rules for ", engine.name, " ", in_quotes(version),
                        ", which is too old. Leave engine-version out.");
}

void add_encoder(const Tensor& tensor, const ServingRules& rules, ServingFacts& facts) {
  const bool is_unused = tensor.module.contains("audio") ? rules.without_audio : rules.without_vision;
  (is_unused ? facts.unused_encoders : facts.encoders) += std::min(tensor.stored, Bytes(tensor.parameters() * 2));
}

// Tensor parallelism cuts the side that does not face the residual stream.
void add_adapter(const Tensor& tensor, Count hidden, ServingFacts& facts) {
  AdapterWidths& widths = tensor.role == Role::kExpert ? facts.expert_adapter : facts.dense_adapter;
  const bool is_copied = tensor.role == Role::kLatent || tensor.role == Role::kRouter;
  const Count both = tensor.rows + tensor.columns;
  const Count whole = is_copied ? both : tensor.rows == hidden ? hidden : tensor.columns;
  widths.whole += whole * tensor.copies;
  widths.split += (both - whole) * tensor.copies;
}

bool is_ngram_table(const Tensor& tensor) {
  return tensor.module.ends_with("engram.embed") || tensor.module.ends_with("ngram_embedding");
}

void read_tensors(const Model& model, const ServingRules& rules, ServingFacts& facts) {
  const Architecture& shape = model.architecture;
  facts.expert_input = shape.hidden_size;
  std::vector<Bytes> lone_keys(shape.layers.size());
  std::vector<bool> has_values(shape.layers.size());
  for (const Tensor& tensor : model.weights.tensors) {
    if (tensor.role == Role::kTower) add_encoder(tensor, rules, facts);
    facts.has_ngram_tables |= is_ngram_table(tensor);
    if (rules.hosts_ngram_tables && is_ngram_table(tensor)) facts.host_tables += tensor.stored;
    const auto layer = static_cast<std::size_t>(tensor.layer);
    if (!tensor.linear || tensor.layer < 0 || layer >= shape.layers.size()) continue;
    if (facts.lora_slots > 0) add_adapter(tensor, shape.hidden_size, facts);
    if (tensor.role == Role::kExpert && tensor.rows == shape.expert_width)
      facts.expert_input = std::min(facts.expert_input, tensor.columns);
    facts.has_mxfp4_experts |=
        tensor.role == Role::kExpert && tensor.stored.count() == tensor.parameters() / kMxfp4Block * kMxfp4BlockBytes;
    if (tensor.role != Role::kKeyValue) continue;
    if (tensor.module.ends_with("k_proj")) {
      lone_keys[layer] = tensor.stored;
    } else {
      has_values[layer] = true;
    }
  }
  for (std::size_t layer = 0; layer < lone_keys.size(); ++layer) {
    if (!has_values[layer]) facts.doubled_keys += lone_keys[layer];
  }
}

}  // namespace

bool is_unquantised(const Model& model) { return has_word("bf16 fp16 fp32", model.weights.format); }

Result<Resolved> resolve_serving(const Model& model, const Scenario& scenario, Resolved resolved, ServingRules rules) {
  const auto& options = scenario.options<EngineOptions>();
  const std::vector<const Setting*> own = scenario.engine->settings();
  const auto acts = [&](std::string_view name) { return std::ranges::find(own, name, &Setting::name) != own.end(); };

  ServingFacts facts{.release = KVCALC_TRY(checked_release(*scenario.engine, resolved.version, rules.oldest))};
  if (acts("draft-tokens")) facts.draft = resolve_draft(model, options);
  if (acts("lora-slots")) facts.lora_slots = options.lora_slots;
  if (acts("cpu-offload")) facts.offload = options.offload;
  if (options.text_only && acts("text-only")) rules.without_vision = rules.without_audio = true;
  read_tensors(model, rules, facts);
  facts.copied_encoders = scaled(facts.encoders, options.copies_encoders ? 1 : rules.copied_encoder_share);
  resolved.derived.get<ServingFacts>() = std::move(facts);

  if (resolved.weight_format.empty() && is_unquantised(model) && acts("load-dtype"))
    resolved.weight_format = options.load_format;
  if (resolved.key_format == nullptr)
    resolved.key_format = find_cache_format(resolved.weight_format == "fp32" ? "fp32" : model.cache_scheme);
  return resolved;
}

}  // namespace kvcalc
