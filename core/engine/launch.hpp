// Engines' launch lines, in both directions.
#pragma once

#include <string>
#include <vector>

#include "scenario/settings.hpp"
#include "size/footprint.hpp"

namespace kvcalc {

struct Launch {
  Settings settings;
  std::string model;                    // the id or path that it names
  std::vector<std::string> unmodelled;  // flags that change memory and that no rule covers, and unknown ones
};

// Of a text that starts one server. `parsed_yaml` is the request's "yaml".
Result<Launch> read_launch(std::string_view command, JsonView parsed_yaml = {});

// For the scenario's engine, quoted for a POSIX shell.
Result<std::string> write_launch(const Footprint& footprint, const Scenario& scenario, Count context);

}  // namespace kvcalc
