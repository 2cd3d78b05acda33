#include "read/config/functions.hpp"

#include <algorithm>
#include <array>
#include <cmath>
#include <cstdint>
#include <vector>

namespace kvcalc {
namespace {

using Arguments = std::span<const Value>;

double number(Scope& scope, const Value& value) { return scope.number(scope.scalar(value)); }

Value floor_of(Scope& scope, Arguments given) { return Value::of(std::floor(number(scope, given[0]))); }

Value least(Scope& scope, Arguments given) {
  return Value::of(std::min(number(scope, given[0]), number(scope, given[1])));
}

Value round_up(Scope& scope, Arguments given) {
  const double multiple = number(scope, given[1]);
  if (multiple == 0) scope.fail_below_one(given[1].key);
  return Value::of(multiple == 0 ? 0 : std::ceil(std::floor(number(scope, given[0])) / multiple) * multiple);
}

// A list, or words with commas between, repeated without end.
Value cycle(Scope& scope, Arguments given) {
  const Value& list = given[0];
  const auto index = static_cast<std::size_t>(scope.whole(given[1]).value());
  if (list.nested.is_array()) return scope.element(list, index % std::max<std::size_t>(list.nested.size(), 1));
  if (list.word.empty()) return list;
  const std::vector<std::string_view> words = split(list.word, ',');
  Value entry = list;
  entry.word = trim(words[index % words.size()]);
  return entry;
}

Value sum(Scope& scope, Arguments given) {
  double total = 0;
  for (std::size_t at = 0; at < given[0].nested.size(); ++at) total += scope.number(scope.element(given[0], at));
  return Value::of(given[0].nested ? total : scope.number(given[0]));
}

// Hashed n-gram tables each have a prime number of rows.
Value sum_of_primes(Scope& scope, Arguments given) {
  constexpr double kLargestStart = 1e9;
  constexpr double kMostPrimes = 1024;
  const double from = number(scope, given[0]);
  double left = number(scope, given[1]);
  if (from < 0 || from > kLargestStart || left > kMostPrimes) return {.key = given[0].key};
  double total = 0;
  for (auto candidate = static_cast<std::uint32_t>(from); left > 0; ++candidate) {
    std::uint32_t divisor = 2;
    while (divisor * divisor <= candidate && candidate % divisor != 0) divisor += 1 + divisor % 2;
    if (candidate < 2 || divisor * divisor <= candidate) continue;
    total += candidate;
    --left;
  }
  return Value::of(total);
}

constexpr auto kFunctions = std::to_array<Function>({
    {"floor", 1, floor_of},
    {"min", 2, least},
    {"round_up", 2, round_up},
    {"cycle", 2, cycle},
    {"sum", 1, sum},
    {"primes", 2, sum_of_primes},
});

}  // namespace

const Function* find_function(std::string_view name) {
  const auto found = std::ranges::find(kFunctions, name, &Function::name);
  return found == kFunctions.end() ? nullptr : &*found;
}

}  // namespace kvcalc
