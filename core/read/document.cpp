#include "read/document.hpp"

#include <algorithm>
#include <array>

#include "read/config_text.hpp"
#include "read/storage/module_lists.hpp"
#include "read/storage/scheme_reader.hpp"

namespace kvcalc {
namespace {

// Keys that change no size: bookkeeping, token ids, and settings of training, sampling and rotary frequencies.
// A key that is merely unknown is kept, for a later reader to understand.
constexpr std::string_view kIdleKeys =
    "auto_map use_cache transformers_version pretraining_tp id2label label2id problem_type task_specific_params "
    "tokenizer_class return_dict output_hidden_states output_attentions output_router_logits output_scores "
    "chunk_size_feed_forward torchscript pruned_heads finetuning_task tf_legacy_loss use_bfloat16 prefix do_sample "
    "temperature top_p typical_p min_length num_beams num_beam_groups num_return_sequences early_stopping "
    "bad_words_ids return_dict_in_generate remove_invalid_values norm_topk_prob routed_scaling_factor beta_fast "
    "beta_slow mscale mscale_all_dim long_factor short_factor image_grid_pinpoints producer observer observer_kwargs "
    "input_activations output_activations global_compression_ratio damp_percent true_sequential meta";
constexpr std::string_view kIdleEndings =
    "_name_or_path _token_id _token_index dropout _pdrop _eps _epsilon _theta _loss_coef _penalty _freq_factor "
    "_softcapping initializer_range suppress_tokens repeat_ngram_size chat_template";

// A text or a list of numbers that matters has an entry for each layer. One that is cut here is still refused if read.
constexpr std::size_t kLongestValue = 4 * kMostLayers.value();

bool is_idle(std::string_view key) {
  for (std::string_view endings = kIdleEndings; !endings.empty();) {
    if (key.ends_with(take_until(endings, ' '))) return true;
  }
  return has_word(kIdleKeys, key);
}

// Where else quantisers list modules, by the thousand in some configs.
constexpr std::string_view kModuleLists = "targets quantized_layers extra_config quantization quantization_config";
constexpr std::size_t kShortList = 20;
constexpr std::size_t kMostKeys = 100'000;

bool is_module_list(std::string_view key, JsonView value) {
  return value.size() > kShortList && (has_word(kExclusionKeys, key) || has_word(kModuleLists, key));
}

// "Num Key Value Heads" would otherwise be passed over, and its default used. Names of modules are left as they are.
std::string usual_spelling(std::string_view key) {
  const bool typed =
      key.find_first_of(" -") != std::string_view::npos || (!key.empty() && key[0] >= 'A' && key[0] <= 'Z');
  if (!typed || key.find_first_of(".:") != std::string_view::npos) return std::string(key);
  std::string usual = lowercase(key);
  for (char& letter : usual) letter = letter == ' ' || letter == '-' ? '_' : letter;
  return usual;
}

Json cut_short(JsonView value) {
  if (value.is_text()) return value.text().substr(0, kLongestValue);
  if (value.size() <= kLongestValue || !value.at(0).number()) return Json(value);
  Json start;
  for (std::size_t index = 0; index < kLongestValue; ++index) start.push(Json(value.at(index)));
  return start;
}

// Counts the keys and the entries of lists, apart from lists of numbers, and stops once past the limit.
bool is_within(JsonView value, std::size_t& keys_left) {
  if (value.at(0).number()) return true;
  if (value.size() > keys_left) return false;
  keys_left -= value.size();
  const auto item_fits = [&](JsonView item) { return is_within(item, keys_left); };
  const auto member_fits = [&](const JsonView::Member& member) {
    const bool is_shortened = is_module_list(member.key, member.value) || is_idle(member.key);
    return is_shortened || is_within(member.value, keys_left);
  };
  return std::ranges::all_of(value.items(), item_fits) && std::ranges::all_of(value.members(), member_fits);
}

Result<Json> reduced(JsonView config) {
  if (!config.is_object()) return cut_short(config);
  Json kept = Json::object();
  for (const auto& [typed, value] : config.members()) {
    const std::string key = usual_spelling(typed);
    if (is_idle(key)) continue;
    if (!kept[key].is_absent()) return refuse("The key ", in_quotes(key), " appears in two spellings. Keep one.");
    const bool long_list = is_module_list(key, value);
    const Json shortened = long_list ? KVCALC_TRY(shorten_module_list(value)) : Json();
    kept.set(key, KVCALC_TRY(reduced(long_list ? shortened.view() : value)));
  }
  return kept;
}

struct OtherFile {
  std::string_view keys;
  std::string_view name;
};

constexpr auto kOtherFiles = std::to_array<OtherFile>({
    {"tokenizer_class added_tokens_decoder added_tokens chat_template eos_token", "a tokenizer's file"},
    {"do_sample temperature top_p _from_model_config", "a generation_config.json"},
    {"image_processor_type feature_extractor_type processor_class", "a preprocessor's file"},
    {"weight_map", "the index of a checkpoint's shards"},
    {"quant_method quantization", "a quantiser's settings alone"},
    {"_diffusers_version", "a diffusion model's file"},
    {"error", "a server's error message"},
});

// The files that lie beside a config.json, and get picked in its place.
Result<> refuse_other_file(JsonView config) {
  if (config["peft_type"]) {
    return refuse("This is an adapter's config (LoRA). Size its base model, ",
                  in_quotes(config["base_model_name_or_path"].text()), ", instead.");
  }
  std::string_view other;
  for (const auto& [key, value] : config.members()) {
    if (key == "model_type" || key == "architectures" || key.contains("layer")) return {};
    for (const OtherFile& file : kOtherFiles) {
      if (has_word(file.keys, key)) other = file.name;
    }
  }
  if (other.empty()) return {};
  return refuse("This is ", other, ". ", kGiveConfig);
}

}  // namespace

Result<Json> document_of(Json config) {
  if (!config.view().is_object()) return refuse("A config is one JSON object. ", kGiveConfig);
  std::size_t keys_left = kMostKeys;
  // The other files that are that large have few keys at their top level, and a message of their own.
  if (config.view().size() <= kMostKeys) KVCALC_TRY(refuse_other_file(config));
  if (!is_within(config, keys_left)) {
    return refuse("This has over ", int{kMostKeys}, " keys and entries, which is the limit. ", kGiveConfig);
  }
  return reduced(config);
}

}  // namespace kvcalc
