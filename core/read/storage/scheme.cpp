#include "read/storage/scheme.hpp"

#include <algorithm>

#include "read/storage/scheme_reader.hpp"

namespace kvcalc {
namespace {

// Settings that read_common() understands, or that change no size.
constexpr std::string_view kCommonKeys =
    "quant_method weight_block_size activation_scheme fmt scale_fmt bits group_size zero_point version desc_act sym";

void read_common(SchemeReader& reader) {
  const JsonView settings = reader.settings;
  if (reader.method == "fp8") {
    const JsonView sides = settings["weight_block_size"];
    const Packing packing = sides ? reader.blocks(sides) : Packing{8};
    reader.use(sides ? cat("FP8, blocks of ", packing.group) : "FP8", packing, Scheme::kTowers);
  } else if (reader.method == "mxfp4") {
    reader.use("MXFP4 experts", {});
    reader.scheme.experts = kMxfp4;
  } else if (has_word("gptq awq", reader.method)) {
    const Packing packing = reader.grouped_integers(settings, {4, 128});
    reader.use(describe(reader.method == "awq" ? "AWQ" : "GPTQ", packing), packing);
  }
}

// Tables of hashed n-grams can be a quarter of a model, and its FP8 checkpoints convert them, unlike other embeddings.
void read_ngram_tables(JsonView config, SchemeReader& reader) {
  const bool is_fp8 = reader.method == "fp8";
  if (is_fp8 && outer_or_inner(config, "engram_layer_ids")) reader.scheme.rules.push_back({"engram.embed", kMxfp8});
  const bool is_typed = outer_or_inner(config, "ple_embedding_dtype").text().starts_with("float8");
  if ((is_fp8 || is_typed) && outer_or_inner(config, "ple_layer_ids")) {
    reader.scheme.rules.push_back({std::string(kNgramTable), Packing{8}});
  }
}

// Kimi-K3's list does not name the projections around its experts, yet its start-up logs show them at 16 bits.
void keep_latent_projections(JsonView config, Scheme& scheme) {
  if (!outer_or_inner(config, "routed_expert_hidden_size") || !outer_or_inner(config, "linear_attn_config")) return;
  if (!scheme.name.starts_with("compressed-tensors")) return;
  for (const char* module : {"routed_expert_down_proj", "routed_expert_up_proj"}) scheme.rules.push_back({module, {}});
}

JsonView settings_of(JsonView config) {
  // MLX writes "quantization"; so does ModelOpt, in the hf_quant_config.json that lies beside a config.
  JsonView settings = outer_or_inner(config, "quantization_config");
  if (!settings) settings = outer_or_inner(config, "compression_config");
  if (!settings || config["quantization"]["bits"]) settings = config["quantization"];
  if (config["quantization_bit"].count() > 0) return config;
  return settings["quantization"].is_object() ? settings["quantization"] : settings;
}

}  // namespace

JsonView first_of(JsonView settings, std::string_view keys) {
  while (!keys.empty()) {
    if (const JsonView value = settings[take_until(keys, ' ')]) return value;
  }
  return {};
}

bool is_set(JsonView settings, std::string_view keys) { return first_of(settings, keys).boolean() == true; }

std::string describe(std::string_view method, Packing packing) {
  const bool grouped = packing.group > 0;
  return cat(method, " ", rounded(packing.bits), "-bit",
             grouped ? cat(packing.block_rows > 1 ? ", blocks of " : ", groups of ", packing.group) : "");
}

void SchemeReader::use(std::string_view name, Packing packing, int reach) {
  scheme.name = name;
  scheme.packing = packing;
  scheme.reach = reach;
}

float SchemeReader::bits(JsonView setting, float usual) {
  const double given = setting.number().value_or(0);
  if (given >= 1 && given <= 32) return static_cast<float>(given);
  if (setting) scheme.doubt = cat(in_quotes(setting.dump()), " is not a number of bits");
  return usual;
}

int SchemeReader::group(JsonView setting, int usual) {
  const Count given = setting.count().value_or(0);
  if (given == -1) return Packing::kWholeRow;
  if (given >= 1 && given <= 65536) return static_cast<int>(given.value());
  if (setting) scheme.doubt = cat(in_quotes(setting.dump()), " is not the size of a group");
  return usual;
}

Packing SchemeReader::blocks(JsonView sides) {
  return {8, group(sides.at(1), 128), 32, std::max(group(sides.at(0), 128), 1)};
}

Packing SchemeReader::grouped_integers(JsonView own, Packing usual) {
  const float width = bits(first_of(own, "bits w_bit"), usual.bits);
  const int columns = group(first_of(own, "group_size q_group_size"), usual.group);
  return width >= 16 ? Packing{} : method == "awq" ? awq_packing(width, columns) : gptq_packing(width, columns);
}

JsonView outer_or_inner(JsonView config, std::string_view key) {
  return config[key] ? config[key] : first_of(config, "text_config llm_config language_config thinker_config")[key];
}

Result<Scheme> read_scheme(JsonView config) {
  SchemeReader reader{settings_of(config)};
  if (reader.settings.size() == 0 && !reader.settings.is_text()) return Scheme();
  reader.method = lowercase(reader.settings["quant_method"].text());
  read_common(reader);
  const JsonView expert_type = reader.settings["expert_dtype"];
  if ((expert_type ? expert_type : outer_or_inner(config, "expert_dtype")).text() == "fp4" &&
      !reader.scheme.name.empty()) {
    reader.scheme.name += ", FP4 experts";
    reader.scheme.experts = kMxfp4;
  }
  read_ngram_tables(config, reader);
  bool understood = !reader.scheme.name.empty();
  for (const auto& [key, value] : reader.settings.members()) {
    understood = understood && (!value || has_word(kCommonKeys, key));
  }
  if (!understood) KVCALC_TRY(read_scheme_details(reader));
  keep_latent_projections(config, reader.scheme);
  return std::move(reader.scheme);
}

}  // namespace kvcalc
