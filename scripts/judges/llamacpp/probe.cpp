// Asks llama.cpp's own libraries one question, and prints the answer as JSON. Its log goes to standard error.
//   probe flags                  every option of the server
//   probe parse FLAG…            what the server's parser makes of a command line
//   probe load FLAG…             and what a context with those flags allocates, by the dry run that --fit uses
//   probe keys FILE              a model's architecture and its whole-number keys
//   probe quantize FILE TYPE I   llama-quantize's dry run; I is 1 for "with an importance matrix"
#include <array>
#include <cstdio>
#include <cstdlib>
#include <string>
#include <string_view>

#include "arg.h"
#include "common.h"
#include "gguf.h"
#include "llama-ext.h"
#include "llama.h"

namespace {

constexpr int kRefused = 3;
constexpr int kDefaultSlots = 4;

void print_flags() {
  common_params params;
  const char* comma = "[";
  for (const common_arg& option : common_params_parser_init(params, LLAMA_EXAMPLE_SERVER).options) {
    if (option.is_preset_only) continue;
    std::string names;
    for (const std::string& name : option.get_args()) names += (names.empty() ? "" : " ") + name;
    const int values = option.value_hint_2 != nullptr ? 2 : option.value_hint != nullptr ? 1 : 0;
    std::printf(R"(%s{"names":"%s","variable":"%s","values":%d})", comma, names.c_str(), option.env ? option.env : "",
                values);
    comma = ",";
  }
  std::puts("]");
}

// As tools/server/server.cpp settles them.
bool parse(int count, char** words, common_params& params) {
  if (!common_params_parse(count, words, params, LLAMA_EXAMPLE_SERVER)) return false;
  if (params.n_parallel < 0) {
    params.n_parallel = kDefaultSlots;
    params.kv_unified = true;
  }
  if (params.n_ctx == 0) params.n_ctx = params.n_parallel * params.kv_unified_per_slot;
  params.n_outputs_max = params.n_parallel;
  return true;
}

void print_params(const common_params& params) {
  std::printf(R"({"context":%d,"slots":%d,"keys":"%s","values":"%s"})", params.n_ctx, params.n_parallel,
              ggml_type_name(params.cache_type_k), ggml_type_name(params.cache_type_v));
}

int load(common_params& params) {
  llama_model_params model_params = common_model_params_to_llama(params);
  model_params.no_alloc = true;
  model_params.load_mode = LLAMA_LOAD_MODE_NONE;
  model_params.use_extra_bufts = false;
  llama_model* model = llama_model_load_from_file(params.model.path.c_str(), model_params);
  llama_context* context = model ? llama_init_from_model(model, common_context_params_to_llama(params)) : nullptr;
  if (context == nullptr) return kRefused;
  llama_memory_breakdown_data sum;
  for (const auto& [type, part] : llama_get_memory_breakdown(context)) {
    sum.model += part.model;
    sum.context += part.context;
    sum.compute += part.compute;
  }
  std::printf(R"({"weights":%zu,"cache":%zu,"compute":%zu})", sum.model, sum.context, sum.compute);
  return 0;
}

std::string whole_number(gguf_type type, const void* data, std::size_t index) {
  if (type == GGUF_TYPE_BOOL) return std::to_string(static_cast<const std::int8_t*>(data)[index]);
  return std::to_string(static_cast<const std::int32_t*>(data)[index]);
}

void print_keys(const char* path) {
  const gguf_context* file = gguf_init_from_file(path, {true, nullptr});
  const std::string architecture = gguf_get_val_str(file, gguf_find_key(file, "general.architecture"));
  std::string keys;
  for (std::int64_t key = 0; key < gguf_get_n_kv(file); ++key) {
    const std::string name = gguf_get_key(file, key);
    const bool is_list = gguf_get_kv_type(file, key) == GGUF_TYPE_ARRAY;
    const gguf_type type = is_list ? gguf_get_arr_type(file, key) : gguf_get_kv_type(file, key);
    const bool is_whole = type == GGUF_TYPE_UINT32 || type == GGUF_TYPE_INT32 || type == GGUF_TYPE_BOOL;
    if (!is_whole || !name.starts_with(architecture + ".")) continue;
    std::string value = is_list ? "" : whole_number(type, gguf_get_val_data(file, key), 0);
    for (std::size_t index = 0; is_list && index < gguf_get_arr_n(file, key); ++index) {
      value += (index > 0 ? "," : "") + whole_number(type, gguf_get_arr_data(file, key), index);
    }
    keys += (keys.empty() ? "\"" : ",\"") + name.substr(architecture.size() + 1) +
            "\":" + (is_list ? "[" + value + "]" : value);
  }
  std::printf(R"({"architecture":"%s","keys":{%s}})", architecture.c_str(), keys.c_str());
}

int quantize(const char* path, int type, bool with_importance) {
  const float importance = 1;
  const std::array<llama_model_imatrix_data, 2> matrix{{{"any", &importance, 1}, {}}};
  llama_model_quantize_params params = llama_model_quantize_default_params();
  params.ftype = static_cast<llama_ftype>(type);
  params.dry_run = true;
  if (with_importance) params.imatrix = matrix.data();
  llama_log_set(
      [](ggml_log_level, const char* text, void*) {
        const std::size_t at = std::string_view(text).find("quant size");
        if (at != std::string_view::npos)
          std::printf("%.2f", std::atof(text + std::string_view(text).find('=', at) + 1));
      },
      nullptr);
  return llama_model_quantize(path, "", &params) == 0 ? 0 : kRefused;
}

}  // namespace

int main(int count, char** words) {
  const std::string_view question = words[1];
  common_params params;
  if (question == "quantize") return quantize(words[2], std::atoi(words[3]), std::atoi(words[4]) != 0);
  if (question == "keys") return print_keys(words[2]), 0;
  if (question == "flags") return print_flags(), 0;
  if (!parse(count - 1, words + 1, params)) return kRefused;
  if (question == "parse") return print_params(params), 0;
  llama_backend_init();
  return load(params);
}
