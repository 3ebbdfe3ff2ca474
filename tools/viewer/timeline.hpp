#pragma once

#include <cstddef>
#include <cstdint>
#include <optional>
#include <string>
#include <vector>

#include <simcheck/core/kernel/run/trace_recorder.hpp>
#include <simcheck/tools/viewer/states.hpp>

// Draws a run of any model, for someone who wants to know what went wrong.
//
// The viewer knows no model. It is given a record and the trace events of its replay, and `lay_out`
// turns them into a `Timeline`: rows, lanes, the figures on them, and the facts that explain the
// failure. A `StateWatcher` (states.hpp) adds what each step changed. shapes.hpp gives the figures
// their geometry, which the picture (svg.cpp) draws at once and the page (json.cpp and the folder
// `page`) fits to its window. charts.hpp is apart from these, and plots the results of `simulate`.
namespace simcheck::detail::viewer {

/// A run laid out for drawing: a row for the start and for each step, and a lane for each actor.
struct Timeline {
  struct Row {
    std::string text;
    std::optional<Ticks> time = {};
    std::vector<std::size_t> lanes = {};   // On which something happens, the step's own first.
    std::vector<std::string> notes = {};   // What it did, the most telling first.
    std::vector<std::size_t> causes = {};  // The earlier rows that it directly follows from.
    bool fault = false;
    bool matters = true;  // It is among the causes of the last step.
    bool idle = false;    // It only let time pass.
  };

  struct Figure {
    enum class Kind : std::uint8_t {
      mark,       // A symbol at one row.
      message,    // From `lane` at `first` to `other_lane` at `last`.
      lost,       // Likewise, but it never arrived.
      in_flight,  // Likewise, and the run ended first.
      span,       // Something that lasts, such as an operation, a wait or a time down.
    };

    Kind kind = Kind::mark;
    std::size_t lane = 0;
    std::size_t first = 0;
    std::size_t last = 0;
    std::string text = {};
    std::string symbol = {};
    std::size_t other_lane = 0;
    std::size_t slot = 0;  // Apart from what it would overlap.
    SpanStyle style = SpanStyle::work;
    std::string ending = {};  // How a span ended.
    bool open = false;        // The run ended first.
    bool blamed = false;

    /// Such a span is a state of its whole lane. The others stand in slots beside the lifeline.
    [[nodiscard]] bool covers_lane() const {
      return kind == Kind::span && style >= SpanStyle::down;
    }
    [[nodiscard]] bool is_bar() const { return kind == Kind::span && !covers_lane(); }
    [[nodiscard]] std::string full_text() const {
      return ending.empty() ? text : text + ": " + ending;
    }
  };

  /// Something that explains the failure. It is about one row, and may come to light in a later
  /// one.
  struct Fact {
    std::string kind;
    std::string text;
    std::size_t row = 0;
    std::size_t told_at = row;
  };

  std::string title;
  std::string plan;
  std::optional<std::string> known;  // Why the failure is expected.
  std::size_t steps = 0;
  std::optional<model::Failure> failure;
  std::optional<std::size_t> loop;  // The first row that repeats for ever.
  std::vector<std::string> lanes;
  std::vector<Row> rows;
  std::vector<Figure> figures;
  std::vector<Fact> facts;
  StateHistory states;
};

/// `record` is what a run gave, and `scenes` its story, which may stop short.
Timeline lay_out(const run::Record& record, const std::vector<run::StepTrace>& step_traces);

/// Leaves as mattering only the last row, the rows in `needed`, and what those follow from.
void trace_causes(Timeline& timeline, const std::vector<std::size_t>& needed);

/// If the failure is a goal that is never met, no step is to blame. This adds a row for the end of
/// the run in its place, and says since when nothing has happened. It needs `states`.
void explain_unmet_goal(Timeline& timeline);

// The three forms of output.

std::string html_page(const Timeline& timeline);
std::string svg_picture(const Timeline& timeline);
std::string chrome_trace(const Timeline& timeline);

}  // namespace simcheck::detail::viewer
