#pragma once

#include <string>
#include <string_view>
#include <vector>

#include "base/json.hpp"
#include "engine/engines.hpp"
#include "scenario/scenario.hpp"

namespace kvcalc {

// Settings as text, by name: what flags, links, launch lines and the page's fields all come down to.
class Settings {
 public:
  struct Entry {
    std::string name;
    std::string text;
  };

  Settings& set(std::string_view name, std::string_view text);  // empty text stands for the default
  void merge(const Settings& overrides);
  [[nodiscard]] std::string_view operator[](std::string_view name) const;
  [[nodiscard]] const std::vector<Entry>& entries() const { return entries_; }
  [[nodiscard]] Json to_json() const;

 private:
  std::vector<Entry> entries_;
};

Result<Scenario> read_scenario(const Settings& settings, Engines known = engines());

}  // namespace kvcalc
