// Shared by scheme.cpp, which reads the commonest settings, and scheme_details.cpp, which reads the rest.
#pragma once

#include "read/storage/scheme.hpp"

namespace kvcalc {

// Where quantisers list the modules that they left alone.
inline constexpr std::string_view kExclusionKeys =
    "modules_to_not_convert ignore ignored_layers exclude_modules exclude llm_int8_skip_modules";

// Qwen's tables lie in its layers in a checkpoint, and are one tensor here.
inline constexpr std::string_view kNgramTable = "ngram_embedding";

// The first of the keys that is there.
JsonView first_of(JsonView settings, std::string_view keys);
bool is_set(JsonView settings, std::string_view keys);
std::string describe(std::string_view method, Packing packing);

struct SchemeReader {
  JsonView settings;
  std::string method;
  Scheme scheme;

  void use(std::string_view name, Packing packing, int reach = Scheme::kLayers);

  // A setting that is no usable number takes the usual value, and makes the sizes a guess.
  float bits(JsonView setting, float usual);
  int group(JsonView setting, int usual);

  Packing blocks(JsonView sides);
  Packing grouped_integers(JsonView own, Packing usual);  // as GPTQ or AWQ packs them, by `method`
};

// Every method but FP8, MXFP4, GPTQ and AWQ, and the modules that any method treats apart.
Result<> read_scheme_details(SchemeReader& reader);

}  // namespace kvcalc
