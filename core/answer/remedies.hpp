// What to change when the users do not fit. Every remedy has been run and does fit; free ones come first.
#pragma once

#include <string>
#include <vector>

#include "answer/question.hpp"
#include "answer/search.hpp"

namespace kvcalc {

struct Remedy {
  std::string label;
  Settings changes;
  Count requests;                                // that fit after it
  bool is_free = false;                          // one of the engine's own limits was all that stood in the way
  std::optional<double> tokens_per_second = {};  // for each user, after a change that gives up speed
  Bytes system_memory = {};                      // that such a change takes
};

// A remedy, with the deployment that it gives.
struct Trial {
  Remedy remedy;
  Deployment deployment;
  Plan plan;
};

// Of the engine's own proposals that make the users fit: a free one, else the fastest.
std::optional<Trial> best_proposal(const Question& question, const Settings& variant, const Deployment& deployment,
                                   Count context, bool may_cost_speed = true);

// `variant` holds the settings by which the deployment differs from the question's own; `smallest` is its
// smallest_setup().
Result<std::vector<Remedy>> find_remedies(const Question& question, const Settings& variant,
                                          const Deployment& deployment, Count context,
                                          const std::optional<Setup>& smallest);

Settings layout_settings(const Layout& layout);

// Those of `wanted` that would change `current`. Added to a command that gave `current`, they are the whole change.
Settings differences(const Settings& current, const Settings& wanted);

}  // namespace kvcalc
