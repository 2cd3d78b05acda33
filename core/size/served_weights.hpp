// A model's weights as they are served, folded once so that any layout can be sized from them quickly.
#pragma once

#include <algorithm>
#include <optional>
#include <string_view>
#include <vector>

#include "model/model.hpp"

namespace kvcalc {

// Bytes by how they spread over the devices of one pipeline stage.
struct Spread {
  Bytes split;
  Bytes by_kv_head;
  Bytes experts;
  Bytes copied;
  Bytes dense_mlp = {};  // part of `split`

  [[nodiscard]] Bytes total() const { return split + by_kv_head + experts + copied; }
};

// What a token is multiplied by, whatever its format. Counts are of parameters.
struct Arithmetic {
  double split = 0;
  double copied = 0;
  double experts = 0;
  double all = 0;           // with the embeddings, head and towers
  double whole_layers = 0;  // one that only mixes tokens, or only has an MLP, is half
};

struct ServedWeights {
  std::vector<Spread> layers;
  Spread first_stage;  // embeddings and towers
  Spread last_stage;   // the head and final norm
  Bytes tied_head;     // the embedding matrix again, which a pipeline's last stage needs
  Bytes towers;        // part of first_stage
  Bytes total;
  Arithmetic arithmetic;
  bool known = false;  // counted or stated

  [[nodiscard]] double bits_each() const { return 8 * total.real() / std::max(arithmetic.all, 1.0); }
};

// `format` is empty for weights as they are stored.
ServedWeights serve_weights(const Model& model, std::string_view format, std::optional<Bytes> stated);

struct ParameterCounts {
  Count total;
  Count text;    // without towers
  Count active;  // of the text ones, those used for one token
  Bytes stored;
};

ParameterCounts count_parameters(const Model& model);

}  // namespace kvcalc
