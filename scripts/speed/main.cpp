// Fits the speed model, and measures its error on what each fit left out. Run it through fit.sh.
#include <algorithm>
#include <array>
#include <cstdio>
#include <cstdlib>
#include <fstream>
#include <iterator>
#include <map>

#include "base/units.hpp"
#include "errors.hpp"
#include "speed/calibration.hpp"

namespace kvcalc::speed {
namespace {

constexpr const char* kPriors = "scripts/speed/priors.tsv";
constexpr const char* kTerms = "core/data/speed_terms.tsv";
constexpr const char* kErrors = "scripts/speed/errors.tsv";

// --check lets a median or a 90th percentile rise by this share, as presets and engines' defaults move them a little.
constexpr double kSlack = 0.1;
constexpr double kPointsOutOfRange = 3;
constexpr std::array<std::size_t, 4> kErrorCells = {3, 4, 8, 9};
constexpr std::array<std::size_t, 2> kInRangeCells = {5, 10};

struct Split {
  std::string_view name;
  std::string Run::* key;
  std::string Run::* label;
};

constexpr Split kByModel{"model", &Run::shape, &Run::model};
constexpr Split kByDevice{"device", &Run::chip, &Run::chip};
constexpr Split kBySource{"source", &Run::source, &Run::source};

struct Table {
  std::string_view name;
  std::string_view kind;
  std::vector<const Split*> splits;  // the first sets the ranges; a table with none is never fitted
};

const std::array<Table, 6> kTables = {{
    {"datacenter", "server", {&kByModel, &kByDevice}},
    {"servers", "server", {&kBySource, &kByModel, &kByDevice}},
    {"speculative", "server", {}},
    {"home", "local", {&kBySource, &kByModel, &kByDevice}},
    {"batched", "local", {&kByModel}},
    {"offload", "local", {&kBySource}},
}};

constexpr std::string_view kCalibratedTable = "datacenter";  // the one with many runs of each set-up

struct Row {
  std::string_view table;
  const Split* split;
  Trials trials;
};

[[noreturn]] void fail(const std::string& message) {
  std::fprintf(stderr, "%s\n", message.c_str());
  std::exit(EXIT_FAILURE);
}

std::string read_file(const std::string& path) {
  std::ifstream file(path);
  if (!file) fail(cat("Cannot read ", path, ". Run this from the project's root."));
  return {std::istreambuf_iterator<char>(file), {}};
}

std::vector<Run> read_table(std::string_view name) {
  Result<std::vector<Run>> runs = read_runs(read_file(cat("scripts/speed/runs/", name, ".tsv")));
  if (!runs) fail(runs.error().message);
  for (const Run& run : *runs) {
    if (beats_the_bound(run.work, as_measured(run))) {
      fail(cat(run.source, "'s run of ", run.model, " with ", run.settings, " beats the physical bound."));
    }
  }
  return *std::move(runs);
}

using RunsByTable = std::map<std::string_view, std::vector<Run>>;

// What is left out goes from every table, not only from the one that it is scored on.
void fit_kind(std::string_view kind, std::string_view priors, const RunsByTable& runs, TermTable& terms,
              std::vector<Row>& rows) {
  Runs fitted;
  for (const Table& table : kTables) {
    if (table.kind != kind || table.splits.empty()) continue;
    for (const Run& run : runs.at(table.name)) fitted.push_back(&run);
  }
  Fitter fitter(priors, fitted);
  fitter.fit(terms);

  std::map<std::string, TermTable> without;
  Trials unseen;
  for (const Table& table : kTables) {
    if (table.kind != kind) continue;
    for (const Split* split : table.splits) {
      Row& row = rows.emplace_back(table.name, split);
      for (const Run& run : runs.at(table.name)) {
        const std::string& key = run.*split->key;
        const auto [fold, is_new] = without.try_emplace(key);
        if (is_new) fold->second = fitter.fit_without([&](const Run& other) { return other.*split->key == key; });
        row.trials.push_back({&run, fold->second.product(run.work.term_sets)});
      }
      if (split == table.splits.front()) unseen.insert(unseen.end(), row.trials.begin(), row.trials.end());
    }
  }
  fit_spreads(unseen, kind, terms);
}

std::string each_left_out(const Row& row) {
  std::map<std::string, Trials> groups;
  for (const Trial& trial : row.trials) groups[trial.run->*row.split->key].push_back(trial);
  std::string text;
  for (const auto& [key, trials] : groups) {
    text += cat(row.table, "\t", trials.front().run->*row.split->label, "\t", error_cells(trials), "\n");
  }
  return text;
}

void check(std::string_view recorded, std::string_view found) {
  while (!recorded.empty() || !found.empty()) {
    const std::string_view line = take_until(found, '\n');
    const std::vector<std::string_view> now = split(line, '\t');
    const std::vector<std::string_view> before = split(take_until(recorded, '\n'), '\t');
    const auto number = [](std::string_view cell) { return parse_number(cell).value_or(0); };
    const auto has_grown = [&](std::size_t cell) { return number(now[cell]) > (1 + kSlack) * number(before[cell]); };
    const auto has_fallen = [&](std::size_t cell) {
      return number(now[cell]) < number(before[cell]) - kPointsOutOfRange;
    };
    if (now.size() != before.size() || std::ranges::any_of(kErrorCells, has_grown) ||
        std::ranges::any_of(kInRangeCells, has_fallen)) {
      fail(cat("Worse than ", kErrors, " records: ", line));
    }
  }
}

void run(std::string_view option) {
  if (!option.empty() && !has_word("--write --check --each", option))
    fail("Usage: fit.sh [--write | --check | --each]");
  const std::string priors = read_file(kPriors);
  RunsByTable runs;
  for (const Table& table : kTables) runs[table.name] = read_table(table.name);
  TermTable terms = prior_terms(priors);
  std::vector<Row> rows;
  for (const std::string_view kind : {"server", "local"}) fit_kind(kind, priors, runs, terms, rows);

  const std::string text = terms_text(priors, terms);
  const TermTable shipped = option == "--write" ? TermTable::parse(text) : fitted_terms();
  std::string errors = cat("runs\tleft out\t", kErrorColumns, "\n");
  std::string each;
  for (const Table& table : kTables) {
    Trials trials;
    for (const Run& run : runs[table.name]) trials.push_back({&run, shipped.product(run.work.term_sets)});
    errors += cat(table.name, table.splits.empty() ? "\tall\t" : "\tnone\t", error_cells(trials), "\n");
    for (Row& row : rows) {
      if (row.table != table.name) continue;
      row.trials = with_spreads(std::move(row.trials), shipped);
      errors += cat(table.name, "\teach ", row.split->name, "\t", error_cells(row.trials), "\n");
      if (table.name == kCalibratedTable && row.split == table.splits.front()) {
        errors += cat(table.name, "\teach ", row.split->name, ", one run pasted\t", error_cells(calibrated(row.trials)),
                      "\n");
      }
      if (option == "--each") each += cat("\n", each_left_out(row));
    }
  }
  std::fputs((errors + each).c_str(), stdout);
  if (option == "--check") check(read_file(kErrors), errors);
  if (option == "--write") {
    std::ofstream(kTerms) << text;
    std::ofstream(kErrors) << errors;
  }
}

}  // namespace
}  // namespace kvcalc::speed

int main(int count, char** arguments) { kvcalc::speed::run(count > 1 ? arguments[1] : ""); }
