#include "scenario/targets.hpp"

#include <array>

#include "model/architecture.hpp"
#include "scenario/setting.hpp"

namespace kvcalc {
namespace {

using enum Setting::Unit;
using Value = SettingValue;

constexpr double kLongestWait = 86'400;
constexpr double kLongestBareWait = 60;  // past it, a number with no unit could well be milliseconds

void read_first_token(Scenario& scenario, Value& value) {
  const std::string typed = lowercase(value.text);
  const std::size_t unit_at = typed.find_last_of("0123456789") + 1;
  const std::string_view unit = trim(std::string_view(typed).substr(unit_at));
  const double scale = unit == "ms" ? 1e-3 : unit == "min" ? 60 : unit.empty() || has_word("s sec seconds", unit);
  const double seconds = parse_number(typed.substr(0, unit_at)).value_or(0) * scale;
  scenario.options<Targets>().first_token_seconds = seconds;
  if (seconds <= 0 || seconds > (unit.empty() ? kLongestBareWait : kLongestWait))
    value.problem = "It takes a time with its unit, such as 500ms or 2s.";
}

// make_question puts a number in place of auto.
void read_typical(Scenario& scenario, Value& value) {
  if (has_word("auto off", value.text)) return;
  scenario.typical = parse_tokens(value.text).value_or(0);
  if (*scenario.typical < 1 || *scenario.typical > kLongestContext)
    value.problem = "It takes a number of tokens, auto or off.";
}

constexpr auto kSettings = std::to_array<Setting>({
    {"typical", "Typical tokens per request", "requests", kText, 0, 0, "off; auto in a plan",
     "Sizes memory for requests of this length, with room for one of full length. auto takes it from prompt, output "
     "or workload.",
     read_typical, "", "capacity fit plan"},
    {"ttft", "First token within", "requests", kText, 0, 0, "any",
     "A target for the mean time to first token (TTFT): 500ms or 2s.", read_first_token, "", "plan models"},
    {"tokens-per-second", "Tokens/s for each user", "requests", kNumber, 0.01, 1e5, "any",
     "A target for how fast each user's answer is written.",
     [](Scenario& s, Value& v) { s.options<Targets>().tokens_per_second = v.number; }, "", "plan models"},
    {"rank-by", "Sort by", "requests", kChoice, 0, 0, "size", "The order of the models that can run.",
     [](Scenario& s, Value& v) { s.options<ListOrder>().by = v.text; }, "size speed date", "models"},
});

}  // namespace

std::span<const Setting> target_settings() { return kSettings; }

}  // namespace kvcalc
