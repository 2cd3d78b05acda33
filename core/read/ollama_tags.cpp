#include "read/ollama_tags.hpp"

#include <vector>

#include "base/text.hpp"

namespace kvcalc {
namespace {

// Of one name's rows, the first is its "latest".
constexpr std::string_view kTable =
#include "data/ollama_tags.tsv.inc"
    ;

const std::vector<OllamaTag>& tags() {
  static const std::vector<OllamaTag> all = [] {
    std::vector<OllamaTag> rows;
    std::string_view lines = kTable;
    for (take_until(lines, '\n'); !lines.empty();) {
      std::string_view line = take_until(lines, '\n');
      rows.push_back({take_until(line, '\t'), take_until(line, '\t'), take_until(line, '\t'), line});
    }
    return rows;
  }();
  return all;
}

}  // namespace

std::optional<OllamaTag> find_ollama_tag(std::string_view name) {
  const std::string lower = lowercase(name);
  std::string_view rest = lower;
  for (const std::string_view prefix : {"ollama://", "registry.ollama.ai/", "ollama.com/", "library/"}) {
    if (rest.starts_with(prefix)) rest.remove_prefix(prefix.size());
  }
  const std::string_view family = take_until(rest, ':');
  const std::string_view size = take_until(rest, '-');
  const bool is_latest = size.empty() || size == "latest" || size.starts_with('q') || has_word("fp16 bf16", size);
  if (rest.ends_with("cloud")) return std::nullopt;
  for (const OllamaTag& row : tags()) {
    std::string_view own = row.tag;
    if (take_until(own, ':') == family && (is_latest || own == size)) return row;
  }
  return std::nullopt;
}

std::optional<OllamaTag> ollama_tag_of(std::string_view preset) {
  for (const OllamaTag& row : tags()) {
    if (row.preset == preset) return row;
  }
  return std::nullopt;
}

}  // namespace kvcalc
