#include "engine/engines.hpp"

#include <algorithm>
#include <array>
#include <utility>

#include "engine/llamacpp/row.hpp"
#include "engine/mlx/row.hpp"
#include "engine/ollama/row.hpp"
#include "engine/sglang/row.hpp"
#include "engine/sizing_engines.hpp"
#include "engine/trtllm/row.hpp"
#include "engine/vllm/row.hpp"

namespace kvcalc {
namespace {

constexpr std::array kEngines{
    &vllm::kEngine, &sglang::kEngine, &trtllm::kEngine, &llamacpp::kEngine, &ollama::kEngine, &mlx::kEngine,
};

// Copied out of the rows at compile time, so that naming an engine does not link it.
constexpr auto kCacheFormats = [] {
  std::array<std::pair<EngineName, std::string_view>, kEngines.size()> formats;
  std::ranges::transform(kEngines, formats.begin(), [](const Engine* engine) {
    return std::pair(EngineName{engine->id, engine->name}, engine->cache_formats);
  });
  return formats;
}();

constexpr auto kSizingRows = [] {
  std::array<Engine, kEngines.size()> rows{};
  std::ranges::transform(kEngines, rows.begin(), [](const Engine* engine) {
    Engine row = *engine;
    row.dialect = nullptr;
    row.write_launch = nullptr;
    row.read_log = nullptr;
    return row;
  });
  return rows;
}();

constexpr auto kSizingEngines = [] {
  std::array<const Engine*, kEngines.size()> engines{};
  std::ranges::transform(kSizingRows, engines.begin(), [](const Engine& row) { return &row; });
  return engines;
}();

}  // namespace

Engines engines() { return kEngines; }

Engines sizing_engines() { return kSizingEngines; }

std::vector<EngineName> engines_offering(const CacheFormat& format) {
  std::vector<EngineName> offering;
  for (const auto& [engine, formats] : kCacheFormats) {
    if (has_word(formats, format.name)) offering.push_back(engine);
  }
  return offering;
}

}  // namespace kvcalc
