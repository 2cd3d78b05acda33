#pragma once

#include <string>
#include <string_view>

#include "base/json.hpp"
#include "model/fact.hpp"

namespace kvcalc {

// A GGUF model's keys as sizes. The first bad or missing one is remembered, so readers check once at the end.
class GgufKeys {
 public:
  GgufKeys(JsonView keys, std::string_view architecture) : keys_(keys), architecture_(architecture) {}

  [[nodiscard]] bool has(std::string_view key) const { return static_cast<bool>(keys_[key]); }
  // llama.cpp's own saver writes 0 for every size that a model lacks.
  [[nodiscard]] bool has_size(std::string_view key) const { return has(key) && keys_[key].count() != 0; }
  [[nodiscard]] bool lists(std::string_view key, std::size_t layer) const;
  [[nodiscard]] bool is_list(std::string_view key) const { return keys_[key].is_array(); }

  // A key may be one number for all layers, or a list with one for each.
  Fact fact(std::string_view key, Fact otherwise, std::size_t layer = 0);
  Count count(std::string_view key, Count otherwise = 0, std::size_t layer = 0);
  Fact positive(std::string_view key, std::size_t layer = 0);

  // Worked out from the keys named.
  static Fact derived(Count value, std::string_view formula);

  void fail(std::string_view key, std::string_view problem);
  [[nodiscard]] Result<> checked() const;

 private:
  JsonView keys_;
  std::string_view architecture_;
  std::string problem_;
};

}  // namespace kvcalc
