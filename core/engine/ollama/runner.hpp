// The process that Ollama starts for a model, and the options that it gives it.
#pragma once

#include "engine/llamacpp/server.hpp"

namespace kvcalc::ollama {

enum class Runner {
  kLlamaServer,  // from 0.30, for every model
  kOwn,          // before, Ollama's own engine, for the families that it had
  kLibrary,      // and llama.cpp's library for the rest
};

Result<Runner> runner_of(const Model& model, std::string_view version);

bool serves_one_request(const Model& model);

// Before 0.30 a quantised cache falls back on 16 bits unless flash attention is surely on.
bool takes_quantised_cache(const Model& model, const Scenario& scenario, Runner runner);

// By the devices' memory. The model's own context limits it.
Count context_by_memory(const Model& model, const Scenario& scenario, std::string_view version);

struct Started {
  Runner runner;
  Count slot_context;  // longer prompts are cut short
  llamacpp::Server server;
};

Result<Started> start(const Footprint& footprint, const Scenario& scenario, Count context);

}  // namespace kvcalc::ollama
