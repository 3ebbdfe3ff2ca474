#include <fmt/ranges.h>

#include <algorithm>
#include <cmath>
#include <set>

#include <simcheck/tools/viewer/markup.hpp>
#include <simcheck/tools/viewer/shapes.hpp>

namespace simcheck::detail::viewer {
namespace {

constexpr double character_width = 7.3;  // Of a monospaced font at 12 pixels.
constexpr double slot_width = 9;
constexpr std::size_t most_slots = 6;

double width_of(std::size_t characters) {
  return character_width * static_cast<double>(characters);
}

bool is_span(const Timeline::Figure& figure) {
  return figure.kind == Timeline::Figure::Kind::span ||
         figure.kind == Timeline::Figure::Kind::culprit;
}

class Pen {
 public:
  explicit Pen(const Columns& columns) : columns_(&columns) {}

  void draw(const Timeline::Figure& figure) {
    using enum Timeline::Figure::Kind;
    const double x = columns_->lanes[figure.lane];
    const std::string& style =
        fields::enumerator_names<Timeline::Figure::Kind>()[static_cast<std::size_t>(figure.kind)];
    Stroke stroke{Stroke::Form::box, style, figure.first, figure.last, x, x, 0, figure.text};
    if (figure.kind == mark) {
      stroke.form = Stroke::Form::symbol;
      stroke.style = figure.symbol;
      stroke.x1 = stroke.x2 = x - (15 * static_cast<double>(std::min<std::size_t>(figure.slot, 2)));
    } else if (is_span(figure)) {
      draw_span(stroke, std::min(figure.slot, most_slots - 1), figure.lane);
    } else if (figure.kind == message || figure.kind == lost || figure.kind == in_flight) {
      draw_arrow(stroke, figure);
    } else {
      const double reach = figure.kind == cut_off ? 14 : 7;
      stroke.x1 -= reach;
      stroke.x2 += reach;
    }
    strokes.push_back(std::move(stroke));
  }

  std::vector<Stroke> strokes;

 private:
  void draw_span(Stroke& box, std::size_t slot, std::size_t lane) {
    const double indent = 10 + (slot_width * static_cast<double>(slot));
    box.x1 += indent;
    box.x2 = box.x1 + slot_width - 2;
    box.drop = box.first == box.last ? 8 : 0;
    const double room = columns_->lane_width - indent - slot_width - 12;
    if (room < width_of(4) || !labelled_.insert({lane, box.first}).second) return;
    strokes.push_back({Stroke::Form::label, "label", box.first, box.first, box.x2 + 3, 0, 4,
                       shortened(box.text, static_cast<std::size_t>(room / 6.1))});
  }

  void draw_arrow(Stroke& line, const Timeline::Figure& figure) {
    constexpr double stub = 26;
    constexpr double clearance = 7;  // Of the symbol at which it arrives.
    const double across = columns_->lanes[figure.other_lane] - line.x1;
    const double way = across < 0 ? -1 : 1;
    line.form = Stroke::Form::line;
    if (figure.kind == Timeline::Figure::Kind::in_flight) {
      line.x2 += way * stub;
      line.drop = 4 + std::min(3 * std::abs(across) / columns_->lane_width, 12.0);
    } else if (figure.kind == Timeline::Figure::Kind::message) {
      line.x1 -= across == 0 ? stub : 0;
      line.x2 += across - (way * clearance);
    } else {
      line.x2 += across - (way * stub);
      strokes.push_back(
          {Stroke::Form::symbol, "lost", line.last, line.last, line.x2, line.x2, 0, line.text});
    }
  }

  const Columns* columns_;
  std::set<std::pair<std::size_t, std::size_t>> labelled_;  // Lanes and rows.
};

}  // namespace

Columns::Columns(const Timeline& timeline) {
  std::size_t time_characters = 0;
  for (std::size_t i = 0; i < timeline.rows.size(); ++i) {
    const Timeline::Row& row = timeline.rows[i];
    if (row.time)
      time_characters = std::max(time_characters, fmt::formatted_size("t={} ", *row.time));
    text_characters = std::max(text_characters, std::min<std::size_t>(row.text.size(), 40));
    if (note_characters < 64) {
      note_characters = std::max(note_characters, summary_of(timeline, i, 64).size());
    }
  }
  note_characters = std::min<std::size_t>(note_characters, 64);
  number = 20 + width_of(fmt::formatted_size("{}", timeline.rows.size()));
  time = number + width_of(time_characters);
  text = time + 12;

  // Few lanes can afford the room for their spans' labels.
  const bool has_spans = std::ranges::any_of(timeline.figures, is_span);
  lane_width =
      has_spans ? std::clamp(520.0 / static_cast<double>(timeline.lanes.size()), 104.0, 220.0) : 88;
  double x = text + width_of(text_characters) + 44;
  for (std::size_t i = 0; i < timeline.lanes.size(); ++i, x += lane_width) lanes.push_back(x);
  notes = has_spans ? x : x - (lane_width / 2);
  width = notes + width_of(note_characters) + 16;
}

std::vector<Stroke> strokes_of(const Timeline& timeline, const Columns& columns) {
  Pen pen(columns);
  for (const Timeline::Figure& figure : timeline.figures) pen.draw(figure);
  const auto depth = [](const Stroke& stroke) {
    return stroke.form == Stroke::Form::box ? -1 : static_cast<int>(stroke.form);
  };
  std::ranges::stable_sort(pen.strokes, {}, depth);
  return std::move(pen.strokes);
}

std::string summary_of(const Timeline& timeline, std::size_t row, std::size_t characters) {
  std::vector<std::string> parts = timeline.rows[row].notes;
  const auto changes = timeline.states.changes.find(row);
  const bool is_terse = parts.empty() || (parts.size() == 1 && parts[0] == "(preempts)");
  if (is_terse && changes != timeline.states.changes.end()) {
    for (const fields::Change& change : changes->second)
      parts.push_back(change.path + '=' + change.after);
  }
  return shortened(fmt::to_string(fmt::join(parts, " · ")), characters);
}

}  // namespace simcheck::detail::viewer
