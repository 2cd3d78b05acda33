// GGUF headers, or the document that a link carries for them, and then llama.cpp's plan for whatever was accepted.
#include <cstdlib>

#include "engine/deployment.hpp"
#include "engine/llamacpp/options.hpp"
#include "engine/llamacpp/row.hpp"
#include "read/document.hpp"
#include "read/gguf/document.hpp"
#include "read/gguf/header.hpp"

using namespace kvcalc;

extern "C" int LLVMFuzzerTestOneInput(const std::uint8_t* data, std::size_t size) {
  const std::string_view bytes(reinterpret_cast<const char*>(data), size);
  if (const auto header = read_gguf_header(bytes); header && *header) {
    const auto shorter = read_gguf_header(bytes.substr(0, (*header)->size - 1));
    if (!shorter || *shorter) std::abort();
  }
  const Result<Json> document = bytes.starts_with('{') ? Json::parse(bytes) : gguf_document(bytes);
  if (!document || !(*document)[kGgufKey].is_object()) return 0;
  const Result<Model> model = read_model(*document);
  if (!model) return 0;

  Scenario scenario;
  scenario.engine = &llamacpp::kEngine;
  scenario.layout.pp = 1 + static_cast<int>(size % 2);
  scenario.options<LlamaCppOptions>().flash_attention = size % 3 != 0;
  if (const Result<Deployment> deployment = deploy(*model, scenario)) {
    Working working;
    if (const Result<Plan> plan = deployment->plan(8192, &working); plan && plan->requests < 0) std::abort();
  }
  return 0;
}
