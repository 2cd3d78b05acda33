#include "read/gguf/keys.hpp"

#include "model/architecture.hpp"

namespace kvcalc {

Fact GgufKeys::fact(std::string_view key, Fact otherwise, std::size_t layer) {
  const JsonView stated = keys_[key];
  if (!stated) return otherwise;
  const JsonView item = stated.is_array() ? stated.at(layer) : stated;
  const Count value = item.count().value_or(-1);
  if (value >= 0 && value <= kLongestContext) return derived(value, key);
  fail(key, item.is_absent() ? "has fewer entries than there are layers" : "is not a whole number from 0 to 2^32");
  return otherwise;
}

Count GgufKeys::count(std::string_view key, Count otherwise, std::size_t layer) {
  return fact(key, {otherwise}, layer).value;
}

Fact GgufKeys::positive(std::string_view key, std::size_t layer) {
  Fact found = fact(key, {}, layer);
  if (found.value > 0) return found;
  fail(key, has(key) ? "is 0" : "is missing");
  return {1};
}

bool GgufKeys::lists(std::string_view key, std::size_t layer) const {
  for (const JsonView item : keys_[key].items()) {
    if (item.count() == static_cast<int>(layer)) return true;
  }
  return false;
}

Fact GgufKeys::derived(Count value, std::string_view formula) {
  return {value, Fact::Origin::kFile, std::string(formula)};
}

void GgufKeys::fail(std::string_view key, std::string_view problem) {
  if (problem_.empty()) problem_ = cat("The GGUF key ", in_quotes(cat(architecture_, ".", key)), " ", problem);
}

Result<> GgufKeys::checked() const {
  if (problem_.empty()) return {};
  return refuse(problem_, ". Give the GGUF file of a language model, or its config.json.");
}

}  // namespace kvcalc
