#include "read/gguf/document.hpp"

#include <algorithm>

#include "read/gguf/tensors.hpp"
#include "read/storage/summary.hpp"

namespace kvcalc {
namespace {

constexpr std::size_t kMostParts = 1024;
constexpr Count kMostTensors = 65'536;

// The part that holds the model's keys comes first, and an mmproj file last.
Result<std::vector<GgufHeader>> read_parts(std::string_view headers) {
  std::vector<GgufHeader> parts;
  Count tensors;
  do {
    std::optional<GgufHeader> part = KVCALC_TRY(read_gguf_header(headers));
    if (!part) return refuse("This GGUF file is cut off inside its header. Download it again.");
    headers.remove_prefix(part->size);
    tensors += count_of(part->tensors);
    parts.push_back(std::move(*part));
    if (parts.back().keys["split.no"].count() == 0) std::swap(parts.front(), parts.back());
    if (parts.size() > kMostParts || tensors > kMostTensors) {
      return refuse("These GGUF files have over 1,024 parts or 65,536 tensors, the limit.");
    }
  } while (!headers.empty());
  if (const auto encoders = std::ranges::find_if(parts, holds_encoders); encoders != parts.end()) {
    std::rotate(encoders, encoders + 1, parts.end());
  }
  return parts;
}

Result<> check_is_model(JsonView keys) {
  if (keys["split.no"].count().value_or(0) > 0 && !keys["general.architecture"]) {
    return refuse("The first part of this split GGUF file is missing, and it describes the model. Give all the parts.");
  }
  const std::string_view type = keys["general.type"].text();
  if (has_word("adapter imatrix", type)) {
    return refuse("This GGUF file is an ", type, ", not a model. Give the GGUF file of the model that it is for.");
  }
  if (keys["general.architecture"].is_text()) return {};
  return refuse("This GGUF file has no general.architecture, so it describes no model. Give the model's own file.");
}

Json architecture_keys(const GgufHeader& header, std::string_view architecture) {
  const std::string prefix = cat(architecture, ".");
  Json kept = Json::object();
  for (const auto& [key, value] : header.keys.view().members()) {
    const bool idle =
        key.contains("freq_base") || key.contains("_scal") || key.contains("softcap") || key.contains("yarn");
    if (key.starts_with(prefix) && !idle) kept.set(key.substr(prefix.size()), Json(value));
  }
  return kept;
}

}  // namespace

Result<Json> gguf_document(std::string_view headers) {
  const std::vector<GgufHeader> parts = KVCALC_TRY(read_parts(headers));
  const JsonView first = parts.front().keys;
  KVCALC_TRY(check_is_model(first));
  const Count own_parts = count_of(parts) - (parts.size() > 1 && holds_encoders(parts.back()) ? 1 : 0);
  const Count missing = std::max<Count>(first["split.count"].count().value_or(1), 1) - own_parts;
  if (missing < 0) return refuse("These GGUF files are not the parts of one model. Give one model at a time.");

  Weights weights = KVCALC_TRY(gguf_weights(parts));
  const std::string_view architecture = first["general.architecture"].text();
  Json keys = architecture_keys(parts.front(), architecture);
  const Count drafts = keys["nextn_predict_layers"].count().value_or(0);
  const Count layers = keys["block_count"].count().value_or(0) - drafts;
  Bytes draft_bytes;
  std::erase_if(weights.tensors, [&](const Tensor& tensor) {
    if (tensor.module == "token_embd.weight") keys.set("vocab_size", tensor.rows);
    const bool is_draft = drafts > 0 && tensor.layer >= layers;
    if (is_draft) draft_bytes += tensor.stored;
    return is_draft;
  });
  if (draft_bytes > Bytes()) keys.set(kGgufDraftBytesKey, draft_bytes);
  if (missing > 0) keys.set(kGgufMissingPartsKey, missing);

  Json document = Json::object({{"model_type", architecture}, {kGgufKey, std::move(keys)}});
  KVCALC_TRY(read_gguf_model(document));
  for (const Tensor& tensor : weights.tensors) {
    if (tensor.layer < layers) continue;
    return refuse("This GGUF file has tensors past its block_count of ", layers,
                  ". It may be damaged; download it again.");
  }
  if (missing == 0 && !weights.tensors.empty()) document.set(kWeightsKey, summarise_weights(weights));
  return document;
}

}  // namespace kvcalc
