#include "engine/llamacpp/file_type.hpp"

#include <algorithm>
#include <array>
#include <cctype>

#include "model/weight_format.hpp"
#include "model/weight_format_gguf.hpp"

namespace kvcalc::llamacpp {
namespace {

// The converter writes these, and llama-quantize the mixes.
constexpr std::string_view kConvertedTypes = "mxfp4 nvfp4 fp8 bf16 fp16 fp32";
constexpr double kLeastUnquantisedBytes = 1.9;  // for each parameter

struct Spelling {
  std::string_view in_names;
  std::string_view format;
};

constexpr auto kSpellings = std::to_array<Spelling>({
    {"f16", "fp16"},
    {"f32", "fp32"},
    {"f8_e4m3", "fp8"},
    {"q3_k", "q3_k_m"},
    {"q4_k", "q4_k_m"},
    {"q5_k", "q5_k_m"},
});

// For a publisher's own mix, by the bits in its name, from 1.
constexpr std::array<std::string_view, 8> kNearestMix{"iq1_m",  "q2_k", "q3_k_m", "q4_k_m",
                                                      "q5_k_m", "q6_k", "q8_0",   "q8_0"};
constexpr std::array<std::string_view, 4> kNearestIqMix{"iq1_m", "iq2_m", "iq3_m", "iq4_xs"};

constexpr std::string_view kDynamic = "ud-";  // Unsloth's mixes, which reuse llama-quantize's names

std::string_view listed_format(std::string_view type) {
  for (const Spelling& spelling : kSpellings) {
    if (spelling.in_names == type) return spelling.format;
  }
  for (const std::string_view format : weight_format_names()) {
    if (format == type && (is_gguf_mix(format) || has_word(kConvertedTypes, format))) return format;
  }
  return {};
}

bool is_quantised_type(std::string_view word) {
  const std::string_view rest = word.substr(word.starts_with("iq") || word.starts_with("tq") ? 1 : 0);
  return rest.size() > 3 && rest[0] == 'q' && rest[1] >= '1' && rest[1] <= '8' && rest[2] == '_';
}

// Conversion unpacks another tool's quantisation, so such a checkpoint is run in the GGUF type nearest to it.
std::string_view format_of_checkpoint(const Model& model) {
  const ParameterCounts counts = count_parameters(model);
  const std::string stored = lowercase(model.weights.format);
  if (counts.total == 0 || counts.stored.real() / counts.total.real() > kLeastUnquantisedBytes) return {};
  if (mentions(stored, "mxfp4 nvfp4")) return {};
  return mentions(stored, "8-bit fp8 int8") ? "q8_0" : "q4_k_m";
}

}  // namespace

std::string type_in_name(std::string_view file) {
  std::string name = lowercase(file.substr(file.find_last_of("/\\") + 1));
  std::ranges::replace_if(name, [](char letter) { return letter == '.' || letter == ':'; }, '-');
  std::string_view type;
  for (std::string_view word : split(name, '-')) {
    // Some join the type to the name with an underscore: model_Q4_K_M.
    for (; !word.empty(); take_until(word, '_')) {
      if (!is_quantised_type(word) && listed_format(word).empty()) continue;
      type = word;
      break;
    }
  }
  // From a repository, llama.cpp takes Q4_K_M unless another type is named.
  if (type.empty()) return name.ends_with("-gguf") && !lowercase(file).ends_with(".gguf") ? "q4_k_m" : "";
  return cat(name.contains(cat("-", kDynamic, type)) ? kDynamic : "", type);
}

std::string_view format_in_name(std::string_view file) {
  const std::string whole = type_in_name(file);
  const std::string_view type = std::string_view(whole).substr(whole.starts_with(kDynamic) ? kDynamic.size() : 0);
  if (const std::string_view same = listed_format(type); !same.empty() || type.empty()) return same;
  const auto index = static_cast<std::size_t>(type[type.find('q') + 1] - '1');
  return type.starts_with('i') && index < kNearestIqMix.size() ? kNearestIqMix[index] : kNearestMix[index];
}

Result<std::string_view> served_format(const Model& model, std::string_view stated, std::string_view file,
                                       std::string_view engine) {
  std::string_view format = stated;
  if (format.empty() && model.gguf_architecture.empty()) {
    format = format_in_name(file);
    if (format == "nvfp4" && lowercase(model.weights.format).contains(format)) return std::string_view();
    if (format.empty()) format = has_mxfp4_experts(model.weights) ? "mxfp4_moe" : format_of_checkpoint(model);
  }
  if (has_word("bf16 fp16", format) && has_mxfp4_experts(model.weights)) return std::string_view();
  if (format == "mxfp4" && model.architecture.experts > 0) return std::string_view("mxfp4_moe");
  if (format.empty() || !listed_format(format).empty()) return format;
  std::string mixes;
  for (const std::string_view mix : gguf_mix_names()) append_item(mixes, mix, " ");
  return refuse_setting("weight-dtype", engine, " has no ", format, " weights. It takes one of: ", mixes, " ",
                        kConvertedTypes, ".");
}

std::string ggml_name(std::string_view format) {
  if (format == "fp8") return "f8_e4m3";
  return format.starts_with("fp") ? cat("f", format.substr(2)) : cat(format);
}

std::string file_name(const Model& model, std::string_view format) {
  std::string_view stem = std::string_view(model.name).substr(model.name.rfind('/') + 1);
  if (stem.ends_with(".gguf") || stem.ends_with(".json")) stem = stem.substr(0, stem.rfind('.'));
  std::string type = ggml_name(format);
  for (char& letter : type) letter = static_cast<char>(std::toupper(static_cast<unsigned char>(letter)));
  return cat(stem, type.empty() ? "" : "-", type, ".gguf");
}

std::string file_of(const Footprint& footprint, const std::string& stated) {
  const std::string_view format = footprint.resolved.weight_format;
  const Model& model = *footprint.model;
  if (!stated.empty() && format == served_format(model, "", stated, "").value_or("")) return stated;
  const bool is_unconverted = format.empty() && model.gguf_architecture.empty() && has_mxfp4_experts(model.weights);
  return file_name(model, is_unconverted ? "bf16" : format);
}

std::string guess_about_type(const Footprint& footprint, const Scenario& scenario, std::string_view file) {
  const Model& model = *footprint.model;
  const std::string_view format = footprint.resolved.weight_format;
  if (!model.gguf_architecture.empty() || scenario.weights || format.empty()) return "";
  const std::string type = type_in_name(file);
  if (type.empty() && scenario.weight_format.empty() && format == format_of_checkpoint(model)) {
    return cat("A GGUF file cannot hold this checkpoint's ", model.weights.format, " weights, so they are sized as ",
               format, ". Give the GGUF file, or choose its type.");
  }
  if (type.empty() || !listed_format(type).empty() || format != format_in_name(file)) return "";
  return cat("The type ", type, " is its publisher's own mix, and is sized as ", format,
             ". Give the GGUF file for its exact size.");
}

}  // namespace kvcalc::llamacpp
