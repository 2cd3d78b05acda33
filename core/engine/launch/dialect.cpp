#include "engine/launch/dialect.hpp"

#include <algorithm>
#include <cctype>

namespace kvcalc {
namespace {

constexpr std::size_t kShortestAbbreviation = 4;  // with its two dashes
constexpr std::size_t kMostNamed = 20;

bool is_flag(std::string_view word) {
  return word.size() > 1 && word[0] == '-' && std::isdigit(static_cast<unsigned char>(word[1])) == 0;
}

std::string with_dashes(std::string_view name) {
  std::string dashed(name);
  if (name.starts_with('-')) std::ranges::replace(dashed, '_', '-');
  return dashed;
}

std::string without_negation(const std::string& name) {
  return name.starts_with("--no-") ? "--" + name.substr(5) : name;
}

const Flag* find_abbreviated(const Dialect& dialect, std::string_view name) {
  if (!dialect.abbreviates || name.size() < kShortestAbbreviation || !name.starts_with("--")) return nullptr;
  if (is_listed(dialect.unmodelled, name) || is_listed(dialect.harmless, name)) return nullptr;
  const Flag* found = nullptr;
  for (const Flag& flag : dialect.flags) {
    if (!cat(" ", flag.names).contains(cat(" ", name))) continue;
    if (found != nullptr) return nullptr;
    found = &flag;
  }
  return found;
}

// Null if there is none. `negated` says that it was found by its --no- form.
const Flag* resolve(const Dialect& dialect, const std::string& name, bool& negated) {
  negated = false;
  if (const Flag* flag = find_flag(dialect, name)) return flag;
  const Flag* flag = find_flag(dialect, without_negation(name));
  negated = flag != nullptr && flag->takes != Flag::Takes::kValue;
  return negated ? flag : find_abbreviated(dialect, name);
}

bool is_false(std::string_view value) { return has_word("false off no 0 none null {} []", lowercase(value)); }

void report_unread(const Dialect& dialect, const Argument& argument, const std::string& name, Launch& launch) {
  if (launch.unmodelled.size() >= kMostNamed) return;
  if (is_listed(dialect.unmodelled, name)) {
    if (!is_flag(name) || !is_false(argument.value))
      launch.unmodelled.push_back(argument.name.substr(0, kLongestFlagName));
    return;
  }
  const std::string positive = without_negation(name);
  const bool is_known = is_listed(dialect.harmless, name) || is_listed(dialect.harmless, positive) ||
                        is_listed(dialect.unmodelled, positive);
  if (is_known || !is_flag(name)) return;
  std::vector<std::string_view> known;
  for (const Flag& flag : dialect.flags) known.push_back(split(flag.names, ' ').front());
  const std::string hint = did_you_mean(name, known);
  launch.unmodelled.push_back(
      cat(argument.name.substr(0, kLongestFlagName), " (unknown", hint.empty() ? "" : ".", hint, ")"));
}

Result<> apply(const Flag& flag, const Argument& argument, bool negated, Launch& launch) {
  std::string_view value = trim(argument.value);
  if (flag.takes == Flag::Takes::kValueOrOn) {
    if (value.empty()) value = negated ? "off" : "on";
  } else if (flag.takes != Flag::Takes::kValue) {
    const bool is_given = negated == is_false(value);
    value = is_given == (flag.takes == Flag::Takes::kSetsOn) ? "on" : "off";
  }
  if (value.empty()) return refuse_setting("command", argument.name, " has no value in the command. Give it one.");
  if (flag.read == nullptr) {
    launch.settings.set(flag.setting, value);
  } else if (!flag.read(flag, value, launch)) {
    return refuse_setting("command", argument.name, " cannot be read as ", in_quotes(value),
                          ". Correct the value, or leave the flag out.");
  }
  return {};
}

}  // namespace

bool read_model_name(const Flag& /*flag*/, std::string_view value, Launch& launch) {
  launch.model = value;
  return true;
}

bool is_listed(std::string_view list, std::string_view name) {
  while (!list.empty()) {
    std::string_view word = take_until(list, ' ');
    const bool any_start = word.starts_with('*');
    const bool any_end = word.ends_with('*');
    word = word.substr(any_start ? 1 : 0, word.size() - (any_start ? 1 : 0) - (any_end ? 1 : 0));
    const bool matches = any_start ? (any_end ? name.contains(word) : name.ends_with(word))
                                   : (any_end ? name.starts_with(word) : name == word);
    if (matches) return true;
  }
  return false;
}

const Flag* find_flag(const Dialect& dialect, std::string_view name) {
  const std::string dashed = with_dashes(name);
  for (const Flag& flag : dialect.flags) {
    if (has_word(flag.names, dashed)) return &flag;
  }
  return nullptr;
}

const Flag* flag_for(const Dialect& dialect, std::string_view name) {
  bool negated = false;
  return resolve(dialect, with_dashes(name), negated);
}

std::vector<Argument> arguments_of(const Dialect& dialect, std::span<const std::string> words) {
  std::vector<Argument> arguments;
  bool awaits_value = false;
  for (const std::string& word : words) {
    const auto index = static_cast<std::size_t>(&word - words.data());
    if (!is_flag(word)) {
      std::exchange(awaits_value, false) ? void(++arguments.back().word_count)
                                         : arguments.push_back({.first_word = index});
      arguments.back().value = word;
      continue;
    }
    // A quoted "--flag value" is one word, as lists of arguments often have it.
    const std::size_t end = std::min(word.find_first_of("= "), word.size());
    arguments.push_back({word.substr(0, end), word.substr(std::min(end + 1, word.size())), index});
    const std::string name = with_dashes(arguments.back().name);
    bool negated = false;
    const Flag* flag = resolve(dialect, name, negated);
    const bool is_switch = flag ? flag->takes == Flag::Takes::kSetsOn || flag->takes == Flag::Takes::kSetsOff
                                : is_listed(dialect.switches, name);
    awaits_value = end == word.size() && !is_switch;
  }
  return arguments;
}

Result<Launch> read_arguments(const Dialect& dialect, std::span<const Argument> arguments) {
  Launch launch;
  launch.settings.set("engine", dialect.engine);
  for (const Argument& argument : arguments) {
    if (argument.name.empty()) {
      if (launch.model.empty() && !has_word("serve $", argument.value)) launch.model = argument.value;
      continue;
    }
    const std::string name = with_dashes(argument.name);
    bool negated = false;
    if (const Flag* flag = resolve(dialect, name, negated)) {
      KVCALC_TRY(apply(*flag, argument, negated, launch));
    } else {
      report_unread(dialect, argument, name, launch);
    }
  }
  if (dialect.finish != nullptr) KVCALC_TRY(dialect.finish(launch));
  const Settings with_notes = std::exchange(launch.settings, {});
  for (const auto& [name, text] : with_notes.entries()) {
    if (!name.starts_with('.')) launch.settings.set(name, text);
  }
  return launch;
}

}  // namespace kvcalc
