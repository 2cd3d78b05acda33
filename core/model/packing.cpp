#include "model/packing.hpp"

#include "base/text.hpp"

namespace kvcalc {

using Role = Tensor::Role;

Bytes Packing::bytes(const Tensor& tensor) const {
  const Count groups = ceil_div(tensor.rows, block_rows) * (group > 0 ? ceil_div(tensor.columns, group) : 1);
  const Count matrix_bits =
      scaled(tensor.rows * tensor.columns, bits) + scaled(groups, scale_bits) + tensor.columns * index_bits;
  return bytes_of_bits(matrix_bits) * tensor.copies;
}

bool is_layer_matrix(const Tensor& tensor) {
  return tensor.linear && tensor.role >= Role::kAttention && tensor.role <= Role::kExpert;
}

Projection projection_of(const Tensor& tensor) {
  const std::string_view module = tensor.module;
  switch (tensor.role) {
    case Role::kKeyValue:
      return module.contains("v_proj") || module.contains("attn_v") ? Projection::kValue : Projection::kOther;
    case Role::kAttention:
      // Queries and keys that share a matrix with the values share their type.
      if (mentions(module, "qkv _value c_attn W_pack")) return Projection::kValue;
      return mentions(module, "o_proj attn_output out_proj c_proj .dense .wo") ? Projection::kOutput
                                                                               : Projection::kOther;
    case Role::kMlp:
    case Role::kExpert:
      return mentions(module, "down w2 fc2 c_proj 4h_to_h output_linear") && !module.contains("latent")
                 ? Projection::kDown
                 : Projection::kOther;
    default:
      return Projection::kOther;
  }
}

}  // namespace kvcalc
