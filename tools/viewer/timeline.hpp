#pragma once

#include <cstddef>
#include <cstdint>
#include <optional>
#include <string>
#include <vector>

#include <simcheck/core/kernel/run/trace_recorder.hpp>
#include <simcheck/tools/viewer/states.hpp>

namespace simcheck::detail::viewer {

/// A run laid out for drawing: a row for the start and for each step, and a lane for each actor.
struct Timeline {
  struct Row {
    std::string text;
    std::optional<Ticks> time = {};
    std::size_t lane = 0;
    std::vector<std::string> notes = {};   // What it did, the most telling first.
    std::vector<std::size_t> causes = {};  // The earlier rows that it directly follows from.
    bool fault = false;
    bool matters = true;  // It is among the causes of the last step.
  };

  struct Figure {
    enum class Kind : std::uint8_t {
      mark,       // A symbol at one row.
      message,    // From `lane` at `first` to `other_lane` at `last`.
      lost,       // Likewise, but it never arrived.
      in_flight,  // Likewise, and the run ended first.
      span,       // A job, an operation or a wait, in a slot beside its lane.
      culprit,    // A span that the failure blames.
      down,       // The rest are states of a whole lane.
      paused,
      cut_off,
    };

    Kind kind = Kind::mark;
    std::size_t lane = 0;
    std::size_t first = 0;
    std::size_t last = 0;
    std::string text = {};
    std::string symbol = {};
    std::size_t other_lane = 0;
    std::size_t slot = 0;  // Apart from what it would overlap.
  };

  std::string title;
  std::optional<model::Failure> failure;
  std::optional<std::size_t> loop;  // The first row that repeats for ever.
  std::vector<std::string> lanes;
  std::vector<Row> rows;
  std::vector<Figure> figures;
  StateHistory states;
};

/// `record` is what a run gave, and `scenes` its story, which may stop short.
Timeline lay_out(const run::Record& record, const std::vector<run::StepTrace>& step_traces);

/// Leaves as mattering only the last row, the rows in `needed`, and what those follow from.
void trace_causes(Timeline& timeline, const std::vector<std::size_t>& needed);

// The three forms of output.

std::string html_page(const Timeline& timeline);
std::string svg_picture(const Timeline& timeline);
std::string chrome_trace(const Timeline& timeline);

}  // namespace simcheck::detail::viewer
