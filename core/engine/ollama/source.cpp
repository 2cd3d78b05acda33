#include "engine/ollama/source.hpp"

#include "engine/llamacpp/file_type.hpp"
#include "engine/ollama/options.hpp"
#include "engine/ollama/row.hpp"
#include "model/weight_format.hpp"
#include "read/ollama_tags.hpp"

namespace kvcalc::ollama {
namespace {

constexpr std::string_view kUsualType = "q4_k_m";

bool is_file(std::string_view name) { return lowercase(name).ends_with(".gguf") || name.find_first_of("./~") == 0; }

}  // namespace

Result<std::string_view> served_format(const Model& model, std::string_view stated, std::string_view name) {
  if (stated.empty() && model.gguf_architecture.empty() && llamacpp::type_in_name(name).empty()) {
    if (has_mxfp4_experts(model.weights)) return stated;
    const std::optional<OllamaTag> tag = name.empty() ? ollama_tag_of(model.name) : find_ollama_tag(name);
    stated = tag ? tag->usual_type : kUsualType;
  }
  return llamacpp::served_format(model, stated, name, kEngine.name);
}

Source source_of(const Footprint& footprint, const Scenario& scenario) {
  const Model& model = *footprint.model;
  const std::string& stated = scenario.options<Options>().model;
  const std::string_view format = footprint.resolved.weight_format;
  if (!stated.empty() && format == served_format(model, "", stated).value_or("")) {
    return {stated, is_file(stated), !is_file(stated)};
  }
  if (const std::optional<OllamaTag> tag = ollama_tag_of(model.name)) {
    if (format.empty() || format == tag->usual_type) return {std::string(tag->tag), false, true};
    if (has_word("q8_0 fp16", format) && !tag->stem.empty()) return {cat(tag->stem, "-", format), false, true};
  }
  return {cat("./", llamacpp::file_name(model, format)), true};
}

}  // namespace kvcalc::ollama
