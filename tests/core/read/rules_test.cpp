#include <catch2/catch_test_macros.hpp>
#include <catch2/generators/catch_generators.hpp>
#include <catch2/matchers/catch_matchers_string.hpp>
#include <string>

#include "read/config/blocks.hpp"
#include "read/config/expression.hpp"
#include "read/rule_check.hpp"

using namespace kvcalc;
using Catch::Matchers::ContainsSubstring;

namespace {

std::string faults(const RuleBook& book) {
  std::string all;
  for (const std::string& fault : testing::faults_of(book)) all += fault + "\n";
  return all;
}

constexpr std::string_view kConfig = R"({"two": 2, "half_factor": 0.5, "off": false, "gone": null, "word": "b",
  "words": "a, b,c", "list": [5, 6, 7, 6], "inner": {"three": 3}, "types": ["a", "b", "b", "c"]})";

// What an expression comes to in the layer with index 2: a number, a word, "none", or the fault.
std::string evaluated(std::string_view expression) {
  const RuleBook book("row: Twice=2*i absent=9 gone=9");
  const Json config = *Json::parse(kConfig);
  Scope scope(book.rules_of("row"), config, config);
  scope.enter_layer(2);
  const Value value = scope.evaluate(expression);
  if (!scope.checked()) return scope.checked().error().message;
  return value.is_none() ? "none" : value.word.empty() ? decimal(value.number, 1) : std::string(value.word);
}

}  // namespace

TEST_CASE("the families' rules have no fault") {
  const std::string found = faults(families());
  INFO(found);
  CHECK(found.empty());
}

TEST_CASE("each kind of slip in a rule is found") {
  const auto [row, fault] = GENERATE(table<std::string_view, std::string>({
      {"Heads=Hedas", "Hedas is not defined"},
      {"Haeds=8", "no family reads Haeds"},
      {"head_dimm=128", "no family reads head_dimm"},
      {"Heads=8 Heads=9", "defined twice"},
      {"tide", "no row tide"},
      {"model", "includes itself"},
      {"Heads=Layers Layers=Heads", "depends on itself"},
      {"Heads=8x", "lacks an operator"},
      {"Heads=i=3", "lacks an operator"},
      {"Heads=i!3", "lacks an operator"},
      {"Heads=8+", "lacks a value"},
      {"Heads=(0?Hedas:8)", "Hedas is not defined"},
      {"Heads=flor(8)", "calls flor"},
      {"Heads=min(8)", "calls min with 1 argument"},
      {"Heads=Cache", "is a block"},
      {"shape(layer=2)", "cannot be read"},
      {"shape(2,3)", "cannot be read"},
      {"Layer{a[1]}x", "cannot be read"},
      {"Layer{a[1]x}", "cannot be read"},
      {"Layer{a[1,2,3]}", "one or two sizes"},
      {"Layer{a[]}", "one or two sizes"},
      {"Layer{@mpl a[1]}", "not a role"},
      {"Layer{:{a[1]}}", "follows no condition"},
      {"Layer{Heads}", "Heads is not a block"},
      {"Layer{$Nme[1]}", "Nme is not defined"},
      {"Layer{m{Width=1} a[Width]}", "Width is not defined"},
      {"Cache{kv[1,2]}", "takes the arguments heads key value"},
      {"Cache{kv[heads=1, key=2]}", "takes the arguments"},
      {"Cache{latent[width=1, strid=2]}", "takes the arguments"},
      {"Cache{keys[width=1]}", "not a part of a cache"},
  }));
  const std::string base = "+base: Heads=1 Cache{} Layer{} Ends{}\nplain: base\n";
  const std::string text = cat(base, "model: ", row, " base");
  CAPTURE(row);
  CHECK(faults(RuleBook(base)).empty());
  CHECK_THAT(faults(RuleBook(text)), ContainsSubstring(fault));
}

TEST_CASE("expressions come to what they say") {
  const auto [expression, expected] = GENERATE(table<std::string_view, std::string>({
      {"1+2*3-4", "3.0"},
      {"(1+2)*3", "9.0"},
      {"8-2-1", "5.0"},
      {"7/two", "3.0"},
      {"(0-7)/2", "-4.0"},
      {"7%4", "3.0"},
      {"5*half_factor", "2.5"},
      {"floor(5*half_factor)", "2.0"},
      {"round_up(257, 256)", "512.0"},
      {"round_up(256, 256)", "256.0"},
      {"min(two, 3)", "2.0"},
      {"primes(10, 3)", "41.0"},
      {"sum(list)", "24.0"},
      {"i!=3", "1.0"},
      {"i!=2", "0.0"},
      {"i==2", "1.0"},
      {"i<2", "0.0"},
      {"i<=2", "1.0"},
      {"i>1", "1.0"},
      {"i>=3", "0.0"},
      {"!off", "1.0"},
      {"1||0&&0", "1.0"},
      {"word=='b'", "1.0"},
      {"word!='b'", "0.0"},
      {"(off ? 1 : two ? 2 : 3)", "2.0"},
      {"off?1", "none"},
      {"Twice+1", "5.0"},
      {"inner.three", "3.0"},
      {"top.two", "2.0"},
      {"absent", "9.0"},
      {"gone", "none"},
      {"gone??4", "4.0"},
      {"off??4", "0.0"},
      {"gone*2", "none"},
      {"floor(gone)", "none"},
      {"gone==none", "1.0"},
      {"i>=gone??1+2", "0.0"},
      {"list", "7.0"},
      {"list[0]", "5.0"},
      {"#list", "4.0"},
      {"types", "b"},
      {"6@list", "2.0"},
      {"word@words", "1.0"},
      {"1@gone", "none"},
      {"cycle(list, 5)", "6.0"},
      {"cycle(words, 4)", "b"},
      {"0&&1/0", "0.0"},
      {"(1 ? 2 : word*2)", "2.0"},
  }));
  CAPTURE(expression);
  CHECK(evaluated(expression) == expected);
}

TEST_CASE("a value that an expression cannot use is refused by its key") {
  CHECK_THAT(evaluated("word*2"), ContainsSubstring("word must be a number"));
  CHECK_THAT(evaluated("list[4]"), ContainsSubstring("list ends after 4 entries"));
  CHECK_THAT(evaluated("1/(two-2)"), ContainsSubstring("two - 2 is 0"));
  CHECK_THAT(evaluated("gone>1"), ContainsSubstring("gives no gone"));
}

TEST_CASE("a block unfolds to named, repeated and biased items") {
  const RuleBook book("row: Name='up' Part{$Name[Width,2]+} Layer{@mlp a*3{Width=5 Part} ?0{b[1]} :{c[7]+0}}");
  Scope scope(book.rules_of("row"), {}, {});
  const std::vector<BlockItem> items = unfold(scope, "Layer");
  REQUIRE(items.size() == 2);
  CHECK((items[0].name == "a.0.up" && items[0].role == "mlp" && items[0].copies == 3 && items[0].biased));
  CHECK(items[0].sizes[0].value.number == 5);
  CHECK((items[1].name == "c" && items[1].copies == 1 && !items[1].biased));
}
