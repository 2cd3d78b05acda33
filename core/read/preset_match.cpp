#include "read/preset_match.hpp"

#include <algorithm>
#include <array>
#include <vector>

#include "base/text.hpp"
#include "read/ollama_tags.hpp"
#include "read/presets.hpp"

namespace kvcalc {
namespace {

constexpr std::size_t kLongestName = 1024;

// Words that say how a model was tuned or who published it. Neither changes its layers.
constexpr std::string_view kTuningWords = "instruct it chat base hf pt";
constexpr std::string_view kPublisherWords = "meta nvidia";
// Words that come with a quantisation, and name none.
constexpr std::string_view kPackagingWords =
    "gguf ud i1 imatrix mlx bnb unsloth quantized dynamic static block marlin gemm qat dwq autoround kv latest";

struct Spelling {
  std::string_view words;
  std::string_view weight_type;
};

// An earlier row wins: AWQ-INT4 is awq.
constexpr auto kWeightTypes = std::to_array<Spelling>({
    {"awq", "awq"},
    {"nvfp4 fp4 nvfp4a16", "nvfp4"},
    {"mxfp4", "mxfp4"},
    {"fp8 mxfp8", "fp8"},
    {"int8 w8a8 w8a16 8bit", "int8"},
    {"gptq", "gptq"},
    {"int4 w4a16 w4a8 4bit", "int4"},
    {"bf16", "bf16"},
    {"fp16 f16", "fp16"},
    {"fp32 f32", "fp32"},
});

bool is_digit(char letter) { return letter >= '0' && letter <= '9'; }

// Lower case, cut at whatever is no letter or digit. A point between digits is part of a number.
std::vector<std::string> words_of(std::string_view name) {
  std::vector<std::string> words(1);
  const std::string lower = lowercase(name);
  for (std::size_t at = 0; at < lower.size(); ++at) {
    const char letter = lower[at];
    const bool in_number = letter == '.' && at > 0 && is_digit(lower[at - 1]) && is_digit(lower[at + 1]);
    if (in_number || is_digit(letter) || (letter >= 'a' && letter <= 'z')) {
      words.back() += letter;
    } else {
      words.emplace_back();
    }
  }
  std::erase(words, "");
  return words;
}

// The "q4" of Q4_K_M, the "iq2" of IQ2_XXS.
bool starts_ggml_type(std::string_view word) {
  if (word.starts_with("iq") || word.starts_with("tq")) word.remove_prefix(1);
  return word.size() == 2 && word[0] == 'q' && is_digit(word[1]);
}

bool is_bit_count(std::string_view word) { return is_digit(word[0]) && word.substr(1) == "bit"; }

std::string weight_type_among(const std::vector<std::string>& words) {
  const auto has = [&](std::string_view wanted) {
    return std::ranges::any_of(words, [&](const std::string& word) { return has_word(wanted, word); });
  };
  const auto bits = std::ranges::find_if(words, is_bit_count);
  if (bits != words.end() && has("mlx")) return cat("mlx", bits->substr(0, 1));
  if (has("bnb") && has("4bit")) return "nf4";
  for (const Spelling& spelling : kWeightTypes) {
    if (has(spelling.words)) return std::string(spelling.weight_type);
  }
  return bits == words.end() ? "" : *bits;
}

// A name taken apart. The words are run together, as people write both Llama-3.1 and llama3.1.
struct Name {
  std::string model;
  std::string tuning;
  std::string weight_type;
  std::string packaging;
};

Name name_of(const std::vector<std::string>& words) {
  Name name;
  std::vector<std::string> storage;
  for (std::size_t at = 0; at < words.size(); ++at) {
    const std::string& word = words[at];
    if (starts_ggml_type(word) && at > 0) {
      name.weight_type = word;
      while (at + 1 < words.size() && has_word("0 1 k s m l xs xxs xl nl", words[at + 1])) {
        name.weight_type += cat("_", words[++at]);
      }
    } else if (at + 2 < words.size() && words[at + 1] == "of" && is_digit(word[0])) {  // 00001-of-00003
      at += 2;
    } else if (has_word(kTuningWords, word)) {
      name.tuning += word == "hf" ? "" : word;
    } else if (has_word(kPackagingWords, word) || !weight_type_among({word}).empty()) {
      storage.push_back(word);
      name.packaging += word;
    } else if (!has_word(kPublisherWords, word)) {
      name.model += word;
    }
  }
  if (name.weight_type.empty()) name.weight_type = weight_type_among(storage);
  return name;
}

struct Candidate {
  std::string_view id;
  std::string owner;
  Name name;
  std::string quantiser;  // the owner of a copy that the model's own maker did not publish, in lower case
};

std::string owner_of(std::string_view id) { return lowercase(id.substr(0, id.find('/'))); }

const std::vector<Candidate>& candidates() {
  static const std::vector<Candidate> all = [] {
    std::vector<Candidate> listed;
    for (const Preset& preset : presets()) {
      const std::string owner = owner_of(preset.id);
      const bool by_another = !preset.quantised_from.empty() && owner != owner_of(preset.quantised_from);
      listed.push_back({preset.id, name_of(words_of(owner)).model,
                        name_of(words_of(preset.id.substr(owner.size() + 1))), by_another ? owner : ""});
    }
    return listed;
  }();
  return all;
}

// A GGUF file is converted from the unquantised model, whatever its name goes on to say.
// Quantisers differ in what they leave alone and in the cache that they ask for, so another's copy does not stand in.
std::optional<PresetMatch> match_name(const Name& wanted, std::string_view whole) {
  const bool is_hub_id = std::ranges::count(whole, '/') == 1 && whole.find_first_of("/.~") != 0;
  const Candidate* best = nullptr;
  int best_score = -1;
  for (const Candidate& candidate : candidates()) {
    const Name& own = candidate.name;
    if (wanted.model != own.model && wanted.model != candidate.owner + own.model) continue;
    if (is_hub_id && !whole.contains(candidate.quantiser)) continue;
    const bool same_type = own.weight_type == wanted.weight_type;
    if (!same_type && !has_word("bf16 fp16", own.weight_type) && !own.weight_type.empty()) continue;
    const int score = (same_type ? 16 : 0) + (own.tuning == wanted.tuning ? 8 : 0) + (own.tuning.empty() ? 0 : 4) +
                      (own.packaging == wanted.packaging ? 2 : 0) + (whole.contains(candidate.quantiser) ? 1 : 0);
    if (score > best_score) {
      best = &candidate;
      best_score = score;
    }
  }
  if (best == nullptr) return std::nullopt;
  const Name& own = best->name;
  const bool same_type = own.weight_type == wanted.weight_type && !wanted.packaging.contains("gguf");
  return PresetMatch{
      best->id,
      same_type && own.tuning == wanted.tuning && own.packaging == wanted.packaging && whole.contains(best->quantiser),
      same_type ? "" : wanted.weight_type};
}

// Folders and files that say nothing of which model they hold, so that the folder above them may.
bool is_anonymous(std::string_view segment) {
  const Name name = name_of(words_of(segment));
  const bool is_commit = name.model.find_first_not_of("0123456789abcdef") == std::string::npos;
  return is_commit || has_word("model ggmlmodel models snapshots main weights configjson", name.model);
}

}  // namespace

std::optional<PresetMatch> match_preset(std::string_view name) {
  if (name.size() > kLongestName) return std::nullopt;
  if (const std::string_view id = full_preset_id(name); id.data() != name.data()) return PresetMatch{id};
  if (const std::optional<OllamaTag> tag = name.contains(':') ? find_ollama_tag(name) : std::nullopt) {
    const std::string stated = name_of(words_of(cat("tag ", name.substr(name.rfind(':'))))).weight_type;
    return PresetMatch{tag->preset, true, stated.empty() ? std::string(tag->usual_type) : stated};
  }
  const std::string whole = lowercase(name);
  const bool from_mlx = whole.contains("mlx-community");
  std::string inner;  // what the anonymous folders and files below say of the weights
  while (!name.empty()) {
    const std::size_t slash = name.find_last_of("/\\");
    std::string_view segment = name.substr(slash + 1);
    name = name.substr(0, slash == std::string_view::npos ? 0 : slash);
    if (is_anonymous(segment)) {
      const Name file = name_of(words_of(segment));
      inner += cat(" ", file.packaging.contains("gguf") ? "gguf " : "", file.weight_type);
      continue;
    }
    if (const std::size_t dashes = segment.rfind("--"); dashes != std::string_view::npos) {
      const std::string_view owner = segment.substr(segment.starts_with("models--") ? 8 : 0);
      const std::string id = cat(owner.substr(0, owner.find("--")), "/", segment.substr(dashes + 2));
      if (const std::string_view known = full_preset_id(id); known.data() != id.data() && trim(inner).empty()) {
        return PresetMatch{known};
      }
      segment.remove_prefix(dashes + 2);
    }
    return match_name(name_of(words_of(cat(segment, inner, from_mlx ? " mlx" : ""))), whole);
  }
  return std::nullopt;
}

}  // namespace kvcalc
