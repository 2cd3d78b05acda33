// The last check on a reading: a flag that stands in the text must have been read, or be named.
#pragma once

#include "deploy_file/own_file.hpp"

namespace kvcalc::deploy_file {

struct Leftovers {
  std::vector<std::string> unread;  // "--max-model-len (line 12, not read)"
  bool has_untaken_flags = false;   // in a branch that the script's defaults do not take
};

Leftovers find_leftovers(const OwnFile& file, const Server& server, bool lacks_model);

}  // namespace kvcalc::deploy_file
