#pragma once

#include <string_view>

#include "model/model.hpp"
#include "read/config/scope.hpp"

namespace kvcalc {

// What a block calls each Tensor::Role, in order.
inline constexpr std::string_view kRoleNames = "embedding head attention kv latent mixer mlp expert router small tower";

// Lists the tensors of a decoder whose layers have been read, and of the towers that `wrapper` puts beside it.
void read_tensors(Scope& decoder, Scope& wrapper, Model& model);

}  // namespace kvcalc
