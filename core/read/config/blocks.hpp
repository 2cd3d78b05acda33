// Unfolding the blocks of the families' rules, which list a layer's tensors or the parts of its cache.
#pragma once

#include <cstddef>
#include <string>
#include <string_view>
#include <vector>

#include "read/config/scope.hpp"

namespace kvcalc {

// One `name[size, …]` of a block.
struct BlockItem {
  std::string name;  // after the modules that enclose it
  std::string_view role;
  std::vector<Scope::Binding> sizes;  // those of a tensor have no names
  Count copies = 1;
  bool biased = false;
};

std::vector<BlockItem> unfold(Scope& scope, std::string_view block_name);

// Sorts layers into kinds, so that a block is unfolded once for each kind and not for each layer.
class LayerSorter {
 public:
  explicit LayerSorter(Scope& scope) : scope_(scope) {}

  // The kind of this layer. A new kind gets the next index, and is told apart by all that the scope
  // evaluates until the next call.
  std::size_t kind_of(int layer);

 private:
  Scope& scope_;
  std::vector<std::vector<Scope::Probe>> kinds_;
  bool describing_ = false;
};

}  // namespace kvcalc
