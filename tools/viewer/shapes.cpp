#include <algorithm>
#include <array>
#include <optional>
#include <utility>

#include <simcheck/core/kernel/fields/names.hpp>
#include <simcheck/core/kernel/text/text.hpp>
#include <simcheck/tools/viewer/markup.hpp>
#include <simcheck/tools/viewer/shapes.hpp>

namespace simcheck::detail::viewer {
namespace {

using Figure = Timeline::Figure;

constexpr double slot_width = 9;
constexpr double first_slot = 10;
constexpr std::size_t most_slots = 10;   // Further bars share the last.
constexpr std::size_t most_labels = 12;  // Of one lane in one row.

template <class Enum>
std::string style_of(Enum value) {
  return fields::enumerator_names<Enum>()[static_cast<std::size_t>(value)];
}

class Pen {
 public:
  explicit Pen(const Timeline& timeline) : bars_(timeline.lanes.size()) {
    drawing.lanes.resize(timeline.lanes.size());
    drawing.lines.resize(timeline.rows.size(), 1);
  }

  void draw(const Figure& figure) {
    if (figure.kind == Figure::Kind::mark) {
      draw_symbol(figure);
    } else if (figure.is_bar()) {
      add_bar(figure);
    } else if (figure.covers_lane()) {
      const double reach = figure.style == SpanStyle::cut_off ? 14 : 7;
      drawing.strokes.push_back({Stroke::Form::box,
                                 style_of(figure.style),
                                 {figure.first, figure.lane, -reach},
                                 {figure.last, figure.lane, reach},
                                 figure.full_text()});
    } else {
      draw_arrow(figure);
    }
  }

  void finish() {
    for (std::size_t lane = 0; lane < bars_.size(); ++lane) draw_new_bars(lane);
    std::ranges::stable_sort(drawing.strokes, {}, &Stroke::form);
  }

  Drawing drawing;

 private:
  struct Bars {
    std::vector<const Figure*> fresh;  // They begin in one row, and are not drawn yet.
    std::array<std::optional<std::size_t>, most_slots> last_rows;
  };

  static std::size_t slot_of(const Figure& bar) { return std::min(bar.slot, most_slots - 1); }
  static double edge_of(std::size_t slot) {
    return first_slot + (slot_width * static_cast<double>(slot));
  }

  void draw_symbol(const Figure& figure) {
    const Point at{figure.first, figure.lane,
                   -15 * static_cast<double>(std::min<std::size_t>(figure.slot, 3))};
    double& left = drawing.lanes[figure.lane].left;
    left = std::max(left, 12 - at.x);
    drawing.strokes.push_back({Stroke::Form::symbol, figure.symbol, at, at, figure.text});
  }

  void add_bar(const Figure& bar) {
    Bars& bars = bars_[bar.lane];
    if (!bars.fresh.empty() && bars.fresh.front()->first != bar.first) draw_new_bars(bar.lane);
    bars.fresh.push_back(&bar);
    std::optional<std::size_t>& last = bars.last_rows[slot_of(bar)];
    last = std::max(last.value_or(0), bar.last);
  }

  /// Each bar begins on a line of its own. Its label stands past every bar that crosses the row,
  /// and a leader joins the two if any lie between.
  void draw_new_bars(std::size_t lane) {
    Bars& bars = bars_[lane];
    LaneExtent& extent = drawing.lanes[lane];
    std::size_t line = 0;
    for (const Figure* bar : std::exchange(bars.fresh, {})) {
      const std::size_t row = bar->first;
      const double x = edge_of(slot_of(*bar));
      const double y = line_height * static_cast<double>(line);
      const Point end{bar->last, lane, x + slot_width - 2,
                      row == bar->last ? y + 5
                      : bar->open      ? 10
                                       : -5};
      drawing.strokes.push_back({Stroke::Form::box,
                                 bar->blamed ? "culprit" : style_of(bar->style),
                                 {row, lane, x, y - 4},
                                 end,
                                 bar->full_text()});
      if (line == most_labels) continue;
      drawing.lines[row] = std::max(drawing.lines[row], ++line);

      std::size_t outermost = most_slots - 1;
      while (bars.last_rows[outermost] < row) --outermost;
      const Point label{row, lane, edge_of(outermost + 1) + 2, y};
      if (outermost > slot_of(*bar)) {
        drawing.strokes.push_back({Stroke::Form::line,
                                   "leader",
                                   {row, lane, x + 3.5, y},
                                   {row, lane, label.x - 1, y},
                                   bar->text});
      }
      drawing.strokes.push_back({Stroke::Form::label, "label", label, label, bar->text});
      extent.right = std::max(extent.right, label.x + 4);
      extent.label = std::max(extent.label, bar->text.size());
    }
  }

  void draw_arrow(const Figure& figure) {
    constexpr double stub = 18;
    constexpr double clearance = 7;  // Of the symbol at which it arrives.
    const double lanes_across =
        static_cast<double>(figure.other_lane) - static_cast<double>(figure.lane);
    const double way = lanes_across < 0 ? -1 : 1;
    Point from{figure.first, figure.lane};
    Point to{figure.last, figure.other_lane};
    if (figure.kind == Figure::Kind::in_flight) {
      to = {figure.last, figure.lane, way * stub, 4 + std::min(3 * way * lanes_across, 12.0)};
    } else if (figure.kind == Figure::Kind::message) {
      from.x = lanes_across == 0 ? -stub : 0;
      to.x = -way * clearance;
    } else {
      to.x = -way * stub;
      drawing.strokes.push_back({Stroke::Form::symbol, "lost", to, to, figure.text});
    }
    drawing.strokes.push_back({Stroke::Form::line, style_of(figure.kind), from, to, figure.text});
  }

  std::vector<Bars> bars_;
};

}  // namespace

Drawing drawing_of(const Timeline& timeline) {
  Pen pen(timeline);
  for (const Figure& figure : timeline.figures) pen.draw(figure);
  pen.finish();
  return std::move(pen.drawing);
}

std::string summary_of(const Timeline& timeline, std::size_t row) {
  constexpr std::size_t longest = 240;  // About as much as a row's four lines hold.
  std::string text;
  const auto add = [&text](const std::string& part) {
    if (text.size() <= 4 * longest) text += (text.empty() ? "" : " · ") + part;
  };
  const std::vector<std::string>& notes = timeline.rows[row].notes;
  std::ranges::for_each(notes, add);
  const auto& changes = timeline.states.changes;
  const bool is_terse = notes.empty() || (notes.size() == 1 && notes[0].starts_with("preempts "));
  if (is_terse && changes.contains(row) && changes.contains(row - 1)) {
    for (const text::Change& change : changes.at(row)) add(change.path + '=' + change.after);
  }
  return text::printable(shortened(text, longest));
}

}  // namespace simcheck::detail::viewer
