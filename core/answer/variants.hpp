// A variant is a row of the grid: a few settings changed from the scenario's own.
#pragma once

#include <string>
#include <vector>

#include "answer/question.hpp"
#include "engine/deployment.hpp"

namespace kvcalc {

struct Variant {
  std::string id;  // as the `variants` setting spells it
  Settings changes;
};

// The question's variants, once for each device that it compares.
Result<std::vector<Variant>> variants_of(const Question& question);

// Refuses, with the reason, a variant that changes nothing for this model or cannot apply to it.
Result<Deployment> deploy_variant(const Model& model, const Scenario& scenario, const Variant& variant);

// What differs from the model as shipped: "No GQA, fp8 cache"; empty if nothing does.
std::string describe_changes(const Scenario& scenario, const CacheFormat* keys, std::string_view weights);

// "As shipped", "No GQA, fp8 cache", "int4 weights, H200".
std::string variant_label(const Scenario& scenario, const Variant& variant);

// The 8-bit and then the 4-bit weight type that the scenario's engine offers.
std::vector<std::string_view> smaller_weights(const Scenario& scenario);

// Less than a tenth saved is not worth the loss.
inline bool is_worth_quantising(Bytes stored, Bytes quantised) { return quantised < scaled(stored, 0.9); }

// The 8-bit cache type that the scenario's engine offers.
std::string_view eight_bit_cache(const Scenario& scenario);

}  // namespace kvcalc
