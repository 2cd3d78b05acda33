#include <algorithm>

#include "read/storage/scheme_reader.hpp"

namespace kvcalc {
namespace {

bool names_four_bits(JsonView settings) { return mentions(lowercase(settings.dump()), "fp4 int4"); }

void add_rule(SchemeReader& reader, std::string_view modules, Packing packing) {
  reader.scheme.rules.push_back({std::string(modules), packing});
}

void add_rules(SchemeReader& reader, JsonView list, Packing packing) {
  for (const JsonView modules : list.items()) add_rule(reader, modules.text(), packing);
}

Packing modelopt_packing(SchemeReader& reader, JsonView own) {
  const std::string name = lowercase(own["quant_algo"].text());
  if (name.contains("mxfp4")) return kMxfp4;
  if (name.contains("fp4")) return {4, reader.group(own["group_size"], 16), 8};
  if (name.contains("awq")) return {4, reader.group(own["group_size"], 128), 32};
  if (name == "mxfp8") return kMxfp8;
  if (name.starts_with("fp8_pb")) return kBlockFp8;
  if (name == "fp8") return {8};
  if (name.starts_with("fp8") || name.starts_with("w8") || name.starts_with("int8")) return kChannelInt8;
  if (!own["quantized_layers"]) reader.scheme.doubt = cat("the quant_algo ", in_quotes(name), " is not understood");
  return {};
}

void read_modelopt(SchemeReader& reader) {
  const JsonView settings = reader.settings;
  const std::string_view name = settings["quant_algo"].text();
  reader.use(cat("ModelOpt ", name == "MIXED_PRECISION" ? "mixed precision" : name), modelopt_packing(reader, settings),
             Scheme::kTowers);
  if (!first_of(settings, "ignore exclude_modules quantized_layers")) {
    reader.scheme.doubt = "the settings do not say which modules were left unquantised";
  }
}

Packing compressed_packing(SchemeReader& reader, JsonView weights) {
  if (const JsonView sides = weights["block_structure"]) return reader.blocks(sides);
  Packing packing{reader.bits(weights["num_bits"], 8), reader.group(weights["group_size"], Packing::kWholeRow), 16};
  const bool small_groups = packing.group > 0 && packing.group <= 32;
  if (weights["type"].text() == "float" && small_groups) packing.scale_bits = 8;  // NVFP4 and the MX types
  if (weights["symmetric"].boolean() == false) packing.scale_bits += packing.bits;
  if (weights["actorder"].text() == "group" || is_set(weights, "actorder")) packing.index_bits = 32;
  return packing;
}

void read_compressed_tensors(SchemeReader& reader) {
  const JsonView settings = reader.settings;
  Scheme& scheme = reader.scheme;
  reader.use("", {}, Scheme::kTowers | Scheme::kHead);
  for (const auto& [key, group] : settings["config_groups"].members()) {
    const JsonView weights = group["weights"];
    if (!weights) continue;
    Packing packing = compressed_packing(reader, weights);
    const std::string name = describe(weights["type"].text() == "float" ? "float" : "integer", packing);
    if (!scheme.name.contains(name)) append_item(scheme.name, name, " and ");

    const std::string_view format = (group["format"] ? group : settings)["format"].text();
    if (has_word("int-quantized naive-quantized", format)) packing.bits = 8;  // not packed: a byte each
    if (format == "dense") scheme.doubt = "the checkpoint is marked as not yet compressed";
    for (const JsonView target : group["targets"].items()) {
      if (target.text() == "Linear") {
        scheme.packing = packing;
      } else {
        add_rule(reader, target.text() == "Embedding" ? "embed_tokens" : target.text(), packing);
      }
    }
  }
  if (!scheme.name.empty()) {
    scheme.name.insert(0, "compressed-tensors ");
  } else if (!settings["kv_cache_scheme"]) {
    scheme.doubt = "the compressed-tensors settings describe no weights";
  }
  if (settings["sparsity_config"]["format"].text().starts_with("sparse")) scheme.doubt = "sparsity is not counted";
}

// The exceptions of GPTQ, AWQ, and AutoRound, which packs as either.
void read_grouped_integers(SchemeReader& reader) {
  const JsonView settings = reader.settings;
  Scheme& scheme = reader.scheme;
  if (scheme.name.empty()) {
    reader.method = settings["packing_format"].text().contains("awq") ? "awq" : "gptq";
    const Packing packing = reader.grouped_integers(settings, {4, 128});
    reader.use(describe("AutoRound", packing), packing);
  }
  const Packing usual = scheme.packing;
  if (is_set(settings, "lm_head")) scheme.reach = Scheme::kHead;
  if (const JsonView only = settings["modules_in_block_to_quantize"]) {
    scheme.packing = {};
    for (const JsonView stage : only.items()) add_rules(reader, stage, usual);
  }
  for (const auto& [modules, own] : settings["extra_config"].members()) {
    add_rule(reader, modules, reader.grouped_integers(own, usual));
  }
  // In "dynamic", a pattern after "-:" is left alone, whatever else names it.
  for (const bool leave : {false, true}) {
    for (const auto& [key, own] : settings["dynamic"].members()) {
      if (key.starts_with("-:") != leave) continue;
      add_rule(reader, cat("re:", key.substr(key.find(':') == 1 ? 2 : 0)),
               leave ? Packing{} : reader.grouped_integers(own, usual));
    }
  }
}

void read_bitsandbytes(SchemeReader& reader) {
  const JsonView settings = reader.settings;
  if (is_set(settings, "load_in_8bit _load_in_8bit")) {
    return reader.use("bitsandbytes 8-bit", kChannelInt8, Scheme::kTowers);
  }
  const Packing packing = is_set(settings, "bnb_4bit_use_double_quant") ? kNestedNf4 : Packing{4, 64, 32};
  reader.use("bitsandbytes 4-bit", packing, Scheme::kTowers);
  if (!is_set(settings, "load_in_4bit _load_in_4bit")) {
    reader.scheme.doubt = "neither load_in_4bit nor load_in_8bit is true";
  }
}

Packing mlx_packing_of(SchemeReader& reader, JsonView own) {
  if (!own.is_object()) return {};
  Packing packing = mlx_packing(reader.bits(own["bits"], 4), reader.group(own["group_size"], 64));
  if (own["mode"].text().contains("fp")) packing.scale_bits = 8;
  return packing;
}

void read_mlx(SchemeReader& reader) {
  const Packing packing = mlx_packing_of(reader, reader.settings);
  reader.use(describe("MLX", packing), packing, Scheme::kHead | Scheme::kTables);
  for (const auto& [modules, own] : reader.settings.members()) {
    if (own.is_object() || own.boolean() == false) add_rule(reader, modules, mlx_packing_of(reader, own));
  }
}

Packing quark_packing(SchemeReader& reader, JsonView weights) {
  if (!weights) return {};
  const std::string_view type = weights["dtype"].text();
  const std::string_view scheme = weights["qscheme"].text();
  const std::size_t digit = type.find_first_of("468");
  if (!mentions(type, "fp4 fp6 fp8 int4 int8")) {
    reader.scheme.doubt = cat("Quark's type ", in_quotes(type), " is not understood");
    return {};
  }
  const auto bits = static_cast<float>(type[digit] - '0');
  if (scheme == "per_tensor") return {bits};
  if (scheme == "per_channel") return {bits, Packing::kWholeRow, 32};
  if (scheme == "per_block") return reader.blocks(weights["block_size"]);
  const int group = reader.group(weights["group_size"], 32);
  return type.starts_with("fp") ? Packing{bits, group, 8} : awq_packing(bits, group);
}

// AMD's quantiser. Where weights are quantised in stages, the first stage is what is stored.
void read_quark(SchemeReader& reader) {
  const auto packing_of = [&](JsonView own) {
    return quark_packing(reader, own["weight"].is_array() ? own["weight"].at(0) : own["weight"]);
  };
  const Packing packing = packing_of(reader.settings["global_quant_config"]);
  reader.use(describe("Quark", packing), packing, Scheme::kTowers);
  for (const auto& [modules, own] : reader.settings["layer_quant_config"].members()) {
    add_rule(reader, modules, packing_of(own));
  }
}

void read_unknown(SchemeReader& reader) {
  const JsonView named_bits = first_of(reader.settings, "bits nbits w_bit quantization_bit");
  const float bits = reader.bits(named_bits, names_four_bits(reader.settings) ? 4 : 16);
  const std::string method = reader.method.empty() ? "unnamed" : reader.method.substr(0, 40);
  reader.use(cat(method, ", taken as ", rounded(bits), "-bit"), bits < 16 ? Packing{bits, 128, 32} : Packing{});
  reader.scheme.doubt = cat("the quantisation method ", in_quotes(method), " is not one that kvcalc knows");
}

void read_method(SchemeReader& reader) {
  const JsonView settings = reader.settings;
  const std::string method = reader.method;
  if (method == "fp8" || method == "mxfp4") {
    const bool explained = reader.scheme.experts || settings["quantized_layers"];
    if (!explained && names_four_bits(settings)) reader.scheme.doubt = "the FP8 settings also name a 4-bit type";
  } else if (settings["quant_algo"]) {
    read_modelopt(reader);
  } else if (settings["global_quant_config"]) {
    read_quark(reader);
  } else if (method == "compressed-tensors" || settings["config_groups"]) {
    read_compressed_tensors(reader);
  } else if (has_word("gptq awq auto-round intel/auto-round", method)) {
    read_grouped_integers(reader);
  } else if (method == "bitsandbytes" || is_set(settings, "load_in_4bit") || is_set(settings, "load_in_8bit")) {
    read_bitsandbytes(reader);
  } else if (has_word("fbgemm-fp8 eetq", method)) {
    reader.use(method == "eetq" ? "EETQ 8-bit" : "FP8 by channel", kChannelInt8, Scheme::kTowers);
  } else if (settings["qformat_weight"].text().starts_with("fp8")) {  // Mistral's params.json
    reader.use("FP8", settings["qscheme_weight"].text() == "BLOCK" ? kBlockFp8 : Packing{8});
  } else if (method == "mxfp8") {
    reader.use("MXFP8", kMxfp8, Scheme::kTowers);
  } else if (method.empty() && settings["bits"] && settings["group_size"]) {
    read_mlx(reader);
  } else {
    read_unknown(reader);
  }
}

std::string_view cache_format_of(JsonView settings) {
  const JsonView asked = first_of(settings, "kv_cache_quant_algo kv_cache_scheme");
  const std::string name = lowercase(asked.text());
  const Count bits = asked["num_bits"].count().value_or(0);
  if (bits == 8 || name.ends_with('8')) return name == "int8" || asked["type"].text() == "int" ? "int8" : "fp8";
  return bits == 4 || name == "nvfp4" ? "nvfp4" : "";
}

}  // namespace

Result<> read_scheme_details(SchemeReader& reader) {
  const JsonView settings = reader.settings;
  std::ranges::replace(reader.method, '_', '-');
  read_method(reader);
  reader.scheme.cache = cache_format_of(settings);
  for (const auto& [modules, own] : settings["quantized_layers"].members()) {
    add_rule(reader, modules.ends_with(kNgramTable) ? kNgramTable : modules, modelopt_packing(reader, own));
  }
  // What ModelOpt leaves alone in an FP8 checkpoint stays FP8.
  if (reader.method == "fp8" && settings["quant_algo"]) return {};
  for (const std::string_view key : split(kExclusionKeys, ' ')) add_rules(reader, settings[key], {});
  return {};
}

}  // namespace kvcalc
