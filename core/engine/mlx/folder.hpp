// The folder or repository that mlx-lm is given, and the weight type that its name tells.
#pragma once

#include <string>
#include <string_view>

#include "size/footprint.hpp"

namespace kvcalc::mlx {

// The stated format, or else that of the folder's name or the checkpoint. Empty for the weights as they are stored.
Result<std::string_view> served_format(const Model& model, std::string_view stated, std::string_view folder);

struct Folder {
  std::string name;
  bool to_convert = false;  // from the model's own checkpoint
};

// The stated folder if it is of the type that is served, and else one that is named for the model.
Folder folder_of(const Footprint& footprint, const std::string& stated);

// A sentence if the weights are sized as a neighbour of the type that will be loaded; else empty.
std::string guess_about_type(const Footprint& footprint, const Scenario& scenario, std::string_view folder);

}  // namespace kvcalc::mlx
