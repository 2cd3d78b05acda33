#include "engine/mlx/folder.hpp"

#include <algorithm>

#include "engine/mlx/families.hpp"
#include "model/weight_format.hpp"

namespace kvcalc::mlx {
namespace {

constexpr double kLeastUnquantisedBytes = 1.9;  // for each parameter
constexpr std::string_view kOwnMixes = "mixed -g32 -gs32 -g128 -gs128 optiq dynamic mxfp nvfp";

bool is_converted(const Model& model) { return model.weights.format.starts_with("MLX"); }

std::string_view format_in_name(std::string_view folder) {
  const std::string name = lowercase(folder.substr(folder.find_last_of("/\\") + 1));
  for (const std::string_view format : weight_format_names()) {
    if (!is_mlx_format(format)) continue;
    const std::string_view bits = format.substr(format.size() - 1);
    if (mentions(name, cat(bits, "bit ", bits, "-bit fp", bits))) return format;
  }
  return name.contains("mixed") ? "mlx4" : "";
}

// Another tool's quantisation is converted before it is run.
std::string_view format_of_checkpoint(const Model& model) {
  const ParameterCounts counts = count_parameters(model);
  if (counts.total == 0 || counts.stored.real() / counts.total.real() > kLeastUnquantisedBytes) return {};
  if (has_mxfp4_experts(model.weights)) return {};
  return mentions(lowercase(model.weights.format), "8-bit fp8 int8") ? "mlx8" : "mlx4";
}

}  // namespace

Result<std::string_view> served_format(const Model& model, std::string_view stated, std::string_view folder) {
  if (has_word("bf16 fp16", stated)) return has_mxfp4_experts(model.weights) ? "" : stated;
  if (is_mlx_format(stated)) return stated;
  if (!stated.empty()) {
    return refuse_setting("weight-dtype", "mlx-lm has no ", stated,
                          " weights. It takes one of: mlx8, mlx6, mlx5, mlx4, mlx3, mlx2, bf16, fp16.");
  }
  if (is_converted(model)) return stated;
  const std::string_view named = format_in_name(folder);
  return named.empty() ? format_of_checkpoint(model) : named;
}

Folder folder_of(const Footprint& footprint, const std::string& stated) {
  const Model& model = *footprint.model;
  const std::string_view format = footprint.resolved.weight_format;
  const bool is_quantised = is_mlx_format(format);
  if (!stated.empty() && (is_quantised ? format : "") == (is_converted(model) ? "" : format_in_name(stated))) {
    return {stated};
  }
  if (!is_quantised) return {model.name};
  return {cat(model.name.substr(model.name.rfind('/') + 1), "-", format.substr(format.size() - 1), "bit"), true};
}

std::string guess_about_type(const Footprint& footprint, const Scenario& scenario, std::string_view folder) {
  const Model& model = *footprint.model;
  const std::string_view format = footprint.resolved.weight_format;
  if (scenario.weights || format.empty()) return "";
  if (raises_some_matrices(model) && is_mlx_format(format) && format != "mlx8") {
    return "mlx-lm keeps some of this family's matrices at 8 bits, which is left out. Give the MLX model's "
           "config.json.";
  }
  if (format == format_in_name(folder)) {
    if (!mentions(lowercase(folder), kOwnMixes)) return "";
    return cat(in_quotes(folder), " is its publisher's own mix, and is sized as ", format, ". Give its config.json.");
  }
  if (!scenario.weight_format.empty()) return "";
  return cat("This checkpoint's ", model.weights.format, " weights are sized as converted to ", format,
             ". Give the MLX model's config.json, or choose its type.");
}

}  // namespace kvcalc::mlx
