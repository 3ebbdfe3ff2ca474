#pragma once

#include <string>
#include <vector>

// A page of charts, for results that are numbers and not steps.
namespace simcheck::detail::viewer {

/// Means with their confidence intervals. A half-width that is NaN is not drawn.
struct IntervalChart {
  struct Bar {
    std::string label;
    double mean = 0;
    double half_width = 0;
    bool is_part = false;  // Of the last bar before it that is no part.
  };

  std::string title;
  std::vector<Bar> bars = {};
};

/// A quantity that holds `values[i]` from `times[i]` to `times[i + 1]`.
struct StepChart {
  std::string title;
  std::vector<double> times;
  std::vector<double> values;
  double warm_up = 0;
};

struct ChartPage {
  std::string title;
  std::vector<std::string> notes = {};
  std::vector<IntervalChart> intervals = {};
  std::vector<StepChart> courses = {};
};

std::string html_page(const ChartPage& page);

}  // namespace simcheck::detail::viewer
