#include "scenario/settings.hpp"

#include <array>

#include "engine/engine.hpp"
#include "scenario/setting.hpp"

namespace kvcalc {
namespace {

using Unit = Setting::Unit;

constexpr std::size_t kLongestList = 64;

// Other tools' spellings: each row is our name, then theirs.
constexpr std::array<std::string_view, 6> kSpellings{
    "bf16 bfloat16", "fp16 float16 f16 half", "fp32 float32 f32", "fp8 fp8_e4m3 fp8_e5m2 float8",
    "on true yes 1", "off false no 0",
};

const Engine* engine_called(std::string_view typed, Engines known) {
  const std::string name = lowercase(typed);
  for (const Engine* engine : known) {
    if (engine->id == name || has_word(engine->spellings, name)) return engine;
  }
  return nullptr;
}

std::string read_choice(const Setting& setting, SettingValue& value, Engines known) {
  const std::string typed = lowercase(value.text);
  const std::vector<std::string_view> choices = choices_of(setting, known);
  std::string listed;
  for (const std::string_view choice : choices) {
    bool matches = choice == typed;
    for (std::string_view row : kSpellings) matches |= take_until(row, ' ') == choice && has_word(row, typed);
    if (matches) {
      value.text = choice;
      value.on = choice == "on";
      return "";
    }
    append_item(listed, choice);
  }
  return cat(trim(did_you_mean(typed, choices)), " It takes one of: ", listed, ".");
}

// Commas part a list, but 128,000 and 32,768 are one number each: no item starts with 0, and lengths come in 1,024s.
std::vector<std::string_view> list_items(std::string_view text) {
  if (!text.contains(',') && parse_tokens(text)) return {text};
  std::vector<std::string_view> items;
  for (std::string_view word : split(text, ' ')) {
    if (word.ends_with(',')) word.remove_suffix(1);
    const std::optional<Count> whole = parse_tokens(word);
    const bool is_one = whole && (word.contains(",0") || *whole % 1024 == 0);
    for (const std::string_view item : split(word, is_one ? ' ' : ',')) items.push_back(item);
  }
  return items;
}

// Each returns what the setting takes, or nothing if the value is such.
std::string read_counts(const Setting& setting, SettingValue& value) {
  const bool is_list = setting.unit == Unit::kList;
  const std::vector<std::string_view> items = is_list ? list_items(value.text) : std::vector{value.text};
  for (const std::string_view item : items) {
    const std::optional<Count> count = parse_tokens(item);
    if (!count || count->real() < setting.least || count->real() > setting.most ||
        (item.size() > 1 && item[0] == '0' && item[1] != '.'))
      break;
    value.list.push_back(value.count = *count);
  }
  if (!items.empty() && value.list.size() == items.size() && items.size() <= kLongestList) return "";
  return cat("It takes ", is_list ? "up to 64 whole numbers" : "a whole number", " from ", rounded(setting.least),
             " to ", rounded(setting.most), setting.most > 1e6 ? ", such as 8192 or 32k" : "",
             is_list ? ", with commas between them and none inside." : ".");
}

std::string read_size(const Setting& setting, SettingValue& value) {
  const std::optional<Bytes> size = parse_size(value.text);
  value.count = size ? size->count() : -1;
  // "80" means gigabytes to the one who typed it, but not which kind.
  const bool lacks_unit = value.count > 0 && value.count < 1'000'000 && parse_number(value.text);
  if (!lacks_unit && value.count.real() >= setting.least && value.count.real() <= setting.most) return "";
  return cat("It takes a size with its unit, such as 24GB or 22.5GiB, ", setting.least > 0 ? "from 1 MB " : "",
             "up to ", format_size(Bytes(checked::truncate(setting.most)), Units::kDecimal), ".");
}

std::string read_real(const Setting& setting, SettingValue& value) {
  const bool is_share = setting.unit == Unit::kShare;
  value.number = (is_share                       ? parse_share
                  : setting.unit == Unit::kPrice ? parse_price
                                                 : parse_number)(value.text)
                     .value_or(-1);
  if (value.number >= setting.least && value.number <= setting.most) return "";
  return cat("It takes a number from ", rounded(setting.least), " to ", rounded(setting.most),
             is_share ? ", or a percentage such as 90%." : ".");
}

std::string read_value(const Setting& setting, SettingValue& value, Engines known) {
  switch (setting.unit) {
    case Unit::kCount:
    case Unit::kTokens:
    case Unit::kList:
      return read_counts(setting, value);
    case Unit::kSize:
      return read_size(setting, value);
    case Unit::kShare:
    case Unit::kNumber:
    case Unit::kPrice:
      return read_real(setting, value);
    case Unit::kText:
    case Unit::kDevice:
      return "";
    case Unit::kEngine:
      value.engine = engine_called(value.text, known);
      return value.engine != nullptr ? "" : read_choice(setting, value, known);
    default:
      return read_choice(setting, value, known);
  }
}

// Whatever the order they were given in, a stated memory corrects the device, an engine's settings are its own, and a
// measured speed belongs to the whole set-up.
enum class Pass { kFirst, kMiddle, kLast };

Pass pass_of(std::string_view name) {
  if (name == "device" || name == "engine") return Pass::kFirst;
  return name == "measured-speed" ? Pass::kLast : Pass::kMiddle;
}

Result<> apply_setting(std::string_view name, std::string_view text, Engines known, Scenario& scenario) {
  const Setting* own = scenario.engine != nullptr ? find_engine_setting(*scenario.engine, name) : nullptr;
  const Setting& setting = own != nullptr ? *own : *KVCALC_TRY(find_setting(name, known));
  SettingValue value{.text = text};
  value.problem = read_value(setting, value, known);
  if (value.problem.empty()) setting.apply(scenario, value);
  if (!value.problem.empty())
    return refuse_setting(name, name, " cannot be ", in_quotes(text), ". ", trim(value.problem));
  if (own != nullptr) scenario.engine_choices.push_back({own->name, std::string(text)});
  return {};
}

}  // namespace

Settings& Settings::set(std::string_view name, std::string_view text) {
  for (Entry& entry : entries_) {
    if (entry.name == name) {
      entry.text = text;
      return *this;
    }
  }
  entries_.push_back({std::string(name), std::string(text)});
  return *this;
}

void Settings::merge(const Settings& overrides) {
  for (const Entry& entry : overrides.entries_) set(entry.name, entry.text);
}

std::string_view Settings::operator[](std::string_view name) const {
  for (const Entry& entry : entries_) {
    if (entry.name == name) return trim(entry.text);
  }
  return {};
}

Json Settings::to_json() const {
  Json object = Json::object();
  for (const Entry& entry : entries_) object.set(entry.name, entry.text);
  return object;
}

Result<Scenario> read_scenario(const Settings& settings, Engines known) {
  Scenario scenario;
  for (const Pass pass : {Pass::kFirst, Pass::kMiddle, Pass::kLast}) {
    for (const auto& [name, text] : settings.entries()) {
      if (pass_of(name) == pass && !trim(text).empty()) KVCALC_TRY(apply_setting(name, trim(text), known, scenario));
    }
  }
  return scenario;
}

}  // namespace kvcalc
