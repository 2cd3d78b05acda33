#pragma once

#include "engine/llamacpp/server.hpp"
#include "engine/plan.hpp"
#include "size/working.hpp"

namespace kvcalc::llamacpp {

// Writes the working of a plan, and its notes.
void explain(const Server& server, const Cells& cells, Count context, Plan& plan, Working& working);

// Adds the notes that name llama.cpp's own flags and builds.
void note_flags(const Server& server, Count context, Plan& plan);

}  // namespace kvcalc::llamacpp
