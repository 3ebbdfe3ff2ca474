#pragma once

#include <cstddef>
#include <cstdint>
#include <string>
#include <vector>

#include <simcheck/tools/viewer/timeline.hpp>

// The geometry that the page and the picture share. Each of them places the lanes and the rows, so
// a point is a lane and a row, with pixels from that lane's lifeline and that row's first line.
namespace simcheck::detail::viewer {

// Of the monospaced fonts at 12 and 10 pixels. page/layout.js has the same numbers.
inline constexpr double character_width = 7.3;
inline constexpr double label_character_width = 6.1;
inline constexpr double line_height = 14;

struct Point {
  std::size_t row = 0;
  std::size_t lane = 0;
  double x = 0;
  double y = 0;
};

/// A figure as SVG draws it. A symbol and a label stand at `from`.
struct Stroke {
  enum class Form : std::uint8_t { box, line, symbol, label };

  Form form = Form::line;
  std::string style;  // A class, or a symbol's name.
  Point from;
  Point to;
  std::string text = {};
};

/// The room that a lane's figures take.
struct LaneExtent {
  double left = 16;
  double right = 16;
  std::size_t label = 0;  // The characters of the longest, which come on top of `right`.
};

struct Drawing {
  std::vector<Stroke> strokes;  // From the back to the front.
  std::vector<LaneExtent> lanes;
  std::vector<std::size_t> lines;  // For each row, so that each of its labels has one.
};

Drawing drawing_of(const Timeline& timeline);

/// The start of a row's notes, or else of what it changed.
std::string summary_of(const Timeline& timeline, std::size_t row);

}  // namespace simcheck::detail::viewer
