// GGUF headers to a model document, and that to a Model.
//
//   {"model_type": "qwen3moe", "kvcalc_gguf": {"block_count": 48, …}, "kvcalc_weights": {…}}
//
// model_type is the file's general.architecture, and kvcalc_gguf holds the keys under that name.
#pragma once

#include <string_view>

#include "base/json.hpp"
#include "model/model.hpp"

namespace kvcalc {

inline constexpr std::string_view kGgufKey = "kvcalc_gguf";
inline constexpr std::string_view kGgufDraftBytesKey = "kvcalc_draft_bytes";
inline constexpr std::string_view kGgufMissingPartsKey = "kvcalc_missing_parts";

// From the headers of a model's files laid end to end, in any order, each cut to its GgufHeader::size.
// One of them may be its mmproj file.
Result<Json> gguf_document(std::string_view headers);

// Leaves the weights to the summary.
Result<Model> read_gguf_model(JsonView document);

}  // namespace kvcalc
