#pragma once

#include "engine/llamacpp/server.hpp"
#include "size/working.hpp"

namespace kvcalc::llamacpp {

// The plan of any engine that runs llama-server. It words no flag, since each engine has its own.
Plan plan_server(const Server& server, Count context, Working* working);

}  // namespace kvcalc::llamacpp
