// What llama.cpp loads beside the model: its encoders, and a draft for speculative decoding.
#pragma once

#include <memory>
#include <string>
#include <vector>

#include "engine/llamacpp/placement.hpp"

namespace kvcalc::llamacpp {

// A second context, with as many cells as the model's and a 16-bit cache.
struct Draft {
  std::string_view method;
  std::shared_ptr<const Footprint> footprint;  // null for a method that loads nothing
  Rules rules;
  bool typical = false;  // no draft model was given, so it is one of the method's usual shape

  // Recurrent state is kept for each token that may have to be taken back.
  [[nodiscard]] bool copies_state() const { return footprint && method != "draft_model"; }
};

Result<Draft> draft_of(const Footprint& footprint, const Rules& rules, const LlamaCppOptions& options);
void place_draft(const Draft& draft, const LlamaCppOptions& options, const std::vector<double>& shares,
                 Placement& placement);

bool loads_encoders(const Model& model, const LlamaCppOptions& options);
void place_encoders(const Footprint& footprint, const LlamaCppOptions& options, Placement& placement);

// For memory that the options ask for and that is not known.
void guess_about_companions(const Footprint& footprint, const LlamaCppOptions& options, const Draft& draft,
                            std::vector<std::string>& guesses);

}  // namespace kvcalc::llamacpp
