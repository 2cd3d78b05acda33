// Every family against what transformers measured, or against arithmetic from its own code.
#include <array>
#include <catch2/catch_test_macros.hpp>
#include <catch2/generators/catch_generators.hpp>
#include <catch2/matchers/catch_matchers_floating_point.hpp>
#include <catch2/matchers/catch_matchers_string.hpp>
#include <fstream>
#include <optional>
#include <set>
#include <vector>

#include "base/units.hpp"
#include "read/config/config.hpp"
#include "read/config/rules.hpp"
#include "read/config/syntax.hpp"
#include "read/counts.hpp"

using namespace kvcalc;
using namespace kvcalc::testing;
using Catch::Matchers::ContainsSubstring;
using Catch::Matchers::WithinRel;

namespace {

std::vector<std::string> lines_of(const char* path) {
  std::ifstream file(path);
  std::vector<std::string> lines;
  for (std::string line; std::getline(file, line);) lines.push_back(line);
  REQUIRE(lines.size() > 1);
  return lines;
}

std::vector<Json> cases() {
  std::vector<Json> all;
  for (const char* path : {"data/judged/transformers.jsonl", "data/families-worked.jsonl"}) {
    for (const std::string& line : lines_of(path)) all.push_back(Json::parse(line).value());
  }
  all.erase(all.begin());  // the judge's version
  return all;
}

// The column "within" of the row that explains a difference in this figure, if one does.
std::optional<std::string_view> explained(std::string_view type, std::string_view figure) {
  static const std::vector<std::string> rows = lines_of("data/judged/transformers-explained.tsv");
  for (const std::string& row : rows) {
    const std::vector<std::string_view> cells = split(row, '\t');
    if (has_word(cells[0], type) && has_word(cells[1], figure)) return cells[2];
  }
  return std::nullopt;
}

void check_figure(std::int64_t found, JsonView expected) {
  if (expected) CHECK(found == expected.count()->value());
}

// Only a listed type may differ, and then the answer must say that it is a guess.
void check_parameters(const Model& model, std::string_view figure, JsonView expected) {
  const std::int64_t found = parameters(model, figure == "all");
  const std::optional<std::string_view> within = explained(model.model_type, figure);
  if (!within || !expected) return check_figure(found, expected);
  if (found != expected.count()->value()) CHECK_FALSE(model.weight_guesses.empty());
  if (!within->empty()) CHECK_THAT(static_cast<double>(found), WithinRel(*expected.number(), *parse_number(*within)));
}

}  // namespace

TEST_CASE("each family has the cache and the parameters that transformers or its source gives") {
  for (const Json& test : cases()) {
    const JsonView expected = test["expected"];
    INFO(test["config"]["model_type"].text());
    REQUIRE(expected.size() == 5);
    const Result<Model> model = read_config(test["config"]);
    REQUIRE((model ? "answered" : model.error().message) == "answered");
    CHECK_THAT(guesses(*model), !ContainsSubstring("understood") && !ContainsSubstring("not known"));
    constexpr std::array kContexts = {1, 4096, 32768, 131072};
    for (std::size_t index = 0; index < kContexts.size(); ++index) {
      CHECK(attention(*model, kContexts[index]) == expected["kv"].at(index).count().value().value());
    }
    check_figure(elements(*model, {Holds::kIndexer}, 32768), expected["indexer"]);
    check_figure(elements(*model, {Holds::kState, Holds::kConvolution}, 1), expected["state"]);
    check_parameters(*model, "text", expected["text"]);
    check_parameters(*model, "all", expected["all"]);
  }
}

TEST_CASE("the manual lists every family, and explains every standard rule") {
  std::string manual;
  for (const char* path : {"../docs/families.md", "../docs/rules.md"}) {
    for (const std::string& line : lines_of(path)) manual += line;
  }
  for (const Row& row : families().rows()) {
    for (const std::string_view name : row.names) {
      INFO(name);
      CHECK(manual.contains(cat("`", name, "`")));
    }
  }
  for (const Rule& rule : families().rules_of_row("decoder")) {
    INFO(rule.name);
    CHECK((!is_rule_name(rule.name) || rule.name.starts_with("Usual") || manual.contains(cat("`", rule.name, "`"))));
  }
}

TEST_CASE("every row is tested, or listed with the reason why not") {
  std::set<const Row*> tested;
  for (const Json& test : cases()) {
    const Model model = read_config(test["config"]).value();
    tested.insert({families().find(model.model_type), families().find(model.family)});
  }
  for (const Row& row : families().rows()) {
    const auto is_listed = [](std::string_view name) { return explained(name, "any").has_value(); };
    INFO(row.names[0]);
    CHECK((row.is_trait || tested.contains(&row) || std::ranges::any_of(row.names, is_listed)));
  }
}
