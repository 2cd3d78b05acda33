#include "read/config/unread_keys.hpp"

#include <string>

namespace kvcalc {
namespace {

// Parts of keys' names.
constexpr std::string_view kAboutCache =
    "kv key_value window sliding swa_ local_att global_ layer_type block_type _layers layer_ids layer_indices pattern "
    "interval every_n sparse_att index_ indexer compress mamba ssm linear_ conv recurren state_ lora_rank latent "
    "_heads "
    "head_dim head_size chunk cache cross_ hybrid use_cla mla loop _passes multi_query attention_type attn_type "
    "attn_config "
    "attention_config sink_tok evict retention";
constexpr std::string_view kAboutWeights = "_experts expert_hidden expert_inter moe_inter ngram_vocab draft_vocab";
constexpr std::string_view kHarmless =
    "use_cache cache_impl feed_forward mamba_chunk kernel_mode kernels rope rotary theta dropout pdrop multiplier _eps "
    "init time_step _dt_ scal norm mtp nextn bias quant compression_config token_id dtype _version _name architectures "
    "model_type auto_map _act label output_ return_ router kvcalc_ pruned_ unsloth pretraining_tp loss compressor "
    "activation";
// Objects whose own keys are checked too.
constexpr std::string_view kNestedSettings = "moe dsa kv_sharing";
constexpr int kMostNamed = 12;

bool has_part(std::string_view key, std::string_view parts) {
  while (!parts.empty()) {
    if (key.contains(take_until(parts, ' '))) return true;
  }
  return false;
}

// Configs are full of features that are switched off.
bool is_set(JsonView value) {
  return value.boolean().value_or(false) || value.number().value_or(0) != 0 || !value.text().empty() ||
         value.size() > 0;
}

class KeyList {
 public:
  void add(std::string_view key) {
    if (count_ < kMostNamed) append_item(names_, in_quotes(key));
    if (count_++ == kMostNamed) names_ += " and more";
  }
  [[nodiscard]] bool is_full() const { return count_ > kMostNamed; }
  void report(std::vector<std::string>& guesses, std::string_view what) const {
    if (count_ > 0) guesses.push_back(cat("Not understood, and left out in sizing the ", what, ": ", names_, "."));
  }

 private:
  std::string names_;
  int count_ = 0;
};

}  // namespace

void name_unread_keys(const Scope& decoder, bool every_key, Model& model) {
  KeyList cache;
  KeyList weights;
  const auto check = [&](JsonView section, std::string_view prefix = {}) {
    for (const auto& [own_key, value] : section.members()) {
      if (cache.is_full()) return;
      const std::string key = cat(prefix, own_key);
      if (!is_set(value) || key.empty() || key[0] == '_') continue;
      const bool about_weights = has_part(key, kAboutWeights);
      if (!every_key && !about_weights && !has_part(key, kAboutCache)) continue;
      if (!has_part(key, kHarmless) && !decoder.mentions(key)) (about_weights ? weights : cache).add(key);
    }
  };
  check(decoder.section());
  for (const std::string_view key : split(kNestedSettings, ' ')) {
    if (decoder.mentions(key)) check(decoder.section()[key], cat(key, "."));
  }
  for (const auto& layer : decoder.section()["per_layer_config"].members()) {
    every_key = true;
    check(layer.value);
  }
  cache.report(model.cache_guesses, "cache");
  weights.report(model.weight_guesses, "weights");
}

}  // namespace kvcalc
