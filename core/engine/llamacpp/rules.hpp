// What llama.cpp settles about a model before anything is sized.
#pragma once

#include "base/result.hpp"
#include "engine/llamacpp/options.hpp"
#include "read/gguf/architectures.hpp"
#include "size/footprint.hpp"

namespace kvcalc::llamacpp {

// A build whose rules were run or read. Those after it follow them, up to the next.
struct Build {
  std::string_view name;
  int number;
  bool caches_indexers;
  bool half_precision_mask;  // with flash attention; before, a 32-bit one is cast
  bool logits_by_slot;       // before, logits are reserved for a whole micro-batch
  bool one_latent_type;      // a latent cache is refused different K and V types
  bool drafts_blocks;        // with DFlash and DSpark
  bool follows_lists;        // of the layers that slide, in every architecture that has windows
  bool skips_idle_drafts;    // layers for multi-token prediction are loaded only when they are used
  bool moves_mlps;           // it has --n-cpu-ffn and --moe-cache-mib
};

struct Rules {
  Build build;
  GgufArchitecture known;  // with no names for a model that was itself read by general rules
  bool flash_attention;
};

// For a release (v0.9.0) or a build number (9222, b9222).
Result<Build> build_of(std::string_view version);

// A build that cannot load the model gives way to the first that can.
Result<Rules> rules_for(const Model& model, Build build, const LlamaCppOptions& options);

}  // namespace kvcalc::llamacpp
