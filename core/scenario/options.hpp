#pragma once

#include <any>
#include <utility>
#include <vector>

namespace kvcalc {

// At most one value of each type, so that an engine keeps a struct of its own where shared code need not know it.
class Options {
 public:
  template <typename T>
  [[nodiscard]] const T& get() const {
    for (const auto& [type, value] : values_) {
      if (type == &kType<T>) return *std::any_cast<T>(&value);
    }
    static const T kDefaults{};
    return kDefaults;
  }

  template <typename T>
  T& get() {
    for (auto& [type, value] : values_) {
      if (type == &kType<T>) return *std::any_cast<T>(&value);
    }
    return values_.emplace_back(&kType<T>, std::any()).second.template emplace<T>();
  }

 private:
  // Its address names T. That spares asking each std::any for its type, which is an indirect call.
  template <typename T>
  static constexpr char kType = 0;

  std::vector<std::pair<const char*, std::any>> values_;
};

}  // namespace kvcalc
