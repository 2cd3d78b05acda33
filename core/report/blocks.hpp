// A report is a headline, blocks and notes, with every figure already worded and placed. The page, the terminal,
// Markdown and SVG only draw it; wasm/src/report.ts has the same shapes as types.
#pragma once

#include <string>
#include <string_view>
#include <vector>

#include "base/json.hpp"
#include "scenario/settings.hpp"
#include "size/working.hpp"

namespace kvcalc {

class Report {
 public:
  // Verdicts: "fits", "tight" (it may not), "short", "unknown", or "" for none.
  Report(std::string_view headline, std::string_view caption, std::string_view verdict = "");

  void add(Json block);
  void add_folded(Json block);  // shown when the reader opens it

  // Kinds: "assumed" (the answer rests on a guess), "warning", "info". A repeated note is dropped.
  void note(std::string_view kind, std::string_view text);
  [[nodiscard]] Json notes_of(std::string_view kind) const;

  Json finish() &&;

 private:
  Json heading_;
  Json blocks_ = Json::array();
  Json notes_ = Json::array();
};

// A block's id names it in an embed's `show` setting.
class Table {
 public:
  Table(std::string_view id, std::string_view title);
  Table& column(std::string_view label, bool numeric = true, std::string_view detail = "");
  // Makes the last column's heading a button. `order` is "ascending" or "descending" if the rows follow it, else "".
  Table& sorts(const Settings& apply, std::string_view order);
  Table& row(std::string_view group = "");  // rows of one group stand under its name

  // Returns the cell, for its optional fields: "detail" (a second, smaller line), "mark" ("fits", "tight", "short",
  // "unknown"), "flag" (a footnote's sign), "chosen", "apply" (the settings that choosing it sets).
  Json& cell(std::string_view text);

  void pair(std::string_view label, std::string_view value, std::string_view detail = "");  // a row of facts

  Json finish(std::string_view footnote = "") &&;

 private:
  void end_row();

  Json block_;
  std::vector<Json> columns_;
  Json rows_ = Json::array();
  std::string group_;
  std::vector<Json> cells_;
};

// Horizontal bars on one scale: a stacked memory bar, a strip of layers, a ranking.
class Bars {
 public:
  Bars(std::string_view id, std::string_view title);
  Bars& row(std::string_view label = "", std::string_view text = "", std::string_view detail = "");

  // Tones: "weights", "runtime", "cache", "unused", "over", or a series "0" to "7".
  // A segment with a label is listed in the key under the bars, once.
  Bars& segment(std::string_view tone, double size, std::string_view label = "", std::string_view text = "");

  Bars& apply(const Settings& changes);  // what a click on the last row sets
  Bars& fold(std::string_view title);    // the rows that follow are shown when the reader opens this

  Bars& limit(double size, std::string_view label);  // a line across all rows

  Json finish() &&;

 private:
  struct Segment {
    Json fields;
    double size;
  };
  struct Row {
    Json fields;
    std::vector<Segment> segments;
  };

  Json block_;
  Json key_ = Json::array();
  std::vector<Row> rows_;
  Segment limit_ = {};
};

Json steps_block(const Working& working);
Json code_block(std::string_view id, std::string_view title, std::string_view code);

// One-click changes.
Json actions_block(std::string_view id, std::string_view title, Json actions);
Json action(std::string_view label, std::string_view detail, const Settings& apply);

Json start_block(std::string_view type, std::string_view id, std::string_view title);

// A place along an axis or bar, in percent.
double position(double share);

}  // namespace kvcalc
