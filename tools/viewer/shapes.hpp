#pragma once

#include <cstddef>
#include <string>
#include <vector>

#include <simcheck/tools/viewer/timeline.hpp>

// The geometry that the page and the picture share. Across, it is in pixels. Down, it is in rows,
// which the page may filter, plus pixels.
namespace simcheck::detail::viewer {

inline constexpr double row_height = 24;

struct Columns {
  explicit Columns(const Timeline& timeline);

  double time = 0;  // The right edges of the step's number and time.
  double number = 0;
  double text = 0;  // The left edges of the rest.
  double notes = 0;
  double width = 0;
  std::size_t text_characters = 0;
  std::size_t note_characters = 0;
  std::vector<double> lanes;  // Their lifelines.
  double lane_width = 0;
};

/// A figure as SVG draws it: a line or a box from (x1, first row) to (x2, last row), or a symbol.
struct Stroke {
  enum class Form : std::uint8_t { line, box, symbol, label };

  Form form = Form::line;
  std::string style;  // A class, or a symbol's name.
  std::size_t first = 0;
  std::size_t last = 0;
  double x1 = 0;
  double x2 = 0;
  double drop = 0;  // Pixels below the last row.
  std::string text = {};
};

/// From the back to the front.
std::vector<Stroke> strokes_of(const Timeline& timeline, const Columns& columns);

/// A row's notes on one line, or else what it changed.
std::string summary_of(const Timeline& timeline, std::size_t row, std::size_t characters);

}  // namespace simcheck::detail::viewer
