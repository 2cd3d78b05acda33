#pragma once

#include <any>
#include <vector>

namespace kvcalc {

// At most one value of each type, so that an engine keeps a struct of its own where shared code need not know it.
class Options {
 public:
  template <typename T>
  [[nodiscard]] const T& get() const {
    for (const std::any& value : values_) {
      if (const T* found = std::any_cast<T>(&value)) return *found;
    }
    static const T kDefaults{};
    return kDefaults;
  }

  template <typename T>
  T& get() {
    for (std::any& value : values_) {
      if (T* found = std::any_cast<T>(&value)) return *found;
    }
    return values_.emplace_back().emplace<T>();
  }

 private:
  std::vector<std::any> values_;
};

}  // namespace kvcalc
