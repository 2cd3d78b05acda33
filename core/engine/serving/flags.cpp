#include "engine/serving/flags.hpp"

#include <algorithm>
#include <cmath>

#include "base/units.hpp"

namespace kvcalc {
namespace {

constexpr std::size_t kMostFields = 4096;
constexpr std::string_view kUnnamedDraft = "DRAFT";
constexpr Count kUsualMachine = 8;  // devices

std::string_view unquoted(std::string_view text) {
  text = trim(text);
  const bool is_quoted = text.size() > 1 && (text[0] == '\'' || text[0] == '"') && text.back() == text[0];
  return is_quoted ? text.substr(1, text.size() - 2) : text;
}

// Where a field ends: at a comma or closing bracket that is outside its own quotes and brackets.
std::size_t field_end(std::string_view text) {
  int depth = 0;
  char quote = 0;
  for (std::size_t at = 0; at < text.size(); ++at) {
    const char character = text[at];
    if (quote != 0) {
      if (character == '\\') ++at;
      if (character == quote) quote = 0;
    } else if (character == '\'' || character == '"') {
      quote = character;
    } else if (std::string_view("([{").contains(character)) {
      ++depth;
    } else if (std::string_view(")]}").contains(character) ? depth-- == 0 : character == ',' && depth == 0) {
      return at;
    }
  }
  return text.size();
}

std::string_view quantization_on_load(const Serving& serving, std::string_view on_load) {
  const std::string_view format = serving.weight_format();
  if (format.empty() || !is_unquantised(*serving.footprint.model) || !has_word(on_load, format)) return "";
  return format == "nf4" ? "bitsandbytes" : format;
}

// Outside its strings, a Python dict differs from JSON only in three words.
std::string json_of_dict(std::string_view text) {
  std::string json;
  bool is_quoted = false;
  while (!text.empty()) {
    is_quoted ^= text.front() == '\'';
    std::size_t taken = 1;
    std::string_view written = text.front() == '\'' ? "\"" : text.substr(0, 1);
    for (std::string_view row : {"True true", "False false", "None null"}) {
      const std::string_view word = take_until(row, ' ');
      if (is_quoted || !text.starts_with(word)) continue;
      taken = word.size();
      written = row;
    }
    json += written;
    text.remove_prefix(taken);
  }
  return json;
}

}  // namespace

std::vector<Argument> fields_of(std::string_view text) {
  text = trim(text);
  if (text.starts_with('{')) text.remove_prefix(1);
  std::vector<Argument> fields;
  for (bool more = true; more && fields.size() < kMostFields;) {
    const std::size_t end = field_end(text);
    const std::string_view field = text.substr(0, end);
    more = end < text.size() && text[end] == ',';
    if (more) text.remove_prefix(end + 1);
    const std::size_t separator = field.find_first_of(":=");
    if (separator == std::string_view::npos) continue;
    const std::string_view value = unquoted(field.substr(separator + 1));
    if (value.empty() || has_word("None null", value)) continue;
    fields.push_back({std::string(unquoted(field.substr(0, separator))), std::string(value)});
  }
  return fields;
}

std::string field_of(std::string_view text, std::string_view name) {
  for (Argument& field : fields_of(text)) {
    if (field.name == name) return std::move(field.value);
  }
  return "";
}

Result<Launch> read_logged_fields(const Dialect& dialect, std::vector<Argument> fields) {
  for (Argument& field : fields) field.name.insert(0, "--");
  Dialect exact = dialect;
  exact.abbreviates = false;
  exact.harmless = "--*";
  return read_arguments(exact, fields);
}

void add_figure(StartupLog& log, std::string_view label, Figure::Unit unit, std::optional<double> value) {
  if (value) log.figures.push_back({label, unit, *value * (unit == Figure::Unit::kBytes ? kGiB.real() : 1)});
}

std::string gib_text(double gib) { return cat(decimal(gib, 2), "GiB"); }

bool read_count(const Flag& flag, std::string_view value, Launch& launch) {
  if (value == "-1" || value == "auto") {
    launch.unmodelled.push_back(cat(split(flag.names, ' ').front(), " ", value));
    return true;
  }
  const std::size_t unit = std::string_view("kmgKMG").find(value.back());
  const bool has_unit = unit != std::string_view::npos;
  const std::optional<double> number = parse_number(value.substr(0, value.size() - (has_unit ? 1 : 0)));
  if (!number) return false;
  const double count = *number * (has_unit ? std::pow(unit < 3 ? 1000 : 1024, (unit % 3) + 1) : 1);
  launch.settings.set(flag.setting, has_unit ? digits(checked::truncate(std::nearbyint(count))) : std::string(value));
  return true;
}

bool read_cache_type(const Flag& flag, std::string_view value, Launch& launch) {
  if (find_cache_format(value) != nullptr) return read_unless_auto(flag, value, launch);
  return read_unless_auto(flag, value.starts_with("fp8") ? "fp8" : value.starts_with("fp4") ? "nvfp4" : value, launch);
}

bool read_overrides(const Flag& flag, std::string_view value, Launch& launch) {
  if (!value.starts_with('{')) return false;
  if (!fields_of(value).empty())
    launch.settings.set(flag.setting, value.contains('"') ? std::string(value) : json_of_dict(value));
  return true;
}

bool read_gib(const Flag& flag, std::string_view value, Launch& launch) {
  const std::optional<double> gib = parse_number(value);
  if (gib > 0) launch.settings.set(flag.setting, cat(value, "GiB"));
  return gib >= 0;
}

bool read_model_type(const Flag& flag, std::string_view value, Launch& launch) {
  if (value.starts_with("torch.")) value.remove_prefix(6);
  if (has_word("float32 float fp32", value)) launch.settings.set(flag.setting, "fp32");
  return has_word("auto half float16 bfloat16 fp16 bf16 float32 float fp32", value);
}

// Most methods only name what the checkpoint holds, which its config says too.
bool read_quantization(const Flag& flag, std::string_view value, Launch& launch) {
  for (std::string_view row : {"fp8 *fp8*", "awq *awq*", "gptq *gptq*", "nf4 bitsandbytes", "mxfp4 mxfp4*",
                               "nvfp4 modelopt_fp4 *nvfp4*", "int8 *int8"}) {
    const std::string_view format = take_until(row, ' ');
    if (is_listed(row, value)) launch.settings.set(flag.setting, format);
  }
  return true;
}

bool read_unless_auto(const Flag& flag, std::string_view value, Launch& launch) {
  if (value != "auto") launch.settings.set(flag.setting, value);
  return true;
}

Count count_in(const Launch& launch, std::string_view setting, Count otherwise) {
  return parse_tokens(launch.settings[setting]).value_or(otherwise);
}

void read_draft_method(std::string_view method, Launch& launch) {
  const std::string name = lowercase(method);
  const std::string_view known = is_listed("*mtp nextn", name) ? "mtp"
                                 : name == "standalone"        ? "draft_model"
                                                               : std::string_view(name);
  if (has_word(kDraftMethods, known)) {
    launch.settings.set("draft-method", known);
  } else if (!name.empty()) {
    launch.unmodelled.push_back(cat("speculative decoding by ", in_quotes(method)));
    launch.settings.set("draft-tokens", "").set("draft-model", "");
  }
}

std::string draft_name(CommandLine& line, const Draft& draft) {
  if (!draft.name.empty()) return draft.name;
  line.comment(cat("Put the path or Hub id of the ", draft.method, " draft in place of ", kUnnamedDraft, "."));
  return std::string(kUnnamedDraft);
}

CommandLine start_command(const Serving& serving, std::string_view program, std::string_view on_load) {
  const Scenario& scenario = serving.scenario;
  const Model& model = *serving.footprint.model;
  const Layout& layout = serving.layout();
  CommandLine line(program);
  const bool is_converted = has_word("bf16 fp16 fp32", serving.weight_format()) && is_unquantised(model);
  if (!serving.weight_format().empty() && !is_converted && quantization_on_load(serving, on_load).empty()) {
    line.comment(cat("Name a checkpoint of this model that is stored as ", serving.weight_format(), "."));
  }
  if (scenario.kv_heads || scenario.window) line.comment("No flag changes the model's KV heads or window.");
  if (model.context.value > 0 && serving.context > model.context.value) {
    line.comment(cat("Past ", model.context.value, " tokens the model's config needs RoPE scaling."));
  }
  if (const Count devices = layout.devices() / layout.replicas;
      devices > std::max<Count>(serving.device().per_machine, kUsualMachine)) {
    line.comment(cat(devices, " devices span several machines: add the engine's flags for nodes."));
  }
  if (layout.replicas > 1) line.comment(cat("Start ", layout.replicas, " of these, each on its own devices."));
  return line;
}

void write_count(CommandLine& line, std::string_view flag, std::optional<Count> count) {
  if (count) line.flag(flag, digits(*count));
}

void write_size(CommandLine& line, std::string_view flag, Count parallel_size) {
  if (parallel_size > 1) line.flag(flag, digits(parallel_size));
}

void write_number(CommandLine& line, std::string_view flag, std::optional<double> number) {
  if (!number) return;
  const std::string text = decimal(*number, 6);
  line.flag(flag, text.substr(0, std::max(text.find_last_not_of('0'), text.find('.') + 1) + 1));
}

void write_types(CommandLine& line, const Serving& serving, const TypeNames& names) {
  if (serving.weight_format() == "fp32") line.flag("--dtype", "float32");
  if (const std::string_view method = quantization_on_load(serving, names.on_load); !method.empty())
    line.flag("--quantization", method);
  const CacheFormat& format = *serving.footprint.key_format;
  if (format.bits() < kHalfBits.real()) {
    line.flag("--kv-cache-dtype", format.name == "fp8"     ? names.fp8_cache
                                  : format.name == "nvfp4" ? names.fp4_cache
                                                           : format.name);
  } else if (format.bits() == kHalfBits.real() && !serving.footprint.model->cache_scheme.empty()) {
    line.flag("--kv-cache-dtype", names.half_cache);
  }
}

void write_stages(CommandLine& line, const Layout& layout, std::string_view variable) {
  std::string sizes;
  for (const Count size : layout.stage_layers) append_item(sizes, digits(size), ",");
  if (!sizes.empty()) line.variable(variable, sizes);
}

}  // namespace kvcalc
