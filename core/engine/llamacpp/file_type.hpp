// The weight type of the GGUF file that a config stands for.
#pragma once

#include <string>
#include <string_view>

#include "base/result.hpp"
#include "size/footprint.hpp"

namespace kvcalc::llamacpp {

// The GGUF type in a file's name, in lower case: q4_k_m, ud-q4_k_xl. Empty if it has none.
std::string type_in_name(std::string_view file);

// The weight format nearest to that type, of those that can be worked out from shapes. Empty if there is no type.
std::string_view format_in_name(std::string_view file);

// The stated format, or else that of the file's name or the checkpoint. Empty for the weights as they are stored.
Result<std::string_view> served_format(const Model& model, std::string_view stated, std::string_view file,
                                       std::string_view engine);

// ggml says f16 where kvcalc says fp16.
std::string ggml_name(std::string_view format);

// The name that converting the model would give its file.
std::string file_name(const Model& model, std::string_view format);

// The stated file if it is of the type that is served, and else that name.
std::string file_of(const Footprint& footprint, const std::string& stated);

// A sentence if the weights are sized as a neighbour of the type that will be loaded; else empty.
std::string guess_about_type(const Footprint& footprint, const Scenario& scenario, std::string_view file);

}  // namespace kvcalc::llamacpp
