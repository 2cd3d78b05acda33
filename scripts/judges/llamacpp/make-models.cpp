// llama.cpp's own test, which can save a small model of each architecture.
#include "llama-model-loader.h"
#include "tests/test-llama-archs.cpp"

// node-llama-cpp's libraries carry a patch under which this count of tensors fails for a model that has no file.
void llama_model_loader::done_getting_tensors(bool /*partial*/) const {}
