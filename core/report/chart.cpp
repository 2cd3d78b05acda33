#include "report/chart.hpp"

#include <algorithm>
#include <cmath>
#include <cstddef>
#include <utility>

#include "report/blocks.hpp"
#include "report/chart_labels.hpp"

namespace kvcalc {
namespace {

constexpr int kTones = 8;
constexpr double kPercent = 100;

// The least room, in pixels, that hosts give a plot with labels.
constexpr double kLeastHeight = 280;
constexpr double kLeastWidth = 580;
constexpr double kHeightForEachLabel = 22;

double height_for(std::size_t labels) {
  return std::max(kLeastHeight, static_cast<double>(labels) * kHeightForEachLabel);
}

// The line as far as where it crosses the top.
std::vector<Chart::Point> up_to(const std::vector<Chart::Point>& points, double top) {
  constexpr double kRoundingSlack = 1e-6;
  std::vector<Chart::Point> kept;
  for (const Chart::Point& point : points) {
    if (point.y > top * (1 + kRoundingSlack) && !kept.empty()) {
      const Chart::Point from = kept.back();
      kept.push_back({from.x + (point.x - from.x) * (top - from.y) / (point.y - from.y), top});
      break;
    }
    kept.push_back(point);
  }
  return kept;
}

}  // namespace

Chart::Chart(std::string_view id, std::string_view title, Axis x, Axis y, Units units)
    : has_units_(x.shows != Axis::Shows::kNumber || y.shows != Axis::Shows::kNumber),
      block_(start_block("chart", id, title)),
      x_(std::move(x), units),
      y_(std::move(y), units) {}

void Chart::line(std::string_view name, int tone, std::vector<Point> points, bool dashed) {
  if (points.empty()) return;
  // A last value with no unit takes too many words for the key.
  if (!has_units_) key(name, tone);
  lines_.push_back(
      {Json::object({{"name", name}, {"tone", digits(tone % kTones)}, {"dashed", dashed}}), std::move(points)});
}

void Chart::label(std::string_view text) { lines_.back().label = text; }

void Chart::fade_past(double x) { lines_.back().fades_past = x; }

void Chart::mark(std::string_view label, double x) { marks_.push_back({Json::object({{"label", label}}), {{x, 0}}}); }

void Chart::dot(std::string_view label, int tone, Point point, std::string_view text) {
  dots_.push_back(
      {Json::object({{"label", label}, {"tone", digits(tone % kTones)}, {"text", text}}), {point}, std::string(label)});
}

void Chart::key(std::string_view label, int tone) {
  for (const JsonView entry : key_.view().items()) {
    if (entry["label"].text() == label) return;
  }
  key_.push(Json::object({{"label", label}, {"tone", digits(tone % kTones)}}));
}

std::string Chart::polyline(const std::vector<Point>& points) const {
  std::string text;
  for (const Point& point : points)
    append_item(text, cat(decimal(x_.at(point.x), 2), ",", decimal(y_.at(point.y), 2)), " ");
  return text;
}

Json Chart::draw_lines() {
  std::vector<double> ends;
  double widest = 0;
  for (const Line& line : lines_) {
    if (line.label.empty()) continue;
    ends.push_back(y_.at(line.points.back().y) / kPercent);
    widest = std::max(widest, label_width(line.label));
  }
  const double height = height_for(ends.size());
  for (double& end : ends) end *= height;
  const std::vector<double> stacked = stack_labels(ends, height);
  if (!ends.empty()) block_.set("room", Json::object({{"height", height}, {"right", std::ceil(widest)}}));

  Json lines = Json::array();
  std::size_t labelled = 0;
  for (Line& line : lines_) {
    std::vector<Point> solid = up_to(line.points, y_.top());
    const Point end = solid.back();
    if (line.fades_past < end.x) {
      line.fields.set("faint", polyline(solid));
      std::erase_if(solid, [&](const Point& point) { return point.x > line.fades_past; });
    }
    const Point& last = line.points.back();
    const std::string values = cat(y_.text(last.y), " at ", x_.text(last.x));
    line.fields.set("points", polyline(solid))
        .set("text", has_units_ ? values : cat(y_.label(), " up to ", values, " ", lowercase(x_.label())));
    if (!line.label.empty()) {
      line.fields.set("label", Json::object({{"text", line.label},
                                             {"x", x_.at(end.x)},
                                             {"y", y_.at(end.y)},
                                             {"at", position(stacked[labelled++] / height)}}));
    }
    lines.push(std::move(line.fields));
  }
  return lines;
}

Json Chart::draw_dots() {
  const double height = height_for(dots_.size());
  std::vector<LabelledDot> placed;
  for (Line& dot : dots_) {
    const double x = x_.at(dot.points.front().x);
    const double y = y_.at(dot.points.front().y);
    dot.fields.set("x", x).set("y", y);
    placed.push_back({x / kPercent * kLeastWidth, y / kPercent * height, label_width(dot.label)});
  }
  const std::vector<LabelPlace> places = place_labels(placed, kLeastWidth, height);
  block_.set("room", Json::object({{"height", height}, {"width", kLeastWidth}}));
  Json dots = Json::array();
  for (std::size_t index = 0; index < dots_.size(); ++index) {
    dots.push(std::move(dots_[index].fields.set("left", places[index].on_the_left).set("rise", places[index].rise)));
  }
  return dots;
}

Json Chart::finish(std::string_view footnote) && {
  for (const std::vector<Line>* group : {&lines_, &marks_, &dots_}) {
    for (const Line& line : *group) {
      for (const Point& point : line.points) {
        x_.include(point.x);
        y_.include(std::min(point.y, cap_));
      }
    }
  }
  x_.settle();
  y_.settle();

  Json marks = Json::array();
  for (Line& mark : marks_) marks.push(std::move(mark.fields.set("at", x_.at(mark.points.front().x))));
  block_.set("x", x_.to_json()).set("y", y_.to_json()).set("marks", std::move(marks));
  block_.set("lines", draw_lines());
  if (!dots_.empty()) block_.set("dots", draw_dots());
  if (key_.view().size() > 0) block_.set("key", std::move(key_));
  if (!footnote.empty()) block_.set("footnote", footnote);
  return std::move(block_);
}

}  // namespace kvcalc
