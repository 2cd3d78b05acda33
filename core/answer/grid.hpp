// How many requests fit: models × variants × contexts.
#pragma once

#include <string>
#include <vector>

#include "answer/remedies.hpp"
#include "answer/speed.hpp"
#include "answer/variants.hpp"

namespace kvcalc {

struct Grid {
  struct Cell {
    Bytes request;  // the whole model's cache for one request
    Plan plan;
    Verdict verdict;
  };
  struct Row {
    Count model_number;  // from 1, as the cell setting counts them
    Count variant_number;
    Variant variant;
    std::string label;
    Deployment deployment;
    std::vector<Cell> cells;  // one for each context
  };

  std::vector<Count> contexts;
  std::vector<Variant> variants;
  std::vector<Row> rows;              // at least one
  std::vector<std::string> left_out;  // each with its reason
  std::size_t chosen_row = 0;
  std::size_t chosen_column = 0;

  // Of the chosen cell.
  Working working;
  Plan plan;
  std::vector<Remedy> remedies;
  std::optional<Speed> speed;       // for the users
  std::optional<Speed> full_speed;  // for as many as fit, where those are more

  [[nodiscard]] bool nothing_fits() const;
};

Result<Grid> make_grid(const Question& question);

}  // namespace kvcalc
