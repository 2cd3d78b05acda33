#include "read/layer_table.hpp"

#include <algorithm>
#include <array>

#include "base/units.hpp"

namespace kvcalc {
namespace {

using Holds = CachePart::Holds;
using Keeps = CachePart::Keeps;

constexpr std::array<std::string_view, 5> kHolds{"kv", "latent", "indexer", "state", "convolution"};
constexpr Count kWidest = 1 << 28;
constexpr std::size_t kMostRows = 256;

// Reads one object's numbers, and keeps the first problem.
class FieldReader {
 public:
  Fact read(JsonView object, std::string_view key, Count least, Count most) {
    std::optional<Count> value = object[key].is_text() ? parse_tokens(object[key].text()) : object[key].count();
    if (!object[key] && least == 0) value = least;
    if (value && *value >= least && *value <= most) return {*value, Fact::Origin::kUser, std::string(key)};
    if (problem.empty()) problem = cat(key, " must be a whole number from ", least, " to ", most, ".");
    return {std::max<Count>(least, 1)};
  }

  std::string problem;
};

CachePart read_part(JsonView fields, FieldReader& reader) {
  const auto holds = std::ranges::find(kHolds, fields["holds"].text());
  if (holds == kHolds.end()) {
    reader.problem = "holds must be kv, latent, indexer, state or convolution.";
    return {};
  }
  CachePart part{.holds = static_cast<Holds>(holds - kHolds.begin())};
  part.heads = reader.read(fields, "heads", 1, kWidest);
  part.key_width = reader.read(fields, "key_width", 1, kWidest);
  if (part.holds == Holds::kKeysAndValues) part.value_width = reader.read(fields, "value_width", 0, kWidest);
  if (part.holds == Holds::kState || part.holds == Holds::kConvolution) {
    part.keeps = Keeps::kFixed;
    part.state_bits = reader.read(fields, "bits", 0, 64).value;
  } else if (const Fact window = reader.read(fields, "window", 0, kLongestContext); window.value > 0) {
    part.keeps = fields["chunked"].boolean().value_or(false) ? Keeps::kChunk : Keeps::kWindow;
    part.span = window;
  }
  part.stride = std::max<Count>(reader.read(fields, "stride", 0, kWidest).value, 1);
  return part;
}

// Spreads the kinds evenly, as real models do, so that pipeline stages get their share of each.
std::vector<std::size_t> interleaved(const std::vector<Count>& counts, Count total) {
  std::vector<std::size_t> layers;
  std::vector<Count> owed(counts.size());
  for (Count layer = 0; layer < total; layer += 1) {
    for (std::size_t kind = 0; kind < counts.size(); ++kind) owed[kind] += counts[kind];
    layers.push_back(static_cast<std::size_t>(std::ranges::max_element(owed) - owed.begin()));
    owed[layers.back()] -= total;
  }
  return layers;
}

}  // namespace

Json layer_table_of(const Architecture& architecture) {
  const std::vector<Count> counts = layers_by_kind(architecture);
  Json table = Json::array();
  for (std::size_t index = 0; index < counts.size(); ++index) {
    const LayerKind& kind = architecture.kinds[index];
    Json parts = Json::array();
    for (const CachePart& part : kind.parts) {
      Json fields =
          Json::object({{"holds", kHolds[static_cast<std::size_t>(part.holds)]}, {"heads", part.heads.value}});
      const bool apart = part.holds == Holds::kKeysAndValues;
      fields.set("key_width", apart ? part.key_width.value : part.key_width.value + part.value_width.value);
      if (apart) fields.set("value_width", part.value_width.value);
      if (part.keeps == Keeps::kWindow || part.keeps == Keeps::kChunk) fields.set("window", part.span.value);
      if (part.keeps == Keeps::kChunk) fields.set("chunked", true);
      if (part.stride > 1) fields.set("stride", part.stride);
      if (part.state_bits > 0) fields.set("bits", part.state_bits);
      parts.push(std::move(fields));
    }
    table.push(Json::object({{"layers", counts[index]},
                             {"name", kind.name},
                             {"query_heads", kind.query_heads},
                             {"parts", std::move(parts)}}));
  }
  return table;
}

Result<> apply_layer_table(JsonView table, Model& model) {
  if (table.size() > kMostRows) return refuse("The layer table can have at most 256 rows.");
  FieldReader reader;
  std::vector<LayerKind> kinds;
  std::vector<Count> counts;
  Count total;
  for (const JsonView row : table.items()) {
    counts.push_back(reader.read(row, "layers", 0, kMostLayers).value);
    total += counts.back();
    LayerKind& kind = kinds.emplace_back();
    kind.name = row["name"].text().empty() ? "your layers" : row["name"].text().substr(0, 60);
    kind.query_heads = reader.read(row, "query_heads", 0, kWidest).value;
    if (row["parts"].size() > 8) reader.problem = "A layer can hold at most 8 parts.";
    for (const JsonView part : row["parts"].items()) kind.parts.push_back(read_part(part, reader));
    if (!reader.problem.empty()) return refuse("Row ", count_of(kinds), " of the layer table: ", reader.problem);
  }
  if (total == 0 || total > kMostLayers)
    return refuse("The layer table must hold from 1 to ", kMostLayers, " layers in all.");

  Architecture& architecture = model.architecture;
  if (counts != layers_by_kind(architecture)) architecture.layers = interleaved(counts, total);
  architecture.kinds = std::move(kinds);
  architecture.depth = {total, Fact::Origin::kUser, "layers"};
  model.cache_guesses.clear();
  model.notes.emplace_back("The layers are as you typed them; the weights are still counted from the config.");
  return {};
}

}  // namespace kvcalc
