// What mlx-lm does with each model_type.
#pragma once

#include "model/model.hpp"

namespace kvcalc::mlx {

bool is_loaded(const Model& model);
bool keeps_windows(const Model& model);       // otherwise a sliding layer caches the whole context
bool caches_whole_heads(const Model& model);  // in place of a latent
bool has_16_bit_state(const Model& model);    // otherwise recurrent state is float32
bool can_quantise_cache(const Model& model);
bool has_own_attention(const Model& model);  // which no fused kernel runs

}  // namespace kvcalc::mlx
