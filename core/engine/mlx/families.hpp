// What mlx-lm does with each model_type.
#pragma once

#include "model/model.hpp"

namespace kvcalc::mlx {

bool is_loaded(const Model& model);
bool keeps_windows(const Model& model);         // otherwise a sliding layer caches the whole context
bool caches_whole_heads(const Model& model);    // in place of a latent
bool has_16_bit_state(const Model& model);      // otherwise recurrent state is float32
bool caches_indexer_twice(const Model& model);  // as keys and as values
bool indexes_every_layer(const Model& model);   // though the model shares indexers among its layers
bool raises_some_matrices(const Model& model);  // to 8 bits, when it converts the model
bool can_quantise_cache(const Model& model);
bool has_own_attention(const Model& model);  // which no fused kernel runs

}  // namespace kvcalc::mlx
