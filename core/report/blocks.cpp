#include "report/blocks.hpp"

#include <algorithm>
#include <array>
#include <cmath>

namespace kvcalc {

Json start_block(std::string_view type, std::string_view id, std::string_view title) {
  return Json::object({{"type", type}, {"id", id}, {"title", title}});
}

double position(double share) { return std::nearbyint(share * 1e4) / 100; }

Report::Report(std::string_view headline, std::string_view caption, std::string_view verdict)
    : heading_(Json::object({{"headline", headline}, {"caption", caption}, {"verdict", verdict}})) {}

void Report::add(Json block) { blocks_.push(std::move(block)); }

void Report::add_folded(Json block) { add(std::move(block.set("folded", true))); }

void Report::note(std::string_view kind, std::string_view text) {
  for (const JsonView note : notes_.view().items()) {
    if (note["text"].text() == text) return;
  }
  notes_.push(Json::object({{"kind", kind}, {"text", text}}));
}

Json Report::notes_of(std::string_view kind) const {
  Json texts = Json::array();
  for (const JsonView note : notes_.view().items()) {
    if (note["kind"].text() == kind) texts.push(note["text"].text());
  }
  return texts;
}

Json Report::finish() && {
  return std::move(heading_.set("blocks", std::move(blocks_)).set("notes", std::move(notes_)));
}

Table::Table(std::string_view id, std::string_view title) : block_(start_block("table", id, title)) {}

Table& Table::column(std::string_view label, bool numeric, std::string_view detail) {
  columns_.push_back(Json::object({{"label", label}, {"numeric", numeric}, {"detail", detail}}));
  return *this;
}

Table& Table::sorts(const Settings& apply, std::string_view order) {
  columns_.back().set("apply", apply.to_json());
  if (!order.empty()) columns_.back().set("order", order);
  return *this;
}

void Table::end_row() {
  if (cells_.empty()) return;
  Json cells;
  for (Json& cell : cells_) cells.push(std::move(cell));
  cells_.clear();
  rows_.push(Json::object({{"group", group_}, {"cells", std::move(cells)}}));
}

Table& Table::row(std::string_view group) {
  end_row();
  group_ = group;
  return *this;
}

Json& Table::cell(std::string_view text) { return cells_.emplace_back(Json::object({{"text", text}})); }

void Table::pair(std::string_view label, std::string_view value, std::string_view detail) {
  row().cell(label);
  cell(value).set("detail", detail);
}

Json Table::finish(std::string_view footnote) && {
  end_row();
  Json columns = Json::array();
  for (Json& column : columns_) columns.push(std::move(column));
  return std::move(block_.set("columns", std::move(columns)).set("rows", std::move(rows_)).set("footnote", footnote));
}

Bars::Bars(std::string_view id, std::string_view title) : block_(start_block("bars", id, title)) {}

Bars& Bars::row(std::string_view label, std::string_view text, std::string_view detail) {
  rows_.push_back({Json::object({{"label", label}, {"text", text}, {"detail", detail}}), {}});
  return *this;
}

Bars& Bars::segment(std::string_view tone, double size, std::string_view label, std::string_view text) {
  if (size > 0) rows_.back().segments.push_back({Json::object({{"tone", tone}}), size});
  for (const JsonView entry : key_.view().items()) {
    if (entry["label"].text() == label) return *this;
  }
  if (!label.empty()) key_.push(Json::object({{"tone", tone}, {"label", label}, {"text", text}}));
  return *this;
}

Bars& Bars::apply(const Settings& changes) {
  rows_.back().fields.set("apply", changes.to_json());
  return *this;
}

Bars& Bars::fold(std::string_view title) {
  block_.set("fold", Json::object({{"title", title}, {"from", count_of(rows_)}}));
  return *this;
}

Bars& Bars::limit(double size, std::string_view label) {
  limit_ = {Json::object({{"label", label}}), size};
  return *this;
}

Json Bars::finish() && {
  double longest = limit_.size;
  for (const Row& row : rows_) {
    double length = 0;
    for (const Segment& segment : row.segments) length += segment.size;
    longest = std::max(longest, length);
  }
  Json rows = Json::array();
  for (Row& row : rows_) {
    Json segments = Json::array();
    double start = 0;
    for (Segment& segment : row.segments) {
      segment.fields.set("start", position(start / longest)).set("width", position(segment.size / longest));
      segments.push(std::move(segment.fields));
      start += segment.size;
    }
    rows.push(std::move(row.fields.set("segments", std::move(segments))));
  }
  if (limit_.size > 0) block_.set("limit", std::move(limit_.fields.set("at", position(limit_.size / longest))));
  return std::move(block_.set("rows", std::move(rows)).set("key", std::move(key_)));
}

Json steps_block(const Working& working) {
  constexpr std::array kOrigins{"file", "default", "user", "assumed"};
  Json steps = Json::array();
  for (const Working::Step& step : working.steps) {
    Json sources = Json::array();
    for (const Fact& fact : step.sources) {
      sources.push(Json::object({{"key", fact.key},
                                 {"value", cat(fact.value)},
                                 {"origin", kOrigins[static_cast<std::size_t>(fact.origin)]}}));
    }
    steps.push(Json::object({{"text", step.text}, {"sources", std::move(sources)}}));
  }
  return std::move(start_block("steps", "working", "Working").set("steps", std::move(steps)));
}

Json code_block(std::string_view id, std::string_view title, std::string_view code) {
  return std::move(start_block("code", id, title).set("code", code));
}

Json actions_block(std::string_view id, std::string_view title, Json actions) {
  return std::move(start_block("actions", id, title).set("actions", std::move(actions)));
}

Json action(std::string_view label, std::string_view detail, const Settings& apply) {
  return Json::object({{"label", label}, {"detail", detail}, {"apply", apply.to_json()}});
}

}  // namespace kvcalc
