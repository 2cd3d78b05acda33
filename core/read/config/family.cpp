#include "read/config/family.hpp"

#include <algorithm>
#include <utility>

#include "read/config/draft_method.hpp"
#include "read/config/scope.hpp"

namespace kvcalc {
namespace {

// A row that has one of these rules is a decoder's, or a wrapper's.
constexpr std::string_view kDecoderRule = "Cache";
constexpr std::string_view kWrapperRule = "Towers";

bool defines(const Rules& rules, std::string_view name) { return std::ranges::count(rules, name, &Rule::name) > 0; }

JsonView nested_decoder(JsonView config) {
  if (config["thinker_config"].is_object()) config = config["thinker_config"];
  for (const std::string_view key : {"text_config", "llm_config", "language_config"}) {
    if (config[key].is_object()) return config[key];
  }
  return {};
}

std::string letters_and_digits(std::string_view name) {
  std::string plain = lowercase(name);
  std::erase_if(plain, [](char letter) { return letter == '_' || letter == '-'; });
  return plain;
}

// Engines choose a model's code by its class, so DeepseekV3ForCausalLM is read as deepseek_v3 whatever it is called.
std::string_view row_of_class(std::string_view class_name) {
  if (class_name.ends_with("ForMaskedLM")) return "bert";
  const std::string stem = letters_and_digits(class_name.substr(0, class_name.rfind("For")));
  for (const Row& row : families().rows()) {
    for (const std::string_view name : row.names) {
      if (letters_and_digits(name) == stem && defines(families().rules_of(name), kDecoderRule)) return name;
    }
  }
  return Family::kUnknown;
}

// Mistral's own format, params.json, names neither a type nor a class.
bool is_mistral_params(JsonView config) {
  return !config["model_type"] && config["dim"] && config["n_layers"] && config["hidden_dim"];
}

void guess_decoder(Family& family) {
  const std::string_view type = family.name;
  const std::string_view class_name = family.section["architectures"].at(0).text();
  family.name = row_of_class(class_name);
  family.decoder = families().rules_of_row(family.name);
  family.guess =
      type.empty() ? "The config names no model_type." : cat("The model_type ", in_quotes(type), " is not known.");
  family.guess += family.name == Family::kUnknown
                      ? " It is sized from its standard keys, with full attention wherever they do not say otherwise."
                      : cat(" It is read as ", family.name, ", after its class ", in_quotes(class_name), ".");
}

Family whole_model(JsonView config) {
  Family family{is_mistral_params(config) ? "mistral_params" : config["model_type"].text(), config};
  Rules rules = families().rules_of(family.name);
  const JsonView nested = defines(rules, kDecoderRule) ? JsonView() : nested_decoder(config);
  if (defines(rules, kWrapperRule)) {
    family.wrapper = rules;
  } else if (nested || config["vision_config"].is_object() || config["audio_config"].is_object()) {
    family.wrapper = families().rules_of_row("unknown_wrapper");
  }
  if (nested) {
    family.section = nested;
    family.name = nested["model_type"].text();
    rules = family.name.empty() ? Rules(family.wrapper) : families().rules_of(family.name);
  }
  if (defines(rules, kWrapperRule)) {  // the decoder has no model_type of its own
    family.name = Scope(rules, {}, {}).word("Text");
    rules = families().rules_of(family.name);
  }
  if (defines(rules, kDecoderRule)) {
    family.decoder = std::move(rules);
  } else {
    guess_decoder(family);
  }
  return family;
}

}  // namespace

Family family_of(JsonView config, std::string_view model_name) {
  const std::string_view method = draft_method_of(config, model_name);
  if (method.empty()) return whole_model(config);

  Family family = whole_model(draft_layers_of(config));
  const auto lay_over = [&](std::string_view row) {
    const Rules rules = families().rules_of_row(row);
    family.decoder.insert(family.decoder.begin(), rules.begin(), rules.end());
  };
  // A head with latent attention may still call itself qwen3.
  if (family.section["kv_lora_rank"] && !defines(family.decoder, "Latent")) lay_over("latent");
  lay_over(cat(method, "_head"));
  family.wrapper.clear();
  family.draft_method = method;
  return family;
}

}  // namespace kvcalc
