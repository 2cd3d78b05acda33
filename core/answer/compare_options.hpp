#pragma once

#include <optional>
#include <span>
#include <string>

namespace kvcalc {

struct Setting;

struct ModelOrder {
  enum class By { kName, kToken, kRequest, kWeights, kLayers, kContext, kRelease };

  By by = By::kName;
  bool descending = false;
};

// The value of the `sort` setting that gives this order.
std::string setting_for(ModelOrder order);

// The settings of the Model view.
struct CompareOptions {
  std::string title;
  std::optional<ModelOrder> order;  // unset: as given
  std::optional<bool> formula;      // unset: drawn for a lone model
};

std::span<const Setting> compare_settings();

}  // namespace kvcalc
