#include "read/config/config.hpp"

#include "read/config/family.hpp"
#include "read/config/layers.hpp"
#include "read/config/scope.hpp"
#include "read/config/tensors.hpp"
#include "read/config/unread_keys.hpp"

namespace kvcalc {
namespace {

void add_sentence(std::vector<std::string>& sentences, std::string_view sentence) {
  if (!sentence.empty()) sentences.emplace_back(sentence);
}

// transformers leaves defaults out of a nested config only. Elsewhere a missing size is more likely a slip.
void doubt_default_shape(Scope& decoder, Model& model) {
  decoder.enter_layer(0);
  for (const std::string_view name : {"Layers", "Hidden", "Heads"}) {
    const Value value = decoder.evaluate(name);
    if (value.is_none() || value.from_file) continue;
    const Fact usual = decoder.fact(value);
    model.cache_guesses.push_back(
        cat("The config gives no ", usual.key, ", so this family's default of ", usual.value, " is used."));
  }
  decoder.enter_layer(Scope::kNoLayer);
}

// Weights that lack a size are left uncounted, and the cache is still answered. A bad value is refused.
Result<> read_weights(Scope& decoder, Scope& wrapper, Model& model) {
  read_tensors(decoder, wrapper, model);
  for (Scope* scope : {&decoder, &wrapper}) {
    if (scope->missing_key().empty()) {
      KVCALC_TRY(scope->checked());
      add_sentence(model.weight_guesses, scope->word("WeightDoubt"));
    } else if (!model.weights.tensors.empty() || scope == &decoder) {
      model.weights.tensors.clear();
      model.weight_guesses.push_back(
          cat("The weights cannot be counted, as the config gives no ", scope->missing_key(), ". State their size."));
    }
  }
  return {};
}

}  // namespace

Result<Model> read_config(JsonView config, std::string_view name) {
  const Family family = family_of(config, name);
  Scope decoder(family.decoder, family.section, config);
  Scope wrapper(family.wrapper, config["vision_config"], config);
  if (const std::string_view reason = decoder.word("Refusal"); !reason.empty()) return refuse(reason);

  Model model;
  model.model_type = config["model_type"].text();
  model.family = family.name;
  model.draft_method = family.draft_method;
  add_sentence(model.cache_guesses, family.guess);
  read_layers(decoder, model);
  if (family.wrapper.empty()) doubt_default_shape(decoder, model);
  add_sentence(model.cache_guesses, decoder.word("CacheDoubt"));
  add_sentence(model.notes, decoder.word("Note"));
  model.architecture.draft_layers = decoder.count("Drafts");
  if (decoder.count("LongestContext") > 0) model.context = decoder.size("LongestContext");
  KVCALC_TRY(decoder.checked());

  KVCALC_TRY(read_weights(decoder, wrapper, model));
  name_unread_keys(decoder, family.name == Family::kUnknown, model);
  return model;
}

}  // namespace kvcalc
