#pragma once

#include <limits>
#include <string>
#include <string_view>
#include <vector>

#include "base/json.hpp"
#include "base/units.hpp"
#include "report/chart_scale.hpp"

namespace kvcalc {

// A block of lines or dots over two axes. Ticks and positions are worked out here; hosts only draw them.
class Chart {
 public:
  struct Point {
    double x;
    double y;
  };

  Chart(std::string_view id, std::string_view title, Axis x, Axis y, Units units);

  // `tone` is the colour, from 0 to 7. Points go in rising x.
  void line(std::string_view name, int tone, std::vector<Point> points, bool dashed = false);
  void label(std::string_view text);            // written at the end of the last line, in place of a key to the lines
  void fade_past(double x);                     // the last line is drawn faint from there on
  void mark(std::string_view label, double x);  // a vertical rule

  void dot(std::string_view label, int tone, Point point, std::string_view text);  // `text` gives its values
  void key(std::string_view label, int tone);  // what a colour of labelled lines or dots means

  void cap(double y) { cap_ = y; }  // lines that rise far past it run off the top

  Json finish(std::string_view footnote = "") &&;

 private:
  struct Line {
    Json fields;
    std::vector<Point> points;
    std::string label = {};
    double fades_past = std::numeric_limits<double>::infinity();
  };

  Json draw_lines();
  Json draw_dots();
  [[nodiscard]] std::string polyline(const std::vector<Point>& points) const;

  bool has_units_;
  Json block_;
  Json key_ = Json::array();
  Scale x_;
  Scale y_;
  double cap_ = std::numeric_limits<double>::infinity();
  std::vector<Line> lines_;
  std::vector<Line> marks_;
  std::vector<Line> dots_;
};

}  // namespace kvcalc
